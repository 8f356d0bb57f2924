import type { CleanupReport, RemovalRule } from "../../contract/maintenance.ts";
import type { StorePlan } from "./plan.ts";
import type { Policy } from "./policy.ts";
import { type PlannedRemoval, sumBytes } from "./removals.ts";
import type { StoreSnapshot } from "./stores.ts";

/** A plan, or the part of it that was carried out, in the shape of OpenClaw's report. */
export function buildCleanupReport(
  { agent, inventory }: StoreSnapshot,
  { removals, erasures }: StorePlan,
  { pruneAfter, disk }: Policy,
  run: Pick<CleanupReport, "mode" | "dryRun">,
): CleanupReport {
  const under = (...rules: RemovalRule[]): PlannedRemoval[] => removals.filter(({ rule }) => rules.includes(rule));
  const rowsIn = (list: PlannedRemoval[]): number => list.filter(({ storeKey }) => storeKey !== undefined).length;
  const rowBytes = ({ storeKey = "" }: PlannedRemoval): number =>
    Buffer.byteLength(JSON.stringify(inventory.rows.get(storeKey)) ?? "");
  const freedBy = (list: PlannedRemoval[]): number =>
    list.reduce((sum, removal) => sum + sumBytes(removal.files) + rowBytes(removal), 0);
  const artifacts = under("unreferenced", "reset-archive", "leftover");
  const forDisk = under("disk");
  const totalBytesAfter = sumBytes(inventory.files.values()) - freedBy(removals);
  const totalBytesBefore = totalBytesAfter + freedBy(forDisk);
  return {
    agentId: agent.agentId,
    storePath: agent.path,
    ...run,
    beforeCount: inventory.rows.size,
    afterCount: inventory.rows.size - rowsIn(removals),
    repaired: 0,
    missing: under("missing").length,
    dmScopeRetired: 0,
    modelRunPruned: under("model-run").length,
    pruned: under("age", "cron-run").length,
    capped: under("cap").length,
    unreferencedArtifacts: {
      scannedFiles: inventory.files.size,
      removedFiles: artifacts.length,
      freedBytes: freedBy(artifacts),
      olderThanMs: Number.isFinite(pruneAfter) ? pruneAfter : 0,
    },
    diskBudget: disk
      ? {
          totalBytesBefore,
          totalBytesAfter,
          removedFiles: forDisk.flatMap(({ files }) => files).length,
          removedEntries: rowsIn(forDisk),
          freedBytes: freedBy(forDisk),
          ...disk,
          overBudget: totalBytesBefore > disk.maxBytes,
        }
      : null,
    wouldMutate: removals.length + erasures.length > 0,
  };
}
