import { z } from "zod";
import { USAGE_GROUPINGS } from "./constants.ts";
import { identifier, method, returns, sessionParams } from "./method.ts";

/** An amount of money, and how sure it is. */
export interface Cost {
  /** In US dollars, of the calls whose price is known. Null if that is none of them. */
  cost: number | null;
  /** Some of it comes from a price list, and not from a record. */
  estimated: boolean;
  /** Calls that `cost` leaves out, as their price is unknown. */
  unpricedCalls: number;
}

export interface UsageTotals extends Cost {
  calls: number;
  /** Those neither read from the cache nor written to it. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

export type UsageGrouping = (typeof USAGE_GROUPINGS)[number];

/** Where a call was made. */
export interface TurnAddress {
  key: string;
  /** Absent for the session's current transcript. */
  transcriptId?: string;
  entryId: string;
}

export interface UsageRow extends UsageTotals {
  /** A local date as "2027-03-14", a session's key, a model, a folder or an agent's id. Empty where there is none. */
  id: string;
  label: string;
  /** Of a session: its costliest call. */
  peak?: TurnAddress;
}

export const MISS_CAUSES = ["idle", "model", "prompt", "compaction"] as const;
/** "prompt": nothing else explains it, so the system prompt, the tools or an earlier message changed. */
export type MissCause = (typeof MISS_CAUSES)[number];

/** `cost` is what was paid beyond the price of reading the same tokens from the cache. */
export interface MissTotals extends Cost {
  count: number;
  tokens: number;
}

/** A call that had to send again what the call before it had cached. */
export interface CacheMiss extends TurnAddress {
  time: number;
  cause: MissCause;
  /** Since the call before. */
  idleMs: number;
  tokens: number;
  /** Beyond the price of reading them from the cache. Null: unknown. */
  cost: number | null;
}

/** `cost` is that of the recorded summaries, and of filling the cache again after each compaction. */
export interface CompactionTotals extends Cost {
  count: number;
  /** Summaries whose call the program did not record. They are in no other figure. */
  unrecorded: Cost & { count: number };
}

export interface UsageReport {
  totals: UsageTotals;
  /** Days oldest first; others costliest first, up to the limit. */
  rows: Partial<Record<UsageGrouping, UsageRow[]>>;
  /** Those after a compaction are counted with the compactions. */
  misses: MissTotals & { byCause: Record<Exclude<MissCause, "compaction">, MissTotals> };
  costliestMisses: (CacheMiss & { title: string })[];
  compactions: CompactionTotals;
  unpricedModels: string[];
  /** Set while transcripts are being read for the first time, in which case the figures lack some. */
  reading?: { done: number; total: number };
  problems: string[];
}

export interface SessionUsage extends Pick<UsageReport, "totals" | "misses" | "compactions"> {
  /** The costliest of its own, oldest first. */
  missList: CacheMiss[];
}

export type UsageEvent = { type: "usage.changed" };

const reportParams = () =>
  z.strictObject({
    by: z.array(z.enum(USAGE_GROUPINGS)).max(USAGE_GROUPINGS.length).default(["day"]),
    /** From this time on, and before that one. */
    since: z.number().optional(),
    until: z.number().optional(),
    source: identifier.optional(),
    /** Only the calls that belong to these rows. */
    only: z.partialRecord(z.enum(USAGE_GROUPINGS), z.string().max(4096)).default({}),
    limit: z.int().min(1).optional(),
    /** What rows other than days are ranked by. By default, cost. */
    order: z.enum(["cost", "tokens"]).optional(),
    /** How many of the costliest cache misses to list. */
    missCount: z.int().min(0).max(1000).default(0),
    /** Takes in everything written so far. Otherwise it answers with what it has, and "usage.changed" follows. */
    wait: z.boolean().default(false),
  });

export type UsageQuery = z.output<ReturnType<typeof reportParams>>;

export const usageMethods = {
  /** Tokens and cost, with each call counted once. A sub-agent's calls count towards the session that started it. */
  "usage.report": method(reportParams, returns<UsageReport>()),
  "usage.session": method(() => sessionParams, returns<SessionUsage>()),
};
