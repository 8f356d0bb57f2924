import { asNumber, asString, isRecord } from "../../shared/json.ts";

interface CheckpointSide {
  sessionId: string;
  sessionFile?: string;
  leafId?: string;
  entryId?: string;
}

export interface Checkpoint {
  checkpointId: string;
  sessionKey: string;
  sessionId: string;
  createdAt: number;
  reason: string;
  tokensBefore?: number;
  tokensAfter?: number;
  summary?: string;
  firstKeptEntryId?: string;
  preCompaction: CheckpointSide;
  postCompaction: CheckpointSide;
}

/**
 * A row of `sessions.json`. Rows are never changed in place: make a new one with a spread, which also carries the
 * fields that we don't know. Setting a field to undefined removes it. Times are epoch milliseconds.
 */
export interface SessionRow {
  readonly sessionId: string;
  readonly sessionFile?: string;
  readonly updatedAt?: number;
  readonly sessionStartedAt?: number;
  readonly lastInteractionAt?: number;
  readonly archivedAt?: number;
  readonly pinnedAt?: number;
  readonly chatType?: string;
  readonly channel?: string;
  readonly provider?: string;
  readonly subject?: string;
  readonly room?: string;
  readonly groupChannel?: string;
  readonly space?: string;
  readonly displayName?: string;
  readonly label?: string;
  readonly thinkingLevel?: string;
  readonly verboseLevel?: string;
  readonly reasoningLevel?: string;
  readonly elevatedLevel?: string;
  readonly sendPolicy?: string;
  readonly providerOverride?: string;
  readonly modelOverride?: string;
  readonly modelOverrideSource?: string;
  readonly authProfileOverride?: string;
  readonly model?: string;
  readonly modelProvider?: string;
  readonly status?: string;
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  /** The context in use. */
  readonly totalTokens?: number;
  readonly totalTokensFresh?: boolean;
  /** The window. */
  readonly contextTokens?: number;
  readonly compactionCount?: number;
  readonly memoryFlushAt?: number;
  readonly memoryFlushCompactionCount?: number;
  readonly compactionCheckpoints?: readonly Checkpoint[];
  readonly parentSessionKey?: string;
  readonly spawnedBy?: string;
  /** The ids that this key has had, oldest first. */
  readonly usageFamilySessionIds?: readonly string[];
  readonly [field: string]: unknown;
}

export function isRow(value: unknown): value is SessionRow {
  return isRecord(value) && typeof value.sessionId === "string";
}

/** "direct" unless the row says otherwise, however a person has typed it. */
export function chatTypeOf(row: Partial<SessionRow> | undefined): string {
  return asString(row?.chatType)?.trim().toLowerCase().replace(/^dm$/, "direct") || "direct";
}

/** A stored time, which a person's edit may have left as a date in words, a number in quotes, or seconds. */
export function timeIn(value: unknown): number | undefined {
  const time = typeof value === "string" ? Number(value) || Date.parse(value) || undefined : asNumber(value);
  // As milliseconds, ten digits would be a day of 1970, and the session would be cleaned up for its age.
  return time !== undefined && time >= 1e9 && time < 1e10 ? time * 1000 : time;
}

export function isArchived(row: SessionRow): boolean {
  return timeIn(row.archivedAt) !== undefined;
}

export function isPinned(row: SessionRow): boolean {
  return timeIn(row.pinnedAt) !== undefined && !isArchived(row);
}

export function readFlags(row: SessionRow): { pinned: boolean; archived: boolean } {
  return { pinned: isPinned(row), archived: isArchived(row) };
}

export function checkpointsOf({ compactionCheckpoints }: SessionRow): Checkpoint[] {
  const stored: readonly Checkpoint[] = Array.isArray(compactionCheckpoints) ? compactionCheckpoints : [];
  return stored.filter((item) => isRecord(item) && isRecord(item.preCompaction) && isRecord(item.postCompaction));
}

export function sessionIdsOf({ usageFamilySessionIds, sessionId }: SessionRow): string[] {
  const stored: unknown[] = Array.isArray(usageFamilySessionIds) ? usageFamilySessionIds : [];
  return [...new Set([...stored.filter((id) => typeof id === "string"), sessionId])];
}

/** The model that the row chose, else the one that it last used, as "provider/id". For display, never for a call. */
export function modelOfRow(row: SessionRow): string | undefined {
  const [provider, id] = row.modelOverride ? [row.providerOverride, row.modelOverride] : [row.modelProvider, row.model];
  if (typeof id !== "string") return undefined;
  return provider && typeof provider === "string" ? `${provider}/${id}` : id;
}

/** The fields of a row whose context was changed by something other than a model call. */
export function estimatedUsage(totalTokens: number | undefined): Partial<SessionRow> {
  const lastCall = { inputTokens: undefined, outputTokens: undefined, cacheRead: undefined, cacheWrite: undefined };
  return { ...lastCall, totalTokens, totalTokensFresh: totalTokens !== undefined };
}
