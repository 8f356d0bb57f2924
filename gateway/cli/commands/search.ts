import { open, rm, writeFile } from "node:fs/promises";
import { dirname, extname, resolve } from "node:path";
import { type Command, Option } from "commander";
import { EXPORT_FORMATS } from "../../contract/constants.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { ExportFormat, SearchResult } from "../../contract/search.ts";
import { HOME_SOURCE } from "../../contract/sources.ts";
import { hasCode } from "../../files/errors.ts";
import { readExport } from "../../shared/export-stream.ts";
import { formatCount } from "../../shared/format-number.ts";
import { examples, wholeNumber } from "../arguments.ts";
import { oneLine } from "../format.ts";
import { printWarnings, resolveHome, withGateway } from "../kit.ts";
import { flushOutput, isOutputOpen, warn, writeDocument } from "../output.ts";

interface ExportOptions {
  format?: ExportFormat;
  output?: string;
  leaf?: string;
  transcript?: string;
}

export function addSearchCommands(program: Command): void {
  program
    .command("search <text...>")
    .description("search all sessions, including what was compacted, reset or archived")
    .option("--limit <count>", "the most hits to give, up to 1000", wholeNumber(1, 1000), 50)
    .addHelpText("after", examples("tidemark search door code", `tidemark search '"exact phrase"' --json`))
    .action(search);
  program
    .command("export <key>")
    .description("write a session as one document, with secrets masked")
    .addOption(new Option("--format <format>", "default: by the output's name, else md").choices(EXPORT_FORMATS))
    .option("-o, --output <file>", "write to this new file instead of stdout")
    .option("--leaf <entry>", "only the branch that ends at this entry")
    .option("--transcript <id>", "only this transcript of the session")
    .addHelpText(
      "after",
      examples("tidemark export main --format html > main.html", "tidemark export main -o main.jsonl"),
    )
    .action(exportSession);
}

function search(words: string[], { limit }: { limit: number }, command: Command): Promise<void> {
  const text = words.join(" ");
  if (!text.trim()) throw new GatewayError("invalid", "There is no text to search for.");
  return withGateway(command, { modernNode: true }, async ({ gateway, report, share }) => {
    await share();
    const source = resolveHome(command).source === "given" ? HOME_SOURCE : undefined;
    let told = 0;
    gateway.subscribe((event) => {
      const { done, total } =
        (event.type === "activity" && event.activities.find(({ kind }) => kind === "indexing")) || {};
      const percent = done && total ? Math.floor((10 * done) / total) * 10 : 0;
      if (percent > told && process.stderr.isTTY) warn(`Indexing: ${percent}%`);
      told = Math.max(told, percent);
    });
    const { complete: _complete, ...result } = await gateway.call("search.query", { text, limit, source });
    printWarnings(result.problems);
    report(result, describeHits);
  });
}

function describeHits({ hits, more }: Pick<SearchResult, "hits" | "more">): string {
  const lines = hits.map(({ key, entryId, role, transcriptId, snippet }) => {
    const place = [key, entryId, role, transcriptId && `in ${transcriptId}`].filter(Boolean).join("  ");
    return `${oneLine(place)}\n  ${snippet}`;
  });
  if (more) lines.push("There are more: add a word, or raise --limit.");
  return lines.join("\n\n") || "Nothing was found.";
}

function exportSession(key: string, options: ExportOptions, command: Command): Promise<void> {
  const { output, leaf: leafId, transcript: transcriptId } = options;
  const format =
    options.format ?? EXPORT_FORMATS.find((name) => extname(output ?? "").toLowerCase() === `.${name}`) ?? "md";
  return withGateway(command, {}, async ({ gateway, report }) => {
    const { exportId, secretCount } = await gateway.call("export.start", { key, format, leafId, transcriptId });
    if (secretCount > 0)
      warn(`Masking ${formatCount(secretCount, "secret")}. Others may remain: read the export before you share it.`);
    if (output) {
      const path = resolve(output);
      await writeNewFile(path, readExport(gateway, exportId));
      return report({ path, format, secretCount }, () => `Wrote ${path}.`);
    }
    for await (const text of readExport(gateway, exportId)) {
      if (!isOutputOpen()) break;
      writeDocument(text);
      // Waits for a slow reader, so that the document never piles up in memory.
      await flushOutput();
    }
  });
}

/** Never over an existing file, which might be the very transcript. */
async function writeNewFile(path: string, pieces: AsyncIterable<string>): Promise<void> {
  const file = await open(path, "wx", 0o600).catch((error) => {
    if (hasCode(error, "EEXIST")) throw new GatewayError("invalid", `${path} exists already. Choose another name.`);
    throw hasCode(error, "ENOENT") ? new GatewayError("not-found", `There is no folder ${dirname(path)}.`) : error;
  });
  try {
    await writeFile(file, pieces).finally(() => file.close());
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}
