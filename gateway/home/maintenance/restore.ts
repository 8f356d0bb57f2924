import { readdir, utimes } from "node:fs/promises";
import { join } from "node:path";
import { GatewayError } from "../../contract/errors.ts";
import type { Restored } from "../../contract/maintenance.ts";
import type { Core } from "../../core.ts";
import { linkFiles } from "../../files/durable.ts";
import { ignoreMissing } from "../../files/errors.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { parseKey } from "../../sessions/keys.ts";
import { HOUR } from "../../shared/units.ts";
import { archivedName } from "../store/file-names.ts";
import { type SessionRow, sessionIdsOf } from "../store/row.ts";
import type { StoreDraft } from "../store/session-store.ts";
import { fileAgents, isFrom, type MaintenanceParts, writableAgent } from "./stores.ts";
import type { TrashEntry } from "./trash.ts";

/** The Trash's entries, apart from the `copies` of sessions that a crash left both there and in their store. */
export async function sortTrash({
  core,
  trash,
}: MaintenanceParts): Promise<{ listed: TrashEntry[]; copies: TrashEntry[] }> {
  const entries = await trash.entries();
  const copies = new Set<TrashEntry>();
  for (const agent of entries.length > 0 ? await fileAgents(core) : []) {
    const rows = await agent.rows();
    for (const entry of entries) {
      const { session } = entry;
      const row = session && isFrom(core, agent, entry) ? rows.get(session.storeKey) : undefined;
      if (!session || !row || !sessionIdsOf(row).includes(session.row.sessionId)) continue;
      // A row that was put back by hand still has its transcript in the Trash.
      const isWhole =
        entry.files.length === 0 || statIfPresent(agent.currentTranscript(session.storeKey, row).location);
      if (isWhole) copies.add(entry);
    }
  }
  return { listed: entries.filter((entry) => !copies.has(entry)), copies: [...copies] };
}

export async function listTrash(parts: MaintenanceParts): Promise<TrashEntry[]> {
  return (await sortTrash(parts)).listed;
}

export async function findInTrash(parts: MaintenanceParts, wanted: string): Promise<TrashEntry> {
  const entries = await listTrash(parts);
  const fullKey = (key: string): string => {
    const { agentId = parts.core.sessions.defaultAgentId(), rest } = parseKey(key.trim());
    return `${agentId}:${rest}`.toLowerCase();
  };
  const entry =
    entries.find(({ id, session, title }) => id === wanted || (session?.key ?? title) === wanted) ??
    entries.find(({ session }) => session && fullKey(session.key) === fullKey(wanted));
  if (!entry)
    throw new GatewayError("not-found", `The Trash does not hold ${wanted}.`, {
      remedies: [{ kind: "list", of: "trash" }],
    });
  return entry;
}

/** Files first, then the row, and only then does the Trash let go. Nothing that has taken their place is overwritten. */
export async function restoreEntry(parts: MaintenanceParts, entry: TrashEntry): Promise<Restored> {
  const { core, trash } = parts;
  const agent = await writableAgent(core, entry.agentId);
  if (!isFrom(core, agent, entry)) {
    const origin = entry.storePath ?? "a session index inside the data folder";
    throw new GatewayError(
      "conflict",
      `This came from ${origin}, not ${agent.path}. Name its session index with --store.`,
    );
  }
  await core.ownership.claim();
  // Read first, or a missing store would be "recovered" from the very files that come back.
  await agent.rows();
  const names = await namesToRestore(parts, entry, agent.folder);
  await linkFiles(trash.filesOf(entry), agent.folder, names);
  const { session, title } = entry;
  const key = session && (await agent.store.updateSessionStore((draft) => restoreRow(core, draft, entry, session)));
  // Or the next cleanup would take the file again for its age.
  const now = new Date(core.now());
  if (!session) for (const name of names.values()) await utimes(join(agent.folder, name), now, now);
  await trash.erase([entry]);
  if (key) core.events.emit({ type: "transcript.changed", key });
  return { title, key };
}

/** Each held file that is not in the folder already, and the name that it gets there. */
async function namesToRestore(
  { core, trash }: MaintenanceParts,
  entry: TrashEntry,
  folder: string,
): Promise<Map<string, string>> {
  const present = (await readdir(folder).catch(ignoreMissing)) ?? [];
  const names = new Map<string, string>();
  for (const name of trash.heldFor(entry)) {
    const held = statIfPresent(join(trash.filesOf(entry), name));
    // A reset renames a file by adding to its name.
    const namesakes = present.filter((other) => other === name || other.startsWith(`${name}.reset.`));
    const isSame = (other: string): boolean => {
      const stats = statIfPresent(join(folder, other));
      return stats?.ino === held?.ino && stats?.dev === held?.dev;
    };
    if (namesakes.some(isSame) || (namesakes.length > 0 && entry.shared.includes(name))) continue;
    names.set(name, present.includes(name) ? archivedName(name, "bak", core.now()) : name);
  }
  return names;
}

function restoreRow(
  { now }: Pick<Core, "now">,
  draft: StoreDraft,
  { rule, deletedAt, agentId, title }: TrashEntry,
  { key, storeKey, row }: NonNullable<TrashEntry["session"]>,
): string {
  const current = draft.get(storeKey);
  if (current && sessionIdsOf(current).includes(row.sessionId)) return key;
  const freeKey = current ? `agent:${agentId}:restored:${row.sessionId.toLowerCase()}` : storeKey;
  if (draft.get(freeKey)) return freeKey;
  const labels = new Set(Array.from(draft.entries(), ([, other]) => other.label));
  let label = current ? `${title} (restored)` : row.label;
  while (label !== undefined && labels.has(label)) label = `${label} (restored)`;
  const isUndo = rule === "deleted" && now() - deletedAt < HOUR;
  // `restoredAt` counts as use, or the next cleanup would take the session again.
  const restored: SessionRow = { ...row, ...(label && { label }), ...(!isUndo && { restoredAt: now() }) };
  draft.set(freeKey, restored);
  return current ? freeKey : key;
}
