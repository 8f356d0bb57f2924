import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import type { ContextListing } from "../../contract/context.ts";
import { formatNumber } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { formatContextUse, formatCount, formatTable, oneLine } from "../format.ts";
import { warnOf, withGateway } from "../kit.ts";

const PREVIEW_CHARACTERS = 72;

export function addContextCommand(program: Command): void {
  program
    .command("context <key-or-file>")
    .description("show what the model would receive from a session or a transcript file")
    .option("--at <entry>", "as it stood at this entry")
    .addHelpText("after", examples("tidemark context agent:main:main", "tidemark context session.jsonl --json"))
    .action((target: string, { at }: { at?: string }, command: Command) =>
      withGateway(command, { noHome: namesFile(target) }, async ({ gateway, json, report }) => {
        const view = { at, maxChars: json ? undefined : 4 * PREVIEW_CHARACTERS };
        const { problems, ...listing } = await (namesFile(target)
          ? gateway.call("context.file", { file: resolve(target), ...view })
          : gateway.call("context.messages", { key: target, ...view }));
        warnOf(problems);
        report(listing, describe);
      }),
    );
}

export function namesFile(target: string): boolean {
  return existsSync(target) ? !statSync(target).isDirectory() : /^[./\\]|\.jsonl(?:\.zst)?$/i.test(target);
}

function describe({ tokens, tokensSource, window, windowNote, messages }: Omit<ContextListing, "problems">): string {
  if (messages.length === 0) return "The context is empty.";
  const rows = messages.map(({ entryId, role, tokens, text, omitted }) => [
    entryId,
    role,
    `~${formatNumber(tokens)}`,
    oneLine(omitted ? `(not sent: ${omitted}) ${text}` : text, PREVIEW_CHARACTERS),
  ]);
  const total = `${formatContextUse(tokens, tokensSource, window)} tokens, ${tokensSource}`;
  return `${formatTable([["ENTRY", "ROLE", "TOKENS", "TEXT"], ...rows], [2])}\n\n${formatCount(messages.length, "message")}; ${total}.${windowNote ? `\n${windowNote}` : ""}`;
}
