import { closeSync, lstatSync, openSync, readSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { ignoreMissing } from "../../files/errors.ts";
import { resolveRealPath } from "../../files/paths.ts";
import { stampFrom } from "../../files/stamp.ts";
import { parseRecord } from "../../shared/json.ts";
import type { FileSessions } from "../../sources/openclaw/file-sessions.ts";
import { FileSource } from "../../sources/reader/file-source.ts";
import { readHeader } from "../../sources/session-format/stored-entry.ts";
import { parseTranscriptName, type TranscriptName } from "../store/file-names.ts";
import { checkpointsOf, type SessionRow, sessionIdsOf } from "../store/row.ts";

const TRAJECTORY = /\.trajectory(?:\.jsonl|-path\.json)$/;
const TEMPORARY = /\.jsonl?\.(?:\d+\.|compact\.)?[\da-f-]{36}\.tmp$/;
/** Small synchronous reads are many times cheaper than queued ones. After this many, other work gets a turn. */
const READS_IN_A_TURN = 500;
const HEADER_BYTES = 2048;

export interface StoredFile {
  name: string;
  /** Nothing of kind "other" is ever removed. */
  kind: TranscriptName["kind"] | "trajectory" | "temporary" | "other";
  sessionId?: string;
  bytes: number;
  /** When it was archived, else last written. */
  time: number;
  stamp: string;
}

/** The files that one row needs. */
export interface SessionFiles {
  /** Absent if the transcript is missing. */
  current?: string;
  /** Every transcript on its timeline, and their trajectories. */
  names: string[];
  /** Those of them that a reset left behind, and from which nothing since has descended. */
  resetArchives: string[];
}

/** A sessions folder at one moment. */
export interface Inventory {
  rows: ReadonlyMap<string, SessionRow>;
  files: ReadonlyMap<string, StoredFile>;
  holdings: ReadonlyMap<string, SessionFiles>;
  /** The keys that need each file. */
  owners: ReadonlyMap<string, readonly string[]>;
}

/** `agents` are all of the home's, as several stores may share a folder. */
export async function takeInventory(agent: FileSessions, agents: readonly FileSessions[]): Promise<Inventory> {
  // Files first: a transcript is written before its row, so no row read afterwards is too old to know a listed file.
  const files = await listFiles(agent.folder);
  const rows = new Map(await agent.rows());
  const holdings = await findHoldings(agent, rows, files);
  const owners = new Map<string, string[]>();
  const own = (key: string, names: Iterable<string>): void => {
    for (const name of names) owners.get(name)?.push(key) ?? owners.set(name, [key]);
  };
  for (const [key, { names }] of holdings) own(key, names);
  for (const neighbour of agents.filter((other) => other !== agent && other.folder === agent.folder)) {
    const theirs = await findHoldings(neighbour, [...(await neighbour.rows())], files);
    // Nobody can tell which files a damaged store needs.
    own(neighbour.path, neighbour.problem() ? files.keys() : [...theirs.values()].flatMap(({ names }) => names));
  }
  await disownForeignFiles(
    agent.folder,
    [...files.values()].filter(({ name }) => !owners.has(name)),
  );
  return { rows, files, holdings, owners };
}

/** Asks the code that draws a session's timeline, so that the two cannot disagree. */
export async function findHoldings(
  agent: FileSessions,
  rows: Iterable<[string, SessionRow]>,
  files: Inventory["files"],
): Promise<Map<string, SessionFiles>> {
  const trajectories = new Map<string | undefined, string[]>();
  const transcriptCounts = new Map<string | undefined, number>();
  for (const { kind, sessionId, name } of files.values()) {
    if (kind === "trajectory") trajectories.get(sessionId)?.push(name) ?? trajectories.set(sessionId, [name]);
    else transcriptCounts.set(sessionId, (transcriptCounts.get(sessionId) ?? 0) + 1);
  }

  /** As most sessions do: one id, one file, and nothing that points at another. */
  function standsAlone(row: SessionRow, name: string): boolean {
    const hasOneFile = files.get(name)?.sessionId === row.sessionId && transcriptCounts.get(row.sessionId) === 1;
    const hasPast = sessionIdsOf(row).length > 1 || checkpointsOf(row).length > 0;
    return hasOneFile && !hasPast && surelyHasNoParent(join(agent.folder, name));
  }

  async function findSessionFiles(key: string, row: SessionRow): Promise<SessionFiles> {
    const { location } = agent.currentTranscript(key, row);
    const name = basename(location);
    const current = files.has(name) || lstatSync(location, { throwIfNoEntry: false }) ? name : undefined;
    const target = current && !files.has(name) ? basename(resolveRealPath(location)) : name;
    const reach = async (ids: string[]): Promise<string[]> => {
      const usageFamilySessionIds = [...ids, files.get(target)?.sessionId ?? row.sessionId];
      const others = await agent.otherTranscripts(key, { ...row, usageFamilySessionIds });
      return others.map(({ transcriptId }) => transcriptId);
    };
    const earlier = standsAlone(row, target) ? [] : await reach(sessionIdsOf(row));
    const transcripts = [target, ...earlier].filter((other) => files.has(other));
    const ids = new Set([...sessionIdsOf(row), ...transcripts.map((other) => files.get(other)?.sessionId)]);
    const archives = transcripts.filter((other) => files.get(other)?.kind === "reset");
    const lineage = new Set(archives.length > 0 ? await reach([]) : []);
    return {
      current,
      names: [...new Set([...transcripts, ...[...ids].flatMap((id) => trajectories.get(id) ?? [])])],
      resetArchives: archives.filter((other) => !lineage.has(other)),
    };
  }

  const holdings = new Map<string, SessionFiles>();
  for (const [key, row] of rows) {
    if (holdings.size % READS_IN_A_TURN === 0) await breathe();
    holdings.set(key, await findSessionFiles(key, row));
  }
  return holdings;
}

function surelyHasNoParent(path: string): boolean {
  const start = Buffer.allocUnsafe(HEADER_BYTES);
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const [line = ""] = start.toString("utf8", 0, readSync(file, start)).split("\n", 1);
    const header = readHeader(parseRecord(line));
    return header !== undefined && !header.parentSession;
  } catch (error) {
    return ignoreMissing(error) ?? false;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

async function listFiles(folder: string): Promise<Map<string, StoredFile>> {
  const files = new Map<string, StoredFile>();
  const names = (await readdir(folder).catch(ignoreMissing)) ?? [];
  for (const [index, name] of names.entries()) {
    if (index % READS_IN_A_TURN === 0) await breathe();
    const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    const { archivedAt, ...named } = classifyFile(name);
    files.set(name, { name, ...named, bytes: stats.size, time: archivedAt || stats.mtimeMs, stamp: stampFrom(stats) });
  }
  return files;
}

export function classifyFile(name: string): Pick<StoredFile, "kind" | "sessionId"> & { archivedAt?: number } {
  if (TEMPORARY.test(name)) return { kind: "temporary" };
  if (!TRAJECTORY.test(name)) return parseTranscriptName(name) ?? { kind: "other" };
  return { kind: "trajectory", sessionId: parseTranscriptName(name.replace(TRAJECTORY, ".jsonl"))?.sessionId };
}

/** A store may be set to lie among other programs' files. There, only a header shows a `.jsonl` to be a transcript. */
async function disownForeignFiles(folder: string, unowned: StoredFile[]): Promise<void> {
  if (basename(folder) === "sessions") return;
  for (const file of unowned.filter(({ kind }) => kind === "live")) {
    const line = await new FileSource(join(folder, file.name)).firstLine().catch(ignoreMissing);
    if (!readHeader(parseRecord(line ?? ""))) file.kind = "other";
  }
}
