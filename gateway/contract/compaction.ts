import { z } from "zod";
import { identifier, method, returns, sessionParams, transcriptParams } from "./method.ts";

export type CompactionTrigger = "manual" | "threshold" | "overflow" | "bytes" | "mid-turn" | "timeout";

/** "pin": a message that the user keeps. "request": any other that a person typed. "secret": a key that was masked. */
export type FactKind = "rule" | "pin" | "request" | "file" | "identifier" | "attachment" | "secret";

/** Something exact from the conversation: an item of a ledger, or of a loss report. */
export interface Fact {
  /** The same in every ledger and report. */
  id: string;
  kind: FactKind;
  text: string;
  /** The message that it came from. */
  entryId?: string;
  transcriptId?: string;
  sender?: string;
  /** Quoted as the last request, where the summary says how things stand. */
  open?: boolean;
  /** What a reader must know to take it rightly, such as the question that it answers. */
  notes?: string[];
}

export interface LostFact extends Fact {
  /** For a rule: the summary's sentence that seems to say it in other words. */
  rewordedAs?: string;
  /** The model has it again now. */
  kept?: boolean;
}

/** What the conversation held up to a compaction, behind earlier ones too, and the context after it lacks. */
export interface LossReport {
  /** The transcript that holds the messages of items that name none. */
  transcriptId: string;
  /** At most 500, rules first. */
  items: LostFact[];
  counts: Record<FactKind, { total: number; lost: number }>;
  /** Words that the summary attributes to the user and nobody typed. */
  inventedQuotes: string[];
  /** The summary cannot be read, so the items are only known not to be kept word for word beside it. */
  encrypted?: boolean;
}

export interface CompactionPlan {
  /** Null: a hard checkpoint, after which the context is the summary alone. */
  firstKeptEntryId: string | null;
  summarisedCount: number;
  keptCount: number;
  tokensBefore: number;
  summarisedTokens: number;
  keptTokens: number;
  /** The size that the narrative may have, and the most that can be chosen. */
  summaryTokens: number;
  maxSummaryTokens: number;
  /** If the narrative takes all of its size. */
  tokensAfter: number;
  /** The model that will summarise; null means the local digest. */
  model: string | null;
  /** Where the cut may go, oldest first; the last is the hard checkpoint where one is possible. */
  cuts: { entryId: string | null; keptTokens: number; preview: string }[];
}

export interface CompactionDraft {
  draftId: string;
  /** The whole text that the model will see: the ledger, the narrative, then where things stand. */
  summary: string;
  /** The last entry that it covers. */
  leafId: string | null;
  firstKeptEntryId: string | null;
  tokensBefore: number;
  tokensAfter: number;
  model: string | null;
  ledger: Fact[];
  loss: LossReport;
}

export interface CompactionResult {
  /** Null for a dry run. */
  entryId: string | null;
  summary: string;
  /** For a hard checkpoint, the compaction's own id. */
  firstKeptEntryId: string | null;
  tokensBefore: number;
  tokensAfter: number;
  model: string | null;
  dropped: Fact[];
}

/** A compaction, a failed or skipped attempt, or a memory flush. */
export interface HistoryItem {
  kind: "compaction" | "attempt" | "flush";
  transcriptId: string;
  entryId: string;
  time?: number;
  /** "undone": no longer on the session's active branch. */
  outcome: "done" | "undone" | "failed" | "skipped" | "cancelled";
  /** "tidemark", or the id of the source whose program did it. */
  by: string;
  trigger?: CompactionTrigger;
  reason?: string;
  /** Null: made without a model. Absent: not recorded. */
  model?: string | null;
  durationMs?: number;
  cost?: number;
  tokensBefore?: number;
  tokensAfter?: number;
  focus?: string;
}

const cutParams = sessionParams.extend({
  /** The tail to keep. With neither this nor a cut: `keepRecentTokens` if set, else a hard checkpoint. */
  keepTokens: z.int().min(0).optional(),
  firstKeptEntryId: identifier.nullable().optional(),
  summaryTokens: z.int().min(32).optional(),
  useModel: z.boolean().default(true),
});
const draftParams = cutParams.extend({ focus: z.string().max(10_000).optional() });
const editedDraft = sessionParams.extend({ draftId: identifier, summary: z.string().max(4_000_000) });
const compactionParams = transcriptParams.extend({ entryId: identifier });

const earlierDraft = z.strictObject({
  summary: editedDraft.shape.summary,
  leafId: identifier.nullable(),
  model: identifier.nullable(),
});

export type CompactionOptions = z.output<typeof draftParams>;
export type EarlierDraft = z.output<typeof earlierDraft>;

export const compactionMethods = {
  /** Plans, summarises and commits. Progress is an activity. The same call meanwhile shares the result. */
  "compaction.run": method(
    () => draftParams.extend({ dryRun: z.boolean().default(false) }),
    returns<CompactionResult>(),
  ),
  "compaction.cancel": method(() => sessionParams, returns<void>()),
  /** The cut and the sizes, with no model call and no change. */
  "compaction.plan": method(() => cutParams, returns<CompactionPlan>()),
  /** Summarises, and changes nothing. `resume` takes up a draft that a restart lost, as first written, with no model call. */
  "compaction.draft": method(() => draftParams.extend({ resume: earlierDraft.optional() }), returns<CompactionDraft>()),
  /** Sizes and losses of an edited draft, after putting in the facts to `keep` and taking out those to `retire`. */
  "compaction.revise": method(
    () => editedDraft.extend({ keep: z.array(identifier).default([]), retire: z.array(identifier).default([]) }),
    returns<CompactionDraft>(),
  ),
  /** Commits exactly this text, with no model call. Messages added since the draft are kept. */
  "compaction.commit": method(() => editedDraft, returns<CompactionResult>()),
  /** Newest first, across successor files and resets. */
  "compaction.history": method(() => sessionParams, returns<HistoryItem[]>()),
  /** The automatic compaction that failed last, unless one has succeeded since. */
  "compaction.failure": method(() => sessionParams, returns<{ entryId: string; reason: string } | null>()),
  "compaction.detail": method(
    () => compactionParams,
    returns<{ summary: string; ledger: (Fact & { retired?: boolean })[]; loss: LossReport }>(),
  ),
  /** Puts facts that a past compaction dropped back into the context, and keeps them there. */
  "compaction.keep": method(
    () => compactionParams.extend({ factIds: z.array(identifier).min(1).max(500) }),
    returns<void>(),
  ),
  /** Leaves a fact out of later ledgers. */
  "compaction.retire": method(
    () => sessionParams.extend({ factId: identifier, retired: z.boolean() }),
    returns<void>(),
  ),
  /** Returns to the exact context before a compaction: the last one, unless one is named. */
  "compaction.undo": method(
    () => transcriptParams.extend({ entryId: identifier.optional() }),
    returns<{ undoneEntryId: string; leafId: string | null; tokens: number }>(),
  ),
  /** Starts a new session from the state right after a compaction. */
  "compaction.branch": method(() => compactionParams, returns<{ key: string }>()),
  /** Returns this session to the state right after a compaction. Later work stays reachable. */
  "compaction.restore": method(() => compactionParams, returns<void>()),
};
