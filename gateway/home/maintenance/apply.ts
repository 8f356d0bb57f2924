import { createReadStream, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Core } from "../../core.ts";
import { ignoreMissing } from "../../files/errors.ts";
import { MISSING, readFileStamp } from "../../files/stamp.ts";
import { parseKey } from "../../sessions/keys.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { type SessionRow, sessionIdsOf } from "../store/row.ts";
import { findHoldings } from "./inventory.ts";
import { type PlannedRemoval, sumBytes } from "./removals.ts";
import { restoreEntry, sortTrash } from "./restore.ts";
import { findExternalPath, type MaintenanceParts, readTitle, type StoreSnapshot } from "./stores.ts";
import type { TrashEntry } from "./trash.ts";

/** Each batch costs one write of the store and one of a manifest. */
const BATCH_SIZE = 1000;
const SMALL_FILE_BYTES = 2 ** 16;
const TYPED_BY_A_PERSON = '"origin":"person"';

export interface ApplyOptions {
  isRunning(storeKey: string): boolean;
  onProgress?(done: number): void;
}

/**
 * Moves planned removals to the Trash, and returns those that went. Whatever has changed since the survey stays.
 * The order makes a crash harmless: hold the files in the Trash, delete the rows, and only then unlink the files.
 */
export async function applyRemovals(
  parts: MaintenanceParts,
  survey: StoreSnapshot,
  removals: readonly PlannedRemoval[],
  { isRunning, onProgress }: ApplyOptions,
): Promise<Map<PlannedRemoval, TrashEntry>> {
  const { core, trash } = parts;
  const { agent, inventory } = survey;
  const applied = new Map<PlannedRemoval, TrashEntry>();
  const isUntouched = (name: string): boolean =>
    readFileStamp(join(agent.folder, name)) === inventory.files.get(name)?.stamp;

  function isAsPlanned({ storeKey, files }: PlannedRemoval, rows: { get(key: string): unknown }): boolean {
    const keys = storeKey === undefined ? (inventory.owners.get(files[0]?.name ?? "") ?? []) : [storeKey];
    const isIdle = (key: string): boolean =>
      !isRunning(key) && isDeepStrictEqual(rows.get(key), inventory.rows.get(key));
    const stillMissing = storeKey !== undefined && !inventory.holdings.get(storeKey)?.current;
    const row = stillMissing ? inventory.rows.get(storeKey) : undefined;
    if (row && readFileStamp(agent.currentTranscript(storeKey as string, row).location) !== MISSING) return false;
    return keys.every(isIdle) && files.every(({ name }) => isUntouched(name));
  }

  /** The files of rows that are new, changed, or were to go and have not. */
  async function neededNow(leaving: readonly PlannedRemoval[]): Promise<Set<string>> {
    const planned = new Set(removals.map(({ storeKey }) => storeKey));
    for (const { storeKey } of leaving) planned.delete(storeKey);
    const rows = [...(await agent.rows())];
    const changed = rows.filter(([key, row]) => !isDeepStrictEqual(row, inventory.rows.get(key)));
    const holdings = [
      ...(await findHoldings(agent, changed, inventory.files)).values(),
      ...rows.flatMap(([key]) => (planned.has(key) && inventory.holdings.get(key)) || []),
    ];
    return new Set(holdings.flatMap(({ names }) => names));
  }

  // Or a session would be in the Trash twice, and outlast being erased.
  for (const copy of removals.length > 0 ? (await sortTrash(parts)).copies : []) await restoreEntry(parts, copy);
  for (let start = 0; start < removals.length; start += BATCH_SIZE) {
    await core.ownership.claim();
    const rows = await agent.rows();
    const planned = removals.slice(start, start + BATCH_SIZE).filter((removal) => isAsPlanned(removal, rows));
    const wanted = await neededNow(planned);
    const batch = planned.filter(({ storeKey, files }) => storeKey !== undefined || !wanted.has(files[0]?.name ?? ""));
    if (batch.length === 0) continue;
    const drafts = [];
    for (const removal of batch) drafts.push(await draftTrashEntry(core, survey, removal));
    const entries = await trash.add(agent.folder, drafts);
    let gone: PlannedRemoval[];
    try {
      gone = await agent.store.updateSessionStore((draft) => {
        // A damaged store's rows are only a guess at which files are in use.
        const going = batch.filter((removal) => isAsPlanned(removal, draft) && (removal.storeKey || !agent.problem()));
        for (const { storeKey } of going) if (storeKey !== undefined) draft.delete(storeKey);
        return going;
      });
    } catch (error) {
      // The write may have failed after its rename, and then the Trash holds the only copy of a row.
      const left = await agent.rows();
      await trash.erase(entries.filter(({ session }) => !session || left.has(session.storeKey)));
      throw error;
    }
    const went = new Set(gone);
    for (const [index, removal] of batch.entries()) {
      if (went.has(removal)) applied.set(removal, entries[index] as TrashEntry);
    }
    await trash.erase(entries.filter((_, index) => !went.has(batch[index] as PlannedRemoval)));
    const needed = await neededNow(gone);
    core.ownership.check();
    try {
      for (const { name } of gone.flatMap(({ files }) => files)) {
        if (!needed.has(name) && isUntouched(name)) rmSync(join(agent.folder, name), { force: true });
      }
    } finally {
      trash.announce();
    }
    onProgress?.(Math.min(removals.length, start + BATCH_SIZE));
  }
  return applied;
}

async function draftTrashEntry(
  core: Pick<Core, "home" | "now" | "listing">,
  survey: StoreSnapshot,
  removal: PlannedRemoval,
): Promise<Omit<TrashEntry, "id">> {
  const { agent, inventory, sessions } = survey;
  const { storeKey, rule, reason } = removal;
  const files = removal.files.map(({ name }) => name);
  const session = storeKey === undefined ? undefined : sessions.get(storeKey);
  const row = storeKey === undefined ? undefined : inventory.rows.get(storeKey);
  const held = storeKey === undefined ? [] : (inventory.holdings.get(storeKey)?.names ?? []);
  return {
    agentId: agent.agentId,
    storePath: findExternalPath(core, agent),
    session: row && storeKey !== undefined ? { key: session?.key ?? storeKey, storeKey, row } : undefined,
    title: session ? await readTitle(core, session) : (storeKey ?? files.join(", ")),
    rule,
    reason,
    deletedAt: core.now(),
    automated: await holdsNoConversation(survey, removal),
    files,
    bytes: sumBytes(removal.files),
    shared: held.filter((name) => !files.includes(name)),
  };
}

/** What is automated expires from the Trash by default, so any doubt makes it a person's. */
async function holdsNoConversation(
  { agent, inventory }: StoreSnapshot,
  { storeKey, files }: PlannedRemoval,
): Promise<boolean> {
  const key = storeKey ?? inventory.owners.get(files[0]?.name ?? "")?.[0];
  if (key === undefined) return files.every(({ kind }) => kind === "temporary");
  const { kind } = parseKey(key);
  // People drive ACP sessions from their editors.
  if (!isAutomated(kind) || kind === "acp") return false;
  const ownIds = sessionIdsOf(inventory.rows.get(key) as SessionRow);
  // Erasing it would take the past of whatever was forked from it.
  const held = (storeKey !== undefined && inventory.holdings.get(storeKey)?.names) || [];
  const staying = held.filter((name) => !files.some((file) => file.name === name));
  if (staying.some((name) => ownIds.includes(inventory.files.get(name)?.sessionId ?? ""))) return false;
  for (const file of files.filter(({ kind }) => kind !== "trajectory")) {
    if (!ownIds.includes(file.sessionId ?? "")) return false;
    if (await contains(join(agent.folder, file.name), file.bytes, TYPED_BY_A_PERSON).catch(ignoreMissing)) return false;
  }
  return true;
}

async function contains(path: string, bytes: number, text: string): Promise<boolean> {
  if (bytes < SMALL_FILE_BYTES) return readFileSync(path).includes(text);
  let overlap = "";
  for await (const chunk of createReadStream(path, "latin1")) {
    const window = overlap + chunk;
    if (window.includes(text)) return true;
    overlap = window.slice(-text.length);
  }
  return false;
}
