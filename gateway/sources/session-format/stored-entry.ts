import type { Header } from "../../conversation/format.ts";
import { parseTimestamp } from "../../conversation/format.ts";
import { asRecord, asString, textIn } from "../../shared/json.ts";

export const TRANSCRIPT_VERSION = 3;

/** A line of a transcript. Others wrote it, so any field but these two may be absent or of any type. */
export interface StoredEntry {
  type: string;
  id: string;
  [field: string]: unknown;
}

/** An entry yet to be written. The writer fills in what is missing of id, parent and time. */
export interface NewEntry {
  type: string;
  id?: string;
  parentId?: string | null;
  [field: string]: unknown;
}

export function readHeader(raw: Record<string, unknown> | undefined): Header | undefined {
  if (raw?.type !== "session") return undefined;
  return {
    version: Number(textIn(raw.version)) || 1,
    id: asString(raw.id),
    time: parseTimestamp(raw),
    cwd: asString(raw.cwd),
    parentSession: asString(raw.parentSession),
    resetReason: asString(asRecord(raw.tidemark).resetReason),
  };
}

export function newEntryId(): string {
  return crypto.randomUUID();
}

export function customEntry(customType: string, data: Record<string, unknown>): NewEntry {
  return { type: "custom", customType, data };
}

/** Gives new entries their ids and times, and hangs each from the one before. */
export function chainEntries(entries: readonly NewEntry[], leafId: string | null, now: number): StoredEntry[] {
  let parentId = leafId;
  return entries.map(({ type, id = newEntryId(), ...fields }) => {
    const entry: StoredEntry = { type, id, parentId, timestamp: new Date(now).toISOString(), ...fields };
    parentId = type === "leaf" ? (asString(entry.targetId) ?? null) : id;
    return entry;
  });
}

/** Brings the `index`th entry of an older file to today's form. Its ids come from positions, so they never change. */
export function upgradeEntry(raw: Record<string, unknown>, version: number, index: number): Record<string, unknown> {
  if (version >= 3) return raw;
  const message = asRecord(raw.message);
  const entry = message.role === "hookMessage" ? { ...raw, message: { ...message, role: "custom" } } : raw;
  if (version === 2) return entry;
  const { type, id: _id, parentId: _parentId, firstKeptEntryIndex, ...fields } = entry;
  // That index counts the header too.
  const kept = typeof firstKeptEntryIndex === "number" ? { firstKeptEntryId: idAt(firstKeptEntryIndex - 1) } : {};
  return { type, id: idAt(index), parentId: index === 0 ? null : idAt(index - 1), ...fields, ...kept };
}

function idAt(index: number): string {
  return (index + 1).toString(16).padStart(8, "0");
}
