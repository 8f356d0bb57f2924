import { z } from "zod";
import type { STORAGE_KINDS } from "./constants.ts";
import { identifier, method, noParams, returns, sessionParams } from "./method.ts";

export type StorageKind = (typeof STORAGE_KINDS)[number];

export interface DiskUse {
  bytes: number;
  kinds: Record<StorageKind, number>;
}

export interface StorageUsage extends DiskUse {
  agents: (DiskUse & { id: string; sessionCount: number })[];
  /** The largest first. A file that several sessions share counts for the first of them. */
  sessions: (DiskUse & { key: string; title: string })[];
}

/** Why something is removed. */
export type RemovalRule =
  | "deleted"
  | "missing"
  | "model-run"
  | "cron-run"
  | "age"
  | "cap"
  | "reset-archive"
  | "unreferenced"
  | "leftover"
  | "disk"
  | "trash-expired";

export interface Removal {
  agentId: string;
  /** Absent for a file that is removed by itself. */
  key?: string;
  /** The session's title, or the file's name. */
  title: string;
  rule: RemovalRule;
  /** In words for the user. */
  reason: string;
  /** What leaves the sessions folder. Files that another session needs stay. */
  files: string[];
  bytes: number;
}

export interface CleanupItem extends Removal {
  /** Only what is in the Trash already is ever erased. */
  action: "trash" | "erase";
}

/** One store's cleanup, as OpenClaw's `sessions cleanup --json` prints it. */
export interface CleanupReport {
  agentId: string;
  storePath: string;
  mode: "enforce" | "warn";
  dryRun: boolean;
  beforeCount: number;
  afterCount: number;
  repaired: number;
  missing: number;
  dmScopeRetired: number;
  modelRunPruned: number;
  pruned: number;
  capped: number;
  unreferencedArtifacts: { scannedFiles: number; removedFiles: number; freedBytes: number; olderThanMs: number };
  diskBudget: {
    totalBytesBefore: number;
    totalBytesAfter: number;
    removedFiles: number;
    removedEntries: number;
    freedBytes: number;
    maxBytes: number;
    highWaterBytes: number;
    overBudget: boolean;
  } | null;
  wouldMutate: boolean;
  applied?: boolean;
  appliedCount?: number;
}

export interface Cleanup {
  /** What would be removed, or what was. */
  items: CleanupItem[];
  /** Planned, but changed since, and so left alone. */
  skipped: CleanupItem[];
  /** Why a store was left alone. */
  notes: string[];
  reports: CleanupReport[];
}

export interface CleanupPreview extends Cleanup {
  planId: string;
  /** Whether cleanups also run by themselves, after writes. */
  automatic: boolean;
}

/** What a change of settings would have automatic cleanup do, beyond what it does now. */
export interface CleanupForecast {
  /** What would go after the next write. */
  items: CleanupItem[];
  /** Each limit that becomes tighter, as a sentence. */
  warnings: string[];
}

export interface TrashItem extends Removal {
  id: string;
  deletedAt: number;
  /** Absent: it stays until the Trash is emptied, or the disk limit needs its room. */
  expiresAt?: number;
}

export interface Restored {
  title: string;
  /** Another key than it had, if a new session has taken that. Absent for a file. */
  key?: string;
}

export interface DeletedAgent {
  agentId: string;
  sessionCount: number;
  fileCount: number;
  bytes: number;
  /** What of the agent was left, and where. */
  notes: string[];
}

export interface Finding {
  kind: "config" | "legacy-key" | "store" | "missing" | "orphan" | "transcript" | "lock" | "leftover" | "trash";
  /** An error stops work; a warning needs a look; a note needs nothing. */
  severity: "error" | "warning" | "note";
  path: string;
  key?: string;
  message: string;
  /** Whether it can be put right with nothing lost. */
  fixable: boolean;
  fixed: boolean;
}

export interface Diagnosis {
  /** No error and no warning is left. */
  ok: boolean;
  sessionCount: number;
  findings: Finding[];
}

const scope = z.strictObject({
  /** Absent: every agent. */
  agentId: identifier.optional(),
  /** Also remove rows whose transcript is missing. */
  fixMissing: z.boolean().optional(),
  /** Keep this session whatever its age. */
  activeKey: identifier.optional(),
});
export type CleanupScope = z.output<typeof scope>;

export const maintenanceMethods = {
  "storage.usage": method(
    () => z.strictObject({ limit: z.int().min(0).max(1000).default(20) }),
    returns<StorageUsage>(),
  ),
  "cleanup.preview": method(() => scope, returns<CleanupPreview>()),
  /** Takes one change as `settings.set` does, and saves nothing. */
  "cleanup.foresee": method(
    () => z.strictObject({ path: z.array(identifier).min(1).max(8), value: z.unknown() }),
    returns<CleanupForecast>(),
  ),
  /** Does what that preview listed and nothing else, skipping whatever has changed since. */
  "cleanup.apply": method(() => z.strictObject({ planId: identifier }), returns<Cleanup>()),
  /** Plans and applies in one step. In `warn` mode it changes nothing unless `enforce` is set. */
  "cleanup.run": method(
    () => scope.extend({ dryRun: z.boolean().optional(), enforce: z.boolean().optional() }),
    returns<Cleanup>(),
  ),
  "sessions.delete": method(() => sessionParams, returns<TrashItem>()),
  "agents.delete": method(() => z.strictObject({ agentId: identifier }), returns<DeletedAgent>()),
  /** Newest first. */
  "trash.list": method(() => noParams, returns<TrashItem[]>()),
  /** Takes an item's id, or else the key or file name of the one that was removed last. */
  "trash.restore": method(() => z.strictObject({ id: identifier }), returns<Restored>()),
  /** Erases these items for good. Naming them spares whatever has come in since they were listed. */
  "trash.erase": method(
    () => z.strictObject({ ids: z.array(identifier) }),
    returns<{ count: number; bytes: number }>(),
  ),
  "doctor.run": method(() => z.strictObject({ fix: z.boolean().optional() }), returns<Diagnosis>()),
};

export type MaintenanceEvent =
  | { type: "trash.changed" }
  /** An automatic cleanup has moved sessions of the user's own to the Trash. */
  | { type: "cleanup.moved"; count: number };
