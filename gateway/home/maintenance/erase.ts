import { rm } from "node:fs/promises";
import { join } from "node:path";
import { recordedIds } from "../../sessions/own-history.ts";
import type { FileSessions } from "../../sources/openclaw/file-sessions.ts";
import type { SessionRow } from "../store/row.ts";
import { classifyFile } from "./inventory.ts";
import { fileAgents, isFrom, type MaintenanceParts, surveyStore } from "./stores.ts";
import { namesIn, type TrashEntry } from "./trash.ts";

/** A session, in its store or in the Trash, and the files on its timeline. */
interface Holder {
  storeKey: string;
  row: SessionRow;
  names: readonly string[];
}

/**
 * Erases entries of the Trash, and their sessions' transcripts wherever those stayed as the past of a fork. The fork
 * keeps the messages that it copied. The entries go last, so an erasure that is cut short can be asked for again.
 */
export async function eraseForGood(parts: MaintenanceParts, doomed: readonly TrashEntry[]): Promise<void> {
  const { core, trash } = parts;
  const sessions = doomed.filter(({ session }) => session);
  for (const agent of sessions.length > 0 ? await fileAgents(core) : []) {
    const entries = sessions.filter((entry) => isFrom(core, agent, entry));
    if (entries.length > 0) await eraseFromForks(parts, agent, entries);
  }
  await trash.erase(doomed);
}

async function eraseFromForks(
  { core, trash }: MaintenanceParts,
  agent: FileSessions,
  doomed: TrashEntry[],
): Promise<void> {
  const ids = new Set(doomed.map(({ id }) => id));
  const staying = (await trash.entries()).filter((entry) => isFrom(core, agent, entry) && !ids.has(entry.id));
  const { inventory, sessions } = await surveyStore(core, agent);
  const live = Array.from(inventory.rows, ([storeKey, row]) => ({
    storeKey,
    row,
    names: inventory.holdings.get(storeKey)?.names ?? [],
  }));
  const ours = weighClaims(doomed.flatMap(toHolder));
  const theirs = weighClaims([...live, ...staying.flatMap(toHolder)]);
  // By session id, since a reset gives a transcript another name.
  const isErased = (name: string): boolean => {
    const { sessionId } = classifyFile(name);
    return sessionId !== undefined && (ours.get(sessionId) ?? 0) > (theirs.get(sessionId) ?? 0);
  };
  const forks = new Set<string>();
  for (const [name, owners] of inventory.owners) {
    // An owner with no row here is another store that shares the folder.
    if (!isErased(name) || !owners.every((key) => inventory.rows.has(key))) continue;
    if (owners.some((key) => inventory.holdings.get(key)?.current === name)) continue;
    await rm(join(agent.folder, name), { force: true });
    for (const owner of owners) forks.add(sessions.get(owner)?.key ?? owner);
  }
  await trash.dropFiles(
    staying.filter(({ session }) => session),
    isErased,
  );
  for (const key of forks) core.events.emit({ type: "transcript.changed", key });
}

function toHolder(entry: TrashEntry): Holder[] {
  return entry.session ? [{ ...entry.session, names: namesIn(entry) }] : [];
}

/** The best claim to each session id: 2 if a row records it, 1 if it is the past of a session that is no fork. */
function weighClaims(holders: Holder[]): Map<string | undefined, number> {
  const claims = new Map<string | undefined, number>();
  for (const { row, names } of holders) {
    if (row.parentSessionKey !== undefined || row.forkedFromParent === true) continue;
    for (const name of names) claims.set(classifyFile(name).sessionId, 1);
  }
  for (const holder of holders) for (const id of recordedIds(holder)) claims.set(id, 2);
  return claims;
}
