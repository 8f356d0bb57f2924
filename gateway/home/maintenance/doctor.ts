import { join } from "node:path";
import type { RawConfig } from "../../config/config-file.ts";
import { withValue } from "../../config/settings.ts";
import { messageOf } from "../../contract/errors.ts";
import type { Diagnosis, Finding } from "../../contract/maintenance.ts";
import { inspectLock, reclaimLock } from "../../files/lock.ts";
import { asRecord } from "../../shared/json.ts";
import type { FileSessions } from "../../sources/openclaw/file-sessions.ts";
import { Transcript } from "../../sources/reader/transcript.ts";
import { writeLockSettings } from "../store/append.ts";
import { applyRemovals } from "./apply.ts";
import { editOverlay } from "./overlay.ts";
import { LEFTOVER } from "./plan.ts";
import { LEFTOVER_MS } from "./policy.ts";
import { restoreEntry, sortTrash } from "./restore.ts";
import { fileAgents, type MaintenanceCore, type MaintenanceParts, type StoreSnapshot, surveyStore } from "./stores.ts";

const LEGACY_KEYS = [
  ["session", "maintenance", "rotateBytes"],
  ["session", "parentForkMaxTokens"],
];

/** `fix` is there only where nothing can be lost by it. */
type Symptom = Omit<Finding, "fixable" | "fixed"> & { fix?: () => Promise<unknown> };

export async function diagnose(parts: MaintenanceParts, fixing: boolean): Promise<Diagnosis> {
  const { core } = parts;
  const symptoms = [checkConfig(core), checkLock(join(core.ownership.folder, "lock"), Number.POSITIVE_INFINITY)];
  let sessionCount = 0;
  for (const agent of await core.sessions.agents()) {
    const files = (await fileAgents(core)).find(({ path }) => path === agent.path);
    try {
      sessionCount += (await agent.rows()).size;
      const message = agent.problem();
      const fix = files && (() => files.store.repair());
      if (message) symptoms.push([{ kind: "store", severity: "error", path: agent.path, message, fix }]);
      if (files) symptoms.push(await checkFolder(parts, files));
    } catch (error) {
      symptoms.push([{ kind: "store", severity: "error", path: agent.path, message: messageOf(error) }]);
    }
  }
  symptoms.push(await checkTrash(parts));

  const findings: Finding[] = [];
  for (const { fix, ...symptom } of symptoms.flat()) {
    if (fixing && fix) {
      await core.ownership.claim();
      await fix();
    }
    findings.push({ ...symptom, fixable: fix !== undefined, fixed: fixing && fix !== undefined });
  }
  return { ok: findings.every(({ severity, fixed }) => fixed || severity === "note"), sessionCount, findings };
}

function checkConfig(core: MaintenanceCore): Symptom[] {
  const { config, env } = core;
  const messages = config.problem()?.split("\n") ?? [];
  try {
    writeLockSettings(config.forBrowsing(), env);
  } catch (error) {
    messages.push(messageOf(error));
  }
  const symptoms = messages.map((message): Symptom => {
    const path = message.startsWith(config.overlayPath) ? config.overlayPath : config.basePath;
    return { kind: "config", severity: "error", path, message };
  });
  const { base, overlay } = config.layers();
  const legacyIn = (raw: RawConfig): string[][] =>
    LEGACY_KEYS.filter((keys) => keys.reduce<unknown>((value, key) => asRecord(value)[key], raw) !== undefined);
  for (const keys of legacyIn(base)) {
    const message = `${keys.join(".")} has no effect. Tidemark never writes this file, so remove it yourself.`;
    symptoms.push({ kind: "legacy-key", severity: "note", path: config.basePath, message });
  }
  const obsolete = legacyIn(overlay);
  if (obsolete.length === 0) return symptoms;
  const message = `These have no effect: ${obsolete.map((keys) => keys.join(".")).join(", ")}.`;
  const fix = (): Promise<string> =>
    editOverlay(core, (raw) => obsolete.reduce((edited, keys) => withValue(edited, keys, undefined), raw));
  return [...symptoms, { kind: "legacy-key", severity: "note", path: config.overlayPath, message, fix }];
}

function checkLock(path: string, staleMs: number): Symptom[] {
  const lock = inspectLock(path, staleMs);
  if (!lock?.stale) return [];
  const message = `A stale lock, left by process ${lock.pid ?? "unknown"}.`;
  return [{ kind: "lock", severity: "note", path, message, fix: async () => reclaimLock(path, staleMs) }];
}

async function checkFolder(parts: MaintenanceParts, agent: FileSessions): Promise<Symptom[]> {
  const { core } = parts;
  const survey = await surveyStore(core, agent);
  const symptoms = await checkTranscripts(survey);
  for (const key of agent.store.otherKeys()) {
    const message = `The value of ${key} has no sessionId, so it is not listed. It is kept as it is.`;
    symptoms.push({ kind: "store", severity: "warning", path: agent.path, key, message });
  }
  for (const file of survey.inventory.files.values()) {
    const path = join(agent.folder, file.name);
    if (/\.jsonl\.lock(?:\.reclaim)?$/.test(file.name)) {
      symptoms.push(...checkLock(path, core.config.forBrowsing().session.writeLock.staleMs));
    } else if (file.kind === "temporary" && core.now() - file.time > LEFTOVER_MS) {
      const fix = (): Promise<unknown> =>
        applyRemovals(parts, survey, [{ ...LEFTOVER, files: [file] }], { isRunning: () => false });
      symptoms.push({ kind: "leftover", severity: "note", path, message: `${LEFTOVER.reason}.`, fix });
    } else if (file.kind === "live" && !survey.inventory.owners.has(file.name)) {
      const message = "An orphaned transcript: no session uses it. `tidemark import` makes it one again.";
      symptoms.push({ kind: "orphan", severity: "note", path, message });
    }
  }
  return symptoms;
}

async function checkTranscripts({ agent, inventory, sessions }: StoreSnapshot): Promise<Symptom[]> {
  const symptoms: Symptom[] = [];
  for (const { key, storeKey, row } of sessions.values()) {
    const source = agent.currentTranscript(storeKey, row);
    // A reader of its own: the shared ones belong to what the user has open.
    const transcript = new Transcript(source);
    const problems = await transcript.whole().then(
      () => transcript.problems(),
      (error) => [messageOf(error)],
    );
    const kind = inventory.holdings.get(storeKey)?.current ? "transcript" : "missing";
    for (const message of problems) symptoms.push({ kind, severity: "warning", path: source.location, key, message });
  }
  return symptoms;
}

async function checkTrash(parts: MaintenanceParts): Promise<Symptom[]> {
  const { trash } = parts;
  const symptoms: Symptom[] = (await trash.unlisted()).map((path) => ({
    kind: "trash",
    severity: "note",
    path,
    message: "This part of the Trash has no readable manifest, so it is neither listed nor erased.",
  }));
  // A store that cannot be read has been reported already.
  const sorted = await sortTrash(parts).catch(() => undefined);
  for (const entry of sorted?.copies ?? []) {
    const message = "An interrupted move left a second copy of this session in the Trash.";
    const fix = (): Promise<unknown> => restoreEntry(parts, entry);
    symptoms.push({
      kind: "trash",
      severity: "note",
      path: trash.filesOf(entry),
      key: entry.session?.key,
      message,
      fix,
    });
  }
  return symptoms;
}
