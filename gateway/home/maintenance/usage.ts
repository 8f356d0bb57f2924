import { STORAGE_KINDS } from "../../contract/constants.ts";
import type { DiskUse, StorageKind, StorageUsage } from "../../contract/maintenance.ts";
import { statIfPresent } from "../../files/stamp.ts";
import type { Session } from "../../sessions/sources.ts";
import type { StoredFile } from "./inventory.ts";
import { listTrash } from "./restore.ts";
import { fileAgents, type MaintenanceParts, readTitle, surveyStore } from "./stores.ts";

export async function measureUsage(parts: MaintenanceParts, limit: number): Promise<StorageUsage> {
  const { core } = parts;
  const total = nothing();
  const agents = new Map<string, StorageUsage["agents"][number]>();
  const sessions = new Map<Session, DiskUse>();

  function count(agentId: string, kind: StorageKind, bytes: number, session?: Session): void {
    if (session && !sessions.has(session)) sessions.set(session, nothing());
    for (const use of [total, agents.get(agentId), session && sessions.get(session)]) {
      if (!use) continue;
      use.bytes += bytes;
      use.kinds[kind] += bytes;
    }
  }

  for (const agent of await core.sessions.agents()) {
    agents.set(agent.agentId, { id: agent.agentId, sessionCount: (await agent.rows()).size, ...nothing() });
    const { local, ownFiles } = agent.capabilities;
    for (const path of local && !ownFiles ? [agent.path, `${agent.path}-wal`] : []) {
      count(agent.agentId, "database", statIfPresent(path)?.size ?? 0);
    }
  }
  const countedFolders = new Set<string>();
  for (const agent of await fileAgents(core)) {
    const { inventory, sessions: byKey } = await surveyStore(core, agent);
    for (const file of inventory.files.values()) {
      const keys = inventory.owners.get(file.name) ?? [];
      const writer = keys.find((key) => inventory.holdings.get(key)?.current === file.name);
      const session = byKey.get(writer ?? keys[0] ?? "");
      // Where stores share a folder, each counts its own sessions' files, and the first those of nobody.
      if (!session && (keys.length > 0 || countedFolders.has(agent.folder))) continue;
      count(agent.agentId, writer ? "current" : classifyStorage(file, session !== undefined), file.bytes, session);
    }
    countedFolders.add(agent.folder);
  }
  for (const { agentId, bytes } of await listTrash(parts)) count(agentId, "trash", bytes);

  const largest = [...sessions].sort(([, a], [, b]) => b.bytes - a.bytes).slice(0, limit);
  const named = largest.map(async ([session, use]) => ({
    key: session.key,
    title: await readTitle(core, session),
    ...use,
  }));
  return { ...total, agents: [...agents.values()], sessions: await Promise.all(named) };
}

function classifyStorage({ kind }: StoredFile, owned: boolean): StorageKind {
  if (kind === "trajectory" || kind === "other") return kind;
  return owned ? "earlier" : "unreferenced";
}

function nothing(): DiskUse {
  return { bytes: 0, kinds: Object.fromEntries(STORAGE_KINDS.map((kind) => [kind, 0])) as DiskUse["kinds"] };
}
