import { hasMoreValues, MAX_VALUES, parseRecord, splitRecords, textIn } from "../shared/json.ts";
import { type Entry, withFacts } from "./entry.ts";
import { lastCallOf, usageOf } from "./message.ts";
import type { NodeLink, Span, Tree, TreeNode } from "./tree.ts";

export type StoredRecord = Record<string, unknown>;

/** What a transcript's first line says of it. */
export interface Header {
  version: number;
  id?: string;
  time?: number;
  cwd?: string;
  parentSession?: string;
  /** Why a reset of ours started this transcript. */
  resetReason?: string;
  /** Its prompts were written by another agent. */
  isSubagent?: boolean;
}

/** Where a record stands in its transcript. */
export interface RecordPlace extends Span {
  /** Its number on a line that holds several. */
  part?: number;
  /** How many entries precede it. Known only where the transcript was read from its start. */
  index: number;
  header?: Header;
}

/** Takes one pass's records in order, and adds their entries to the tree. False for a record that is not one of its. */
export type Follower = (record: StoredRecord, place: RecordPlace) => boolean;

/** How one program writes its transcripts. It is pure, so that it can also run inside that program. */
export interface Format {
  readonly id: string;
  /** Undefined unless a transcript of this format can begin so. */
  readHeader(record: StoredRecord): Header | undefined;
  /** The entries of one record, which may be none or several. It needs no other record, so any line can be read alone. */
  decode(record: StoredRecord, place: RecordPlace): Entry[];
  /** Starts a pass, which for a partial tree begins at any line. */
  follow(tree: Tree): Follower;
}

/** A line's records: one, unless a line break was lost. `whole` is false if something else is on it too. */
export function recordsIn(line: string): { records: StoredRecord[]; whole: boolean } {
  // Trimming also drops a byte order mark.
  const text = line.trim();
  const record = parseRecord(text);
  if (record) return { records: [record], whole: true };
  return hasMoreValues(text, MAX_VALUES) ? { records: [], whole: false } : splitRecords(text);
}

/** Undefined if the record does not hold that entry, as after a rewrite. */
export function decodeNode(format: Format, node: TreeNode, record: StoredRecord, header?: Header): Entry | undefined {
  const { position, length, part, index } = node;
  const entry = format.decode(record, { position, length, part, index, header }).find(({ id }) => id === node.id);
  return entry && withFacts(entry, node.facts);
}

/** An id for a record that has none. Appending never changes it. */
export function idAt({ position, part = 0 }: RecordPlace): string {
  return `at-${position + part}`;
}

/** What the tree keeps of an entry, less its place. */
export function toNodeLink(entry: Entry): NodeLink {
  const { id, message } = entry;
  if (entry.type === "unknown") return { id, type: entry.name, unknown: true };
  if (entry.type === "event") return { id, type: entry.name };
  if (entry.type !== "message" || !message) return { id, type: entry.type };
  if (message.role === "custom") return { id, type: "custom_message", detail: message.customType };
  const call = lastCallOf(usageOf(message));
  return { id, type: "message", detail: message.role, reportedTokens: call ? call.prompt + call.output : 0 };
}

export function parseTimestamp({ timestamp }: Record<string, unknown>): number | undefined {
  return (typeof timestamp === "number" ? timestamp : Date.parse(textIn(timestamp))) || undefined;
}
