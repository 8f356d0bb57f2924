import { GatewayError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { isInside } from "../../files/paths.ts";
import type { Session } from "../../sessions/sources.ts";
import type { FileSessions } from "../../sources/openclaw/file-sessions.ts";
import { type Inventory, takeInventory } from "./inventory.ts";
import type { Trash, TrashEntry } from "./trash.ts";

export type MaintenanceCore = Pick<
  Core,
  | "home"
  | "env"
  | "now"
  | "resident"
  | "config"
  | "log"
  | "events"
  | "activities"
  | "sessions"
  | "listing"
  | "ownership"
  | "files"
  | "writer"
  | "queues"
>;

export interface MaintenanceParts {
  core: MaintenanceCore;
  trash: Trash;
}

/** One store, as it was when a decision about it was made. */
export interface StoreSnapshot {
  agent: FileSessions;
  inventory: Inventory;
  /** By the store's spelling of their keys. */
  sessions: ReadonlyMap<string, Session>;
}

/** The agents whose sessions are files. Those in OpenClaw's database are never maintained, nor are the files beside it. */
export async function fileAgents({ sessions, files }: Pick<Core, "sessions" | "files">): Promise<FileSessions[]> {
  const ids = new Set(
    (await sessions.agents()).flatMap(({ capabilities, agentId }) => (capabilities.writable ? [agentId] : [])),
  );
  return (await files.agents()).filter(({ agentId }) => ids.has(agentId));
}

/** Refuses, with the reason, an agent whose store is not ours to write. */
export async function writableAgent(
  core: Pick<Core, "sessions" | "files" | "writer">,
  agentId: string,
): Promise<FileSessions> {
  await core.writer.openStore(agentId);
  return (await fileAgents(core)).find((agent) => agent.agentId === agentId) ?? core.files.agent(agentId);
}

export async function requireAgent({ sessions }: Pick<Core, "sessions">, wanted: string): Promise<string> {
  const ids = (await sessions.agents()).map(({ agentId }) => agentId);
  const agentId = wanted.trim().toLowerCase();
  if (ids.includes(agentId)) return agentId;
  throw new GatewayError("not-found", `There is no agent ${wanted}. This data folder has: ${ids.join(", ")}.`);
}

export async function surveyStore(core: Pick<Core, "sessions" | "files">, agent: FileSessions): Promise<StoreSnapshot> {
  const inventory = await takeInventory(agent, await core.files.agents());
  const sessions = await core.sessions.sessionsOf(agent);
  return { agent, inventory, sessions: new Map(sessions.map((session) => [session.storeKey, session])) };
}

/** A store inside the home goes by its agent alone, so that the Trash of a moved home still finds it. */
export function findExternalPath({ home }: Pick<Core, "home">, { path }: FileSessions): string | undefined {
  return isInside(home, path) ? undefined : path;
}

export function isFrom(core: Pick<Core, "home">, agent: FileSessions, entry: TrashEntry): boolean {
  return entry.agentId === agent.agentId && entry.storePath === findExternalPath(core, agent);
}

export async function readTitle({ listing }: Pick<Core, "listing">, session: Session): Promise<string> {
  return (await listing.summaryOf(session)).title;
}
