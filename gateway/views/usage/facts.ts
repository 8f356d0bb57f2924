import { type Entry, findFailure } from "../../conversation/entry.ts";

/** What the index knows of a transcript beside its calls. It is plain data, and holds none of the transcript's words. */
export interface TranscriptFacts {
  /** On any branch. */
  compactionCount: number;
  /** The time of the last of them. */
  compactedAt?: number;
  /** The entry that says that a turn failed, if no one has spoken since. */
  failureId?: string;
}

export function startFacts(): TranscriptFacts {
  return { compactionCount: 0 };
}

/** Entries come in file order, on the index's threads. Tool results and attachments may be left out. */
export function noteEntry(facts: TranscriptFacts, entry: Entry): void {
  if (entry.type === "compaction") {
    facts.compactionCount++;
    facts.compactedAt = entry.time;
  }
  const role = entry.message?.role;
  if (findFailure(entry) !== undefined) facts.failureId = entry.id;
  else if (role === "user" || role === "assistant") facts.failureId = undefined;
}
