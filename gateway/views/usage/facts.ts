import type { Entry } from "../../conversation/entry.ts";

/** What the index knows of a transcript beside its calls. It is plain data, and holds none of the transcript's words. */
export interface TranscriptFacts {
  /** On any branch. */
  compactionCount: number;
}

export function startFacts(): TranscriptFacts {
  return { compactionCount: 0 };
}

/** Entries come in file order, on the index's threads. Tool results and attachments may be left out. */
export function noteEntry(facts: TranscriptFacts, entry: Entry): void {
  if (entry.type === "compaction") facts.compactionCount++;
}
