import { readFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import JSON5 from "json5";
import { messageOf } from "../../contract/errors.ts";
import { ignoreMissing } from "../../files/errors.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { hasMoreValues, isRecord, parseRecord } from "../../shared/json.ts";
import { parseTranscriptName } from "./file-names.ts";
import { isRow, type SessionRow } from "./row.ts";

/** The longest text that the runtime can hold is just above this. */
export const MAX_STORE_BYTES = 500 * 2 ** 20;
/** More than the largest store of real rows holds. */
const MAX_STORE_VALUES = 20_000_000;
/** The lenient parser is far slower: a large store that was cut short would hang the gateway in it. */
const MAX_LENIENT_CHARS = 8 * 2 ** 20;

export interface StoreContent {
  rows: Map<string, SessionRow>;
  /** Values that are not rows. They are written back as they were. */
  others: Map<string, unknown>;
}

/** The content of a `sessions.json`, or why it has none; undefined if there is no such file. */
export function readStoreFile(path: string): StoreContent | { damage: string } | undefined {
  if ((statIfPresent(path)?.size ?? 0) > MAX_STORE_BYTES) {
    return { damage: `it is over the limit of ${MAX_STORE_BYTES / 2 ** 20} MB` };
  }
  let text: string;
  try {
    text = readFileSync(path).toString("utf8").trim();
  } catch (error) {
    return ignoreMissing(error);
  }
  if (text === "") return { damage: "it is empty" };
  if (hasMoreValues(text, MAX_STORE_VALUES)) return { damage: "it holds over 20,000,000 values" };
  const isStrict = text.length > MAX_LENIENT_CHARS;
  let parsed: unknown;
  try {
    // People edit this file, and leave comments and trailing commas in it.
    parsed = isStrict ? JSON.parse(text) : (parseRecord(text) ?? JSON5.parse(text));
  } catch (error) {
    const rule = isStrict ? "over 8 MB it must be plain JSON: " : "";
    return { damage: rule + messageOf(error).replace("JSON5: ", "") };
  }
  if (!isRecord(parsed)) return { damage: "it does not hold an object" };
  const content: StoreContent = { rows: new Map(), others: new Map() };
  for (const key in parsed) {
    const value = parsed[key];
    if (isRow(value)) content.rows.set(key, value);
    else content.others.set(key, value);
  }
  return content;
}

/** One row, without parsing the others. Undefined too where the file is not laid out as OpenClaw writes it. */
export function readStoreRow(path: string, key: string): SessionRow | undefined {
  const size = statIfPresent(path)?.size;
  if (!size || size > MAX_STORE_BYTES) return undefined;
  const bytes = readFileSync(path);
  // A JSON string holds no line break, so neither of these can lie within one.
  const start = bytes.indexOf(`\n  ${JSON.stringify(key)}: {\n`);
  const end = bytes.indexOf("\n  }", start);
  const row = start < 0 || end < 0 ? undefined : parseRecord(`{${bytes.toString("utf8", start, end)}}}`)?.[key];
  return isRow(row) ? row : undefined;
}

/** A row for each transcript in a folder. Transcripts don't hold their keys, so the keys are made up. */
export async function recoverRows(folder: string, agentId: string): Promise<Map<string, SessionRow>> {
  const rows = new Map<string, SessionRow>();
  for (const name of (await readdir(folder).catch(ignoreMissing)) ?? []) {
    const { kind, sessionId } = parseTranscriptName(name) ?? {};
    const sessionFile = join(folder, name);
    const stats = kind === "live" ? statIfPresent(sessionFile) : undefined;
    if (!sessionId || !stats) continue;
    const key = `agent:${agentId}:recovered:${sessionId}`;
    rows.set(rows.has(key) ? `${key}:${rows.size}` : key, {
      sessionId,
      sessionFile,
      updatedAt: Math.round(stats.mtimeMs),
    });
  }
  return rows;
}
