import { formatCount } from "../../../shared/format-number.ts";
import { headOf } from "../../../text.ts";
import type { ToolContext } from "./tool.ts";
import type { Workspace } from "./workspace.ts";

const MAX_FILES = 20_000;
const MAX_FILE_BYTES = 4 * 2 ** 20;
const EXCERPT_CHARS = 240;

/** Plain words, not a pattern: a model's regular expression could stall the gateway. */
export async function searchFiles(
  workspace: Workspace,
  paths: string[],
  query: string,
  { signal, maxChars }: ToolContext,
): Promise<string> {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const [firstWord] = words;
  if (!firstWord) throw new Error("The query is empty.");
  const matches = (text: string): boolean => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
  let found = "";
  let seen = 0;
  let skipped = 0;
  for (const path of paths) {
    for await (const file of workspace.walk(path)) {
      signal.throwIfAborted();
      if (++seen > MAX_FILES) return `${found}[Stopped after ${MAX_FILES} files. Search a smaller folder.]`;
      if (matches(file)) found += `${file}\n`;
      const bytes = await workspace.read(file, MAX_FILE_BYTES).catch(() => void skipped++);
      const text = bytes && !bytes.includes(0) ? new TextDecoder().decode(bytes) : "";
      for (const [index, line] of matches(text) ? text.split("\n").entries() : []) {
        if (found.length > maxChars) break;
        if (!matches(line)) continue;
        const from = Math.max(0, line.toLowerCase().indexOf(firstWord) - EXCERPT_CHARS / 3);
        found += `${file}:${index + 1}: ${headOf(line.slice(from), EXCERPT_CHARS).trim()}\n`;
      }
      if (found.length > maxChars) return `${found}[There may be more. Narrow the search.]`;
    }
  }
  const note = skipped > 0 ? `\n[Not searched, being too large or unreadable: ${formatCount(skipped, "file")}.]` : "";
  return (found.trimEnd() || "Nothing found.") + note;
}
