import type { CompactionTrigger } from "../contract/compaction.ts";
import type { Compaction } from "../conversation/entry.ts";
import { type Checkpoint, checkpointsOf } from "../home/store/row.ts";
import type { LedgerItem } from "../ledger/item.ts";
import { readItems, type StoredLedger } from "../ledger/stored.ts";
import type { TokenCounts } from "../models/token-counts.ts";
import type { Session } from "../sessions/sources.ts";
import { asNumber, asRecord, asString } from "../shared/json.ts";
import type { Calibration } from "../tokens/calibration.ts";

/** What we store under `details.tidemark` in a compaction entry. */
export interface OurDetails {
  /** What the summary holds word for word. */
  ledger: LedgerItem[];
  /** What the next ledger starts from. */
  state?: StoredLedger;
  trigger?: CompactionTrigger;
  /** Null: made without a model. */
  model: string | null;
  focus?: string;
  durationMs?: number;
  cost?: number;
  usage?: TokenCounts;
  tokensAfter?: number;
  /** Where the conversation stood, if this compaction moved it to a successor transcript. */
  predecessor?: { sessionId: string; leafId: string };
  /** What the gauge knew, as no usage may be left in the context to learn it from again. */
  calibration?: Calibration;
  fixedTokens?: number;
  measuredModel?: string;
}

/** Undefined for another program's compaction. */
export function ourDetails(compaction: Compaction | undefined): OurDetails | undefined {
  const stored = compaction?.ours;
  if (!stored) return undefined;
  const { sessionId, leafId } = asRecord(stored.predecessor);
  return {
    ledger: readItems(stored.ledger),
    trigger: asString(stored.trigger) as CompactionTrigger | undefined,
    model: asString(stored.model) ?? null,
    focus: asString(stored.focus),
    durationMs: asNumber(stored.durationMs),
    cost: asNumber(stored.cost),
    tokensAfter: asNumber(stored.tokensAfter),
    predecessor: typeof sessionId === "string" && typeof leafId === "string" ? { sessionId, leafId } : undefined,
  };
}

/** How a checkpoint in a session's row names each trigger. The names are OpenClaw's. */
export const CHECKPOINT_REASONS: Record<CompactionTrigger, string> = {
  manual: "manual",
  threshold: "auto-threshold",
  overflow: "overflow-retry",
  timeout: "timeout-retry",
  bytes: "auto-threshold",
  "mid-turn": "auto-threshold",
};

export function findCheckpoint({ row }: Session, entryId: string): Checkpoint | undefined {
  return checkpointsOf(row).find(({ postCompaction }) => (postCompaction.entryId ?? postCompaction.leafId) === entryId);
}

export function readTrigger(checkpoint: Checkpoint | undefined): CompactionTrigger | undefined {
  return (Object.keys(CHECKPOINT_REASONS) as CompactionTrigger[]).find(
    (trigger) => CHECKPOINT_REASONS[trigger] === checkpoint?.reason,
  );
}
