import { shortHash } from "../../files/short-hash.ts";
import type { TranscriptFacts } from "./facts.ts";

/**
 * A transcript's calls are rows of numbers in one array, as a year of work has hundreds of thousands, and they are
 * read from disk and summed at each command. These are the columns.
 */
export const IDENTITY = 0;
export const TIME = 1;
/** A place in `models`. */
export const MODEL = 2;
export const INPUT = 3;
export const OUTPUT = 4;
export const CACHE_READ = 5;
export const CACHE_WRITE = 6;
export const LONG_CACHE_WRITE = 7;
/** 0 where none was recorded. */
export const RECORDED_COST = 8;
export const KIND = 9;
/** Tokens that the call before had cached, and that were sent again. */
export const MISSED = 10;
/** A place in `MISS_CAUSES`. */
export const CAUSE = 11;
export const IDLE_MS = 12;
export const COLUMNS = 13;

export const KINDS = {
  reply: 0,
  /** A call that was made for a compaction. */
  summary: 1,
  /** No call, but a compaction itself. Where its call was not recorded, the row has a guess at its tokens. */
  compaction: 2,
} as const;

/** What the index holds of a transcript. */
export interface Tally {
  rows: Float64Array;
  /** Each row's entry, one to a line. */
  entryIds: string;
  models: string[];
  facts: TranscriptFacts;
  startedAt: number | undefined;
  /** What it takes to go on from where the reading stopped. */
  progress: TallyProgress;
}

export interface TallyProgress {
  /** Where the next line starts. */
  position: number;
  /** Of all bytes before it. Most transcripts never change again, so it is taken only once one has. */
  checksum?: number;
  entryCount: number;
  /** The source's own. */
  memory: Record<string, unknown>;
  lastEntryId: string;
  lastTime: number;
  /** A reply has begun since the last call. */
  hasReply: boolean;
  /** Where the row of the last call starts, unless a request or a compaction has followed. */
  lastRow?: number;
  /** Tells the end of that call's reply. Absent if it left none. */
  replyEnd?: { length: number; identity: number };
  /** The last call of the conversation itself. */
  previous?: { time: number; model: number; prompt: number; output: number };
  hasCompacted: boolean;
  /** The models that have been seen to cache, and whether for an hour. */
  caching: Record<number, "short" | "long">;
}

/** 52 bits of a hash, never 0. Among a million calls, two share one about once in 9,000 homes. */
export function identify(text: string): number {
  return Number.parseInt(shortHash(text, 13), 16) || 1;
}
