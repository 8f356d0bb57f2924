import type { Cleanup, CleanupItem, CleanupReport, CleanupScope } from "../../contract/maintenance.ts";
import type { Core } from "../../core.ts";
import { inspectLock } from "../../files/lock.ts";
import { writeLockSettings } from "../store/append.ts";
import { applyRemovals } from "./apply.ts";
import { eraseForGood } from "./erase.ts";
import { planCleanup, type StorePlan } from "./plan.ts";
import type { CleanupContext } from "./plan-rows.ts";
import { type Policy, resolvePolicy } from "./policy.ts";
import { sumBytes } from "./removals.ts";
import { buildCleanupReport } from "./report.ts";
import { listTrash } from "./restore.ts";
import {
  fileAgents,
  isFrom,
  type MaintenanceParts,
  readTitle,
  requireAgent,
  type StoreSnapshot,
  surveyStore,
} from "./stores.ts";

const NOTHING: StorePlan = { removals: [], erasures: [] };

export interface HomePlan {
  policy: Policy;
  stores: { survey: StoreSnapshot; plan: StorePlan }[];
  notes: string[];
}

export interface CleanupRequest extends CleanupScope, Pick<CleanupContext, "afterWrites"> {
  openedAt: number;
}

export async function planHome(
  parts: MaintenanceParts,
  request: CleanupRequest,
  policy = resolvePolicy(parts.core.config.get()),
): Promise<HomePlan> {
  const { core } = parts;
  const agentId = request.agentId && (await requireAgent(core, request.agentId));
  if (agentId) await core.writer.openStore(agentId);
  const active = request.activeKey && (await core.sessions.find(request.activeKey));
  const inTrash = await listTrash(parts);
  const notes = (await core.sessions.agents())
    .filter(({ capabilities }) => !agentId && !capabilities.writable)
    .map(
      (agent) => `OpenClaw keeps the sessions of agent ${agent.agentId} in its database, and maintains them itself.`,
    );
  const stores: HomePlan["stores"] = [];
  for (const agent of await fileAgents(core)) {
    if (agentId && agent.agentId !== agentId) continue;
    const survey = await surveyStore(core, agent);
    const damaged = agent.problem() !== undefined;
    if (damaged) notes.push(`${agent.path} is damaged, so nothing of agent ${agent.agentId} is cleaned up.`);
    const isBusy = runningTest(core, survey);
    const input = {
      ...request,
      policy,
      now: core.now(),
      inventory: survey.inventory,
      trash: inTrash.filter((entry) => isFrom(core, agent, entry)),
      isRunning: (key: string) => isBusy(key) || (!!active && active.key === survey.sessions.get(key)?.key),
    };
    stores.push({ survey, plan: damaged ? NOTHING : planCleanup(input) });
  }
  return { policy, stores, notes };
}

/** The plan as the user sees it. */
export async function describePlan(
  core: Pick<Core, "listing">,
  { policy, stores, notes }: HomePlan,
  run: Pick<CleanupReport, "mode" | "dryRun">,
): Promise<Cleanup> {
  const items: CleanupItem[][] = [];
  for (const { survey, plan } of stores) items.push(await listItems(core, survey, plan));
  const reports = stores.map(({ survey, plan }) => buildCleanupReport(survey, plan, policy, run));
  return { items: items.flat(), skipped: [], notes, reports };
}

export function applyPlan(parts: MaintenanceParts, { policy, stores, notes }: HomePlan): Promise<Cleanup> {
  const { core, trash } = parts;
  return core.activities.track({ kind: "cleanup", phase: "Cleaning up" }, async (progress) => {
    const outcome: Cleanup = { items: [], skipped: [], notes, reports: [] };
    for (const { survey, plan } of stores) {
      // Now, while the titles can still be read.
      const items = await listItems(core, survey, plan);
      await survey.agent.rows();
      const { removals, erasures } = survey.agent.problem() ? NOTHING : plan;
      const present = new Set(erasures.length > 0 ? (await trash.entries()).map(({ id }) => id) : []);
      const erased = new Set(erasures.filter(({ entry }) => present.has(entry.id)));
      if (erased.size > 0) await core.ownership.claim();
      await eraseForGood(
        parts,
        Array.from(erased, ({ entry }) => entry),
      );
      const moved = await applyRemovals(parts, survey, removals, {
        isRunning: runningTest(core, survey),
        onProgress: (done) => progress({ phase: "Moving to the Trash", done, total: removals.length }),
      });
      const wasDone = [...plan.removals.map((one) => moved.has(one)), ...plan.erasures.map((one) => erased.has(one))];
      for (const [index, item] of items.entries()) outcome[wasDone[index] ? "items" : "skipped"].push(item);
      const done = { removals: [...moved.keys()], erasures: [...erased] };
      const report = buildCleanupReport(survey, done, policy, { mode: "enforce", dryRun: false });
      outcome.reports.push({ ...report, applied: true, appliedCount: report.afterCount });
    }
    if (outcome.items.length > 0) core.log.info("cleaned up", { items: outcome.items.length });
    return outcome;
  });
}

/** Whether we are working on a session, or another program holds its transcript's lock. */
export function runningTest(
  core: Pick<Core, "env" | "config" | "queues">,
  { agent, inventory, sessions }: StoreSnapshot,
): (storeKey: string) => boolean {
  const { staleMs } = writeLockSettings(core.config.get(), core.env);
  return (storeKey) => {
    const lock = `${inventory.holdings.get(storeKey)?.current}.lock`;
    const isLocked = inventory.files.has(lock) && inspectLock(`${agent.folder}/${lock}`, staleMs)?.stale === false;
    return isLocked || core.queues.isBusy(sessions.get(storeKey)?.key ?? storeKey);
  };
}

async function listItems(
  core: Pick<Core, "listing">,
  { agent, sessions }: StoreSnapshot,
  plan: StorePlan,
): Promise<CleanupItem[]> {
  const { agentId } = agent;
  const items: CleanupItem[] = [];
  for (const { storeKey, rule, reason, files } of plan.removals) {
    const session = storeKey === undefined ? undefined : sessions.get(storeKey);
    const names = files.map(({ name }) => name);
    const title = session ? await readTitle(core, session) : (storeKey ?? names.join(", "));
    const key = session?.key ?? storeKey;
    items.push({ action: "trash", agentId, key, title, rule, reason, files: names, bytes: sumBytes(files) });
  }
  for (const { entry, rule, reason } of plan.erasures) {
    const { session, title, files, bytes } = entry;
    items.push({ action: "erase", agentId, key: session?.key, title, rule, reason, files, bytes });
  }
  return items;
}
