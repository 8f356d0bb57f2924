import { parseKey } from "../../sessions/keys.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { DAY } from "../../shared/units.ts";
import type { Inventory, StoredFile } from "./inventory.ts";
import {
  type CleanupContext,
  listRemovalCandidates,
  planRows,
  type RemovalCandidate,
  type RemovalReason,
} from "./plan-rows.ts";
import { describeDuration, describeSize, findExemption, LEFTOVER_MS, type Policy } from "./policy.ts";
import { type PlannedRemoval, Removals, sumBytes } from "./removals.ts";
import type { TrashEntry } from "./trash.ts";

export const LEFTOVER: RemovalReason = { rule: "leftover", reason: "Left by an interrupted write" };

export interface PlanInput extends CleanupContext {
  inventory: Inventory;
  /** This store's part of the Trash. */
  trash: readonly TrashEntry[];
  /** A transcript that we have written since then may be about to get its row. */
  openedAt: number;
  fixMissing?: boolean;
}

export interface StorePlan {
  removals: PlannedRemoval[];
  erasures: (RemovalReason & { entry: TrashEntry })[];
}

/** Everything that a cleanup of one store would do. It reads and changes nothing. */
export function planCleanup(input: PlanInput): StorePlan {
  const { inventory, policy, now, afterWrites } = input;
  const removals = new Removals(inventory);
  const candidates: RemovalCandidate[] = [];
  for (const candidate of listRemovalCandidates(inventory.rows, input)) {
    if (!input.fixMissing || inventory.holdings.get(candidate.key)?.current) candidates.push(candidate);
    else removals.addSession(candidate.key, { rule: "missing", reason: "Its transcript is missing" });
  }
  for (const [key, verdict] of planRows(candidates, input)) removals.addSession(key, verdict);

  const spare = listSpareFiles(input);
  for (const { file, retention } of spare) {
    const age = now - file.time;
    const ago = `${describeDuration(age)} ago`;
    if (file.kind === "temporary") removals.addFile(file, LEFTOVER);
    else if (file.kind === "reset") {
      if (age > retention) removals.addFile(file, { rule: "reset-archive", reason: `Left by a reset ${ago}` });
    } else if (age > policy.pruneAfter && !afterWrites) {
      removals.addFile(file, { rule: "unreferenced", reason: `No session uses it; last changed ${ago}` });
    }
  }

  const { disk } = policy;
  if (disk && removals.bytesLeft > disk.maxBytes) {
    const verdict = overDisk(disk.maxBytes);
    const isOver = (): boolean => removals.bytesLeft > disk.highWaterBytes;
    for (const { file } of spare) if (isOver()) removals.addFile(file, verdict);
    for (const { key } of candidates) if (isOver()) removals.addSession(key, verdict);
  }
  return { removals: removals.list, erasures: planErasures(input, removals) };
}

export function expiryOf({ deletedAt, automated }: TrashEntry, { retention }: Policy): number {
  return deletedAt + (automated ? retention.automated : retention.personal);
}

/** The files that could go without their session, oldest first. */
function listSpareFiles(input: PlanInput): { file: StoredFile; retention: number }[] {
  const { inventory, policy, now, openedAt, isRunning } = input;
  const spare = [];
  for (const file of inventory.files.values()) {
    const [key, ...otherKeys] = inventory.owners.get(file.name) ?? [];
    const row = key === undefined ? undefined : inventory.rows.get(key);
    const mayBeInUse = file.kind === "temporary" || (file.kind === "live" && file.time >= openedAt);
    if (file.kind === "other" || (mayBeInUse && now - file.time < LEFTOVER_MS) || otherKeys.length > 0) continue;
    // Whose an unreferenced archive was is unknown, so it is taken for a person's.
    if (key === undefined) spare.push({ file, retention: policy.retention.personal });
    else if (row && inventory.holdings.get(key)?.resetArchives.includes(file.name)) {
      if (findExemption(key, row, policy) === "whole" || isRunning(key)) continue;
      spare.push({ file, retention: policy.retention[isAutomated(parseKey(key).kind) ? "automated" : "personal"] });
    }
  }
  return spare.sort((a, b) => a.file.time - b.file.time);
}

function planErasures({ trash, policy, now }: PlanInput, removals: Removals): StorePlan["erasures"] {
  const erasures: StorePlan["erasures"] = [];
  const kept: TrashEntry[] = [];
  for (const entry of trash.toSorted((a, b) => a.deletedAt - b.deletedAt)) {
    const reason = `In the Trash for ${describeDuration(now - entry.deletedAt)}`;
    if (now > expiryOf(entry, policy)) erasures.push({ entry, rule: "trash-expired", reason });
    else kept.push(entry);
  }
  const { disk } = policy;
  let total = removals.bytesLeft + sumBytes(removals.list.flatMap(({ files }) => files)) + sumBytes(kept);
  if (!disk || total <= disk.maxBytes) return erasures;
  // A day's grace, or one cleanup would erase what the last had just made restorable.
  for (const entry of kept.filter(({ deletedAt }) => now - deletedAt > DAY)) {
    if (total <= disk.highWaterBytes) break;
    erasures.push({ entry, ...overDisk(disk.maxBytes) });
    total -= entry.bytes;
  }
  return erasures;
}

function overDisk(maxBytes: number): RemovalReason {
  return {
    rule: "disk",
    reason: `Among the oldest, over the disk limit of ${describeSize(maxBytes)}`,
  };
}
