import type { RawConfig } from "../../config/config-file.ts";
import type { Config } from "../../config/schema.ts";
import { messageOf } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { parseKey } from "../../sessions/keys.ts";
import { asRecord } from "../../shared/json.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { DAY } from "../../shared/units.ts";
import type { CleanupRequest } from "./cleanup.ts";
import { listRemovalCandidates, planRows } from "./plan-rows.ts";
import { resolvePolicy } from "./policy.ts";
import type { MaintenanceCore } from "./stores.ts";

/** Writes that come this close together share one check. */
const GATHER_MS = 2000;
/** Rules about files need the folder read, so they are looked at no more often than this. */
const FILE_CHECK_MS = 10 * 60_000;

export type AutomaticRun = (request: Pick<CleanupRequest, "afterWrites" | "activeKey">) => Promise<unknown>;

export function isAutomatic(core: Pick<Core, "config" | "ownership">): boolean {
  const { config } = core;
  return !config.problem("session") && isAutomaticWith(core, config.get(), config.layers().overlay);
}

/** In another program's home, only the user's own file can switch this on. */
export function isAutomaticWith(
  { ownership }: Pick<Core, "ownership">,
  { session }: Config,
  overlay: RawConfig,
): boolean {
  if (session.maintenance.mode !== "enforce") return false;
  return ownership.created() || asRecord(asRecord(overlay.session).maintenance).mode !== undefined;
}

/** Cleans up after our own writes, never after a read. Returns the function that stops it, after any check still owed. */
export function cleanUpAfterWrites(core: MaintenanceCore, run: AutomaticRun): () => Promise<void> {
  const touched = new Map<string, number>();
  let activeKey: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  let checking: Promise<void> = Promise.resolve();
  let filesCheckedAt = Number.NEGATIVE_INFINITY;

  async function isDue(): Promise<boolean> {
    const now = core.now();
    const policy = resolvePolicy(core.config.get());
    for (const [key, time] of touched) if (now - time > DAY) touched.delete(key);
    // A single command looks at files only if the user has set a limit on them.
    const watchesFiles = core.resident || policy.disk || Number.isFinite(policy.retention.personal);
    if (watchesFiles && now - filesCheckedAt > FILE_CHECK_MS) return true;
    const isRunning = (key: string): boolean => key === activeKey || core.queues.isBusy(key);
    const circumstances = { policy, now, isRunning, afterWrites: { touched } };
    for (const agent of await core.sessions.agents()) {
      if (!agent.capabilities.writable) continue;
      if (planRows(listRemovalCandidates(await agent.rows(), circumstances), circumstances).size > 0) return true;
    }
    return false;
  }

  function check(): void {
    clearTimeout(timer);
    timer = undefined;
    checking = checking
      .then(async () => {
        if (!isAutomatic(core) || core.ownership.obstacle() || !(await isDue())) return;
        filesCheckedAt = core.now();
        await run({ afterWrites: { touched }, activeKey });
      })
      .catch((error) => core.log.warn("automatic cleanup failed", { error: messageOf(error) }));
  }

  const unsubscribe = core.events.subscribe((event) => {
    // Without keys, the change was somebody else's.
    if (event.type !== "sessions.changed" || !event.keys) return;
    // A cleanup's own write must not set off another, which would go beyond what was previewed.
    if (core.activities.list().some(({ kind }) => kind === "cleanup")) return;
    for (const key of event.keys) if (!isAutomated(parseKey(key).kind)) touched.set(key, core.now());
    activeKey = event.keys.at(-1);
    timer ??= setTimeout(check, GATHER_MS).unref();
  });

  return () => {
    unsubscribe();
    if (timer) check();
    return checking;
  };
}
