import type { Entry } from "../../conversation/entry.ts";
import { recordsIn } from "../../conversation/format.ts";
import type { Block } from "../../conversation/message.ts";
import { maskSecrets } from "../../secrets.ts";
import { formatById } from "../../sources/open-file.ts";
import { limitNesting } from "../../sources/reader/scan.ts";

/** What can be searched of an entry. */
export interface SearchableText {
  entryId: string;
  role: string;
  /** The tool that gave this result, or that this reply calls first. */
  toolName?: string;
  time?: number;
  /** Masked. */
  text: string;
}

/** A line, with what it takes to name its entry: some transcripts have no ids, only an order or a place. */
export interface StoredLine {
  text: string;
  format: string;
  version: number;
  ordinal: number;
  position: number;
}

/** A summary repeats what was said, once for each compaction, so it must not crowd out the message itself. */
export function isSummary({ role }: Pick<SearchableText, "role">): boolean {
  return role === "compactionSummary" || role === "branchSummary";
}

export function entriesOfLine({ text, format, version, ordinal, position }: StoredLine): Entry[] {
  return recordsIn(text).records.flatMap((record, part) => {
    const place = { position, length: text.length, part, index: ordinal + part, header: { version } };
    const entries = formatById(format).decode(record, place);
    // The other entries of a compaction's line are copies of earlier messages.
    const compactions = entries.filter(({ type }) => type === "compaction");
    return compactions.length > 0 ? compactions : entries;
  });
}

export function extractSearchableText(entry: Entry): SearchableText | undefined {
  const { message } = entry;
  if (!message) return undefined;
  const { role, blocks } = message;
  const parts = [
    role === "bashExecution" && message.command,
    ...blocks.map(textOfBlock),
    role === "assistant" && message.error,
  ];
  const text = maskSecrets(parts.filter(Boolean).join("\n"));
  const toolName = role === "toolResult" ? message.toolName : blocks.find((block) => block.type === "toolCall")?.name;
  const name = toolName && maskSecrets(toolName).slice(0, 80);
  return text ? { entryId: entry.id, role, toolName: name, time: entry.time, text } : undefined;
}

function textOfBlock(block: Block): string {
  if (block.type === "text") return block.text;
  if (block.type === "thinking") return block.thinking;
  if (block.type !== "toolCall") return "";
  limitNesting(block.arguments);
  return `${block.name} ${plainText(block.arguments)}`;
}

/** Not JSON, where the escape of a line break would join the word after it. */
function plainText(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return value.map(plainText).join("\n");
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${plainText(inner)}`)
    .join("\n");
}
