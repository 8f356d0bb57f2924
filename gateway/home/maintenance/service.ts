import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { GatewayError } from "../../contract/errors.ts";
import type { maintenanceMethods, TrashItem } from "../../contract/maintenance.ts";
import type { HandlersOf } from "../../contract/method.ts";
import { isDiskFull } from "../../files/errors.ts";
import { parseKey } from "../../sessions/keys.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { type AutomaticRun, isAutomatic } from "./automatic.ts";
import { applyPlan, describePlan, type HomePlan, planHome } from "./cleanup.ts";
import { deleteAgent, deleteSession } from "./delete.ts";
import { diagnose } from "./doctor.ts";
import { eraseForGood } from "./erase.ts";
import { forecastCleanup } from "./forecast.ts";
import { expiryOf } from "./plan.ts";
import { resolvePolicy } from "./policy.ts";
import { sumBytes } from "./removals.ts";
import { findInTrash, listTrash, restoreEntry } from "./restore.ts";
import type { MaintenanceCore } from "./stores.ts";
import { Trash, type TrashEntry } from "./trash.ts";
import { measureUsage } from "./usage.ts";

const PREVIEWS_KEPT = 8;

export interface MaintenanceService {
  handlers: HandlersOf<typeof maintenanceMethods>;
  runAutomatically: AutomaticRun;
}

export function createService(core: MaintenanceCore, openedAt: number): MaintenanceService {
  const trash = new Trash(core.ownership.folder, () => core.events.emit({ type: "trash.changed" }));
  const parts = { core, trash };
  const oneAtATime = pLimit(1);
  const previews = new LRUCache<string, HomePlan>({ max: PREVIEWS_KEPT });
  const configuredMode = (): "enforce" | "warn" => core.config.get().session.maintenance.mode;

  function toTrashItem(entry: TrashEntry): TrashItem {
    const { id, agentId, session, title, rule, reason, files, bytes, deletedAt } = entry;
    const expiry = expiryOf(entry, resolvePolicy(core.config.forBrowsing()));
    const expiresAt = Number.isFinite(expiry) ? expiry : undefined;
    return { id, agentId, key: session?.key, title, rule, reason, files, bytes, deletedAt, expiresAt };
  }

  const handlers: MaintenanceService["handlers"] = {
    "storage.usage": ({ limit }) => measureUsage(parts, limit),
    async "cleanup.preview"(scope) {
      const plan = await planHome(parts, { ...scope, openedAt });
      const planId = randomUUID();
      previews.set(planId, plan);
      const shown = await describePlan(core, plan, { mode: configuredMode(), dryRun: true });
      return { ...shown, planId, automatic: isAutomatic(core) };
    },
    "cleanup.foresee": (change) => forecastCleanup(parts, change, openedAt),
    async "cleanup.apply"({ planId }) {
      const plan = previews.get(planId);
      if (!plan) throw new GatewayError("conflict", "That preview is out of date. Preview the cleanup again.");
      previews.delete(planId);
      return oneAtATime(() => applyPlan(parts, plan));
    },
    "cleanup.run": ({ dryRun = false, enforce, ...scope }) =>
      oneAtATime(async () => {
        const mode = enforce ? "enforce" : configuredMode();
        const plan = await planHome(parts, { ...scope, openedAt });
        return dryRun || mode === "warn" ? describePlan(core, plan, { mode, dryRun }) : applyPlan(parts, plan);
      }),
    async "sessions.delete"(params) {
      const { key } = await core.sessions.get(params.key);
      if (core.activities.list().some((activity) => activity.key === key)) {
        throw new GatewayError("busy", `Session ${key} is at work. Stop it first. Nothing was changed.`, {
          remedies: [{ kind: "stop", key }],
        });
      }
      return toTrashItem(await core.queues.run(key, () => oneAtATime(() => deleteSession(parts, key))));
    },
    "agents.delete": ({ agentId }) => oneAtATime(() => deleteAgent(parts, agentId)),
    "trash.list": async () => (await listTrash(parts)).map(toTrashItem),
    "trash.restore": ({ id }) =>
      oneAtATime(async () => {
        // A wrong name claims nothing; the second look sees what an earlier owner did meanwhile.
        await findInTrash(parts, id);
        await core.ownership.claim();
        return restoreEntry(parts, await findInTrash(parts, id));
      }),
    "trash.erase": ({ ids }) =>
      oneAtATime(async () => {
        if (ids.length === 0) return { count: 0, bytes: 0 };
        // A disk too full for our lock is just when the Trash must empty. That error also shows that nobody holds it.
        await core.ownership.claim().catch((error) => isDiskFull(error) || Promise.reject(error));
        const wanted = new Set(ids);
        const entries = (await trash.entries()).filter(({ id }) => wanted.has(id));
        await eraseForGood(parts, entries);
        return { count: entries.length, bytes: sumBytes(entries) };
      }),
    "doctor.run": ({ fix = false }) => oneAtATime(() => diagnose(parts, fix)),
  };
  return {
    handlers,
    runAutomatically: (request) =>
      oneAtATime(async () => {
        const plan = await planHome(parts, { ...request, openedAt });
        const hasWork = plan.stores.some(({ plan }) => plan.removals.length + plan.erasures.length > 0);
        const { items } = hasWork ? await applyPlan(parts, plan) : { items: [] };
        const own = items.filter(({ action, key }) => action === "trash" && key && !isAutomated(parseKey(key).kind));
        if (own.length > 0) core.events.emit({ type: "cleanup.moved", count: own.length });
      }),
  };
}
