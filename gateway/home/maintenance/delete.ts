import { existsSync } from "node:fs";
import { readdir, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { agentSettings, listAgentsIn } from "../../config/agents.ts";
import { withValue } from "../../config/settings.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { DeletedAgent } from "../../contract/maintenance.ts";
import type { Core } from "../../core.ts";
import { hasCode, ignoreMissing } from "../../files/errors.ts";
import { readJsonFile } from "../../files/json-file.ts";
import { parseKey } from "../../sessions/keys.ts";
import { asArray, asRecord } from "../../shared/json.ts";
import { applyRemovals } from "./apply.ts";
import { runningTest } from "./cleanup.ts";
import { editOverlay } from "./overlay.ts";
import { Removals, sumBytes } from "./removals.ts";
import { type MaintenanceParts, requireAgent, surveyStore, writableAgent } from "./stores.ts";
import type { TrashEntry } from "./trash.ts";

/** Call in the session's queue. */
export async function deleteSession(parts: MaintenanceParts, key: string): Promise<TrashEntry> {
  const { core } = parts;
  const { agentId, storeKey } = await core.sessions.get(key);
  if (parseKey(storeKey, core.config.get().session.mainKey).kind === "main") {
    throw new GatewayError("invalid", "The main session cannot be deleted. Start it afresh with /new.");
  }
  const agent = await writableAgent(core, agentId);
  await core.ownership.claim();
  const survey = await surveyStore(core, agent);
  const removals = new Removals(survey.inventory);
  if (survey.inventory.rows.has(storeKey)) removals.addSession(storeKey, { rule: "deleted", reason: "Deleted" });
  const [entry] = (await applyRemovals(parts, survey, removals.list, { isRunning: () => false })).values();
  if (!entry)
    throw new GatewayError(
      "conflict",
      `Session ${key} was changed meanwhile, so it was not deleted. Look at it, then delete it again.`,
    );
  return entry;
}

export async function deleteAgent(parts: MaintenanceParts, wanted: string): Promise<DeletedAgent> {
  const { core } = parts;
  const agentId = await requireAgent(core, wanted);
  if (agentId === core.sessions.defaultAgentId()) {
    throw new GatewayError("invalid", `${agentId} is the default agent, and cannot be deleted.`);
  }
  const agent = await writableAgent(core, agentId);
  await core.ownership.claim();
  const survey = await surveyStore(core, agent);
  const { rows, files, owners } = survey.inventory;
  const isRunning = runningTest(core, survey);
  const busyKey = [...rows.keys()].find(isRunning);
  if (busyKey)
    throw new GatewayError("busy", `Session ${busyKey} is at work. Stop it first. Nothing was changed.`, {
      remedies: [{ kind: "stop", key: busyKey }],
    });

  const verdict = { rule: "deleted", reason: `Deleted with agent ${agentId}` } as const;
  const hasOwnFolder = dirname(agent.folder).toLowerCase() === join(core.home, "agents", agentId).toLowerCase();
  const removals = new Removals(survey.inventory);
  for (const storeKey of rows.keys()) removals.addSession(storeKey, verdict);
  for (const file of hasOwnFolder ? files.values() : []) {
    if (file.kind !== "other" && !owners.has(file.name)) removals.addFile(file, verdict);
  }
  const entries = [...(await applyRemovals(parts, survey, removals.list, { isRunning })).values()];
  if ((await agent.rows()).size > 0) {
    throw new GatewayError("conflict", `Agent ${agentId} was used meanwhile. Its other sessions are in the Trash.`);
  }
  const { workspace } = agentSettings(core.config.get(), core.home, agentId);
  const notes = await unlistAgent(core, agentId);
  if (hasOwnFolder && !(await removeIfEmpty(agent.path)))
    notes.push(`Its other files stay in ${dirname(agent.folder)}.`);
  if (existsSync(workspace)) notes.push(`Its workspace stays in ${workspace}.`);
  core.events.emit({ type: "home.changed" });
  return {
    agentId,
    sessionCount: entries.filter(({ session }) => session).length,
    fileCount: entries.flatMap((entry) => entry.files).length,
    bytes: sumBytes(entries),
    notes,
  };
}

async function unlistAgent(
  core: Pick<Core, "now" | "config" | "events" | "ownership">,
  agentId: string,
): Promise<string[]> {
  const isIt = (listed: unknown): boolean => String(asRecord(listed).id).toLowerCase() === agentId;
  const { base, overlay } = core.config.layers();
  const notes: string[] = [];
  if (listAgentsIn(overlay).some(isIt)) {
    const copy = await editOverlay(core, (raw) => {
      const { entries, list } = asRecord(raw.agents);
      const id = Object.keys(asRecord(entries)).find((key) => key.toLowerCase() === agentId);
      if (id) return withValue(raw, ["agents", "entries", id], undefined);
      return list
        ? withValue(
            raw,
            ["agents", "list"],
            asArray(list).filter((listed) => !isIt(listed)),
          )
        : raw;
    });
    notes.push(`It was taken out of tidemark.json. The earlier settings are in ${copy}.`);
  }
  if (listAgentsIn(base).some(isIt))
    notes.push(`${core.config.basePath} still lists it. Tidemark never writes that file.`);
  return notes;
}

/** Removes an agent's folder if an empty store is all that it holds. */
async function removeIfEmpty(storePath: string): Promise<boolean> {
  const folder = dirname(storePath);
  const names = (await readdir(folder).catch(ignoreMissing)) ?? [];
  if (names.length === 1 && JSON.stringify(readJsonFile(storePath)) === "{}") await rm(storePath);
  try {
    for (const path of [folder, dirname(folder)]) await rmdir(path).catch(ignoreMissing);
  } catch (error) {
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  }
  return !existsSync(dirname(folder));
}
