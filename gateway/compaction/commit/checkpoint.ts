import { randomUUID } from "node:crypto";
import type { CompactionTrigger } from "../../contract/compaction.ts";
import { type Checkpoint, checkpointsOf, estimatedUsage, type SessionRow } from "../../home/store/row.ts";
import type { TranscriptFields } from "../../home/store/writer.ts";
import type { Session } from "../../sessions/sources.ts";
import type { Job } from "../plan/prepare.ts";

const MAX_CHECKPOINTS = 25;

/** OpenClaw's names for them. */
const REASONS: Record<CompactionTrigger, string> = {
  manual: "manual",
  threshold: "auto-threshold",
  overflow: "overflow-retry",
  timeout: "timeout-retry",
  bytes: "auto-threshold",
  "mid-turn": "auto-threshold",
};

/** Where a compaction went. */
export interface Placement {
  entryId: string;
  firstKeptEntryId: string;
  tokensAfter: number;
  /** The leaf that it followed. */
  leafId: string | null;
}

/** What a compaction, now in the transcript `target`, changes in its session's row. */
export function rowAfterCompaction(
  row: SessionRow,
  { session, request, plan, knownWindow }: Job,
  { entryId, firstKeptEntryId, tokensAfter, leafId }: Placement,
  target: TranscriptFields,
  now: number,
): Partial<SessionRow> {
  const checkpoint: Checkpoint = {
    checkpointId: randomUUID(),
    sessionKey: session.storeKey,
    sessionId: target.sessionId,
    createdAt: now,
    reason: REASONS[request.trigger],
    tokensBefore: plan.tokensBefore,
    tokensAfter,
    firstKeptEntryId,
    preCompaction: { sessionId: row.sessionId, leafId: leafId ?? undefined, entryId: leafId ?? undefined },
    postCompaction: { ...target, leafId: entryId, entryId },
  };
  return {
    ...estimatedUsage(tokensAfter),
    contextTokens: knownWindow ?? row.contextTokens,
    updatedAt: now,
    compactionCount: (Number(row.compactionCount) || 0) + 1,
    compactionCheckpoints: [...checkpointsOf(row), checkpoint].slice(-MAX_CHECKPOINTS),
  };
}

export function findCheckpoint({ row }: Session, entryId: string): Checkpoint | undefined {
  return checkpointsOf(row).find(({ postCompaction }) => (postCompaction.entryId ?? postCompaction.leafId) === entryId);
}

export function readTrigger(checkpoint: Checkpoint | undefined): CompactionTrigger | undefined {
  return (Object.keys(REASONS) as CompactionTrigger[]).find((trigger) => REASONS[trigger] === checkpoint?.reason);
}
