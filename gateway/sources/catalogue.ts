import { readdirSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { messageOf } from "../contract/errors.ts";
import { replaceFile } from "../files/durable.ts";
import { readJsonFile } from "../files/json-file.ts";
import { readFileStamp, stampFrom, statIfPresent } from "../files/stamp.ts";
import { TimeSlicer } from "../host/time-slicer.ts";
import { asArray, asRecord } from "../shared/json.ts";
import { describeTranscript } from "./describe.ts";
import { openProgramFile } from "./open-file.ts";
import type { Description, Program, SessionFile } from "./program.ts";

/** Raise it with any change to what a description holds. */
const CACHE_VERSION = 2;
/** Between sweeps, only this many of the last changed folders and files are looked at. */
const RECENT_FOLDERS = 100;
const RECENT_FILES = 50;
const FIRST_BATCH = 50;
/** Each report has the window ask again for all that it shows. */
const REPORT_MS = 1000;
/** So that waiting for one file overlaps with reading another. Compressed ones are each held whole. */
const FILES_AT_ONCE = 3;

interface Found extends SessionFile {
  path: string;
  stamp: string;
  modifiedAt: number;
  /** Only our copy of it is left. */
  isCopy?: boolean;
}

export interface Catalogued extends Found {
  description: Description;
}

interface CatalogueParts {
  program: Program;
  listRoots(): string[];
  /** Where our copies lie. */
  copies: string;
  cacheFile: string;
  closing: AbortSignal;
  onChange(ids: string[]): void;
}

/** A program's transcripts and their descriptions, which are kept between runs so that only changed files are read. */
export class TranscriptCatalogue {
  reading: { done: number; total: number } | undefined;
  problem: string | undefined;
  readonly #parts: CatalogueParts;
  #byId: Map<string, Catalogued> | undefined;
  #recentFolders: [path: string, stamp: string][] = [];
  #recentFiles: Found[] = [];
  #sweeping: Promise<void> | undefined;
  #isSaved = true;

  constructor(parts: CatalogueParts) {
    this.#parts = parts;
  }

  /** As last seen, perhaps in an earlier run. */
  get sessions(): ReadonlyMap<string, Catalogued> {
    return this.#load();
  }

  /** Looks at every file. It joins a sweep that is under way. */
  sweep(): Promise<void> {
    this.#sweeping ??= this.#sweep().finally(() => {
      this.#sweeping = this.reading = undefined;
    });
    return this.#sweeping;
  }

  /** Looks only where a change is likely. */
  async glance(): Promise<void> {
    if (this.#sweeping) return;
    if (this.#recentFolders.some(([path, stamp]) => readFileStamp(path) !== stamp)) return this.sweep();
    await this.#describe(this.#recentFiles.flatMap((file) => restat(this.#load().get(file.id) ?? file) ?? []));
  }

  /** Brings one session up to date, without reading the others. */
  async update(id: string): Promise<void> {
    const file = (await this.#walk()).get(id);
    if (file) await this.#describe([file]);
    else if (this.#load().delete(id)) this.#announce([id]);
  }

  /** The transcripts that there are now, without reading any. */
  async listFiles(): Promise<Found[]> {
    return [...(await this.#walk()).values()];
  }

  async save(): Promise<void> {
    if (this.#isSaved) return;
    this.#isSaved = true;
    const text = JSON.stringify({ version: CACHE_VERSION, sessions: [...this.#load().values()] });
    // Without the cache, the next start is only slower.
    await replaceFile(this.#parts.cacheFile, text).catch(() => undefined);
  }

  #load(): Map<string, Catalogued> {
    if (this.#byId) return this.#byId;
    const { version, sessions } = readJsonFile(this.#parts.cacheFile) ?? {};
    const stored = asArray(version === CACHE_VERSION ? sessions : []).map(asRecord);
    const whole = stored.filter(
      ({ id, path, description }) => typeof id === "string" && typeof path === "string" && description,
    );
    this.#byId = new Map((whole as unknown as Catalogued[]).map((session) => [session.id, session]));
    return this.#byId;
  }

  async #sweep(): Promise<void> {
    const found = await this.#walk();
    const gone = [...this.#load().keys()].filter((id) => !found.has(id));
    for (const id of gone) this.#load().delete(id);
    this.#announce(gone);
    const newestFirst = [...found.values()].sort((a, b) => b.modifiedAt - a.modifiedAt);
    this.#recentFiles = newestFirst.slice(0, RECENT_FILES);
    await this.#describe(newestFirst);
  }

  async #walk(): Promise<Map<string, Found>> {
    const { program, listRoots, copies, closing } = this.#parts;
    const found = new Map<string, Found>();
    const folders: { path: string; stats: Stats }[] = [];
    const slicer = new TimeSlicer(closing);
    let problem: string | undefined;

    async function visit(folder: string, names: string[], isCopy: boolean): Promise<void> {
      try {
        const stats = statIfPresent(folder);
        if (!stats?.isDirectory()) return;
        folders.push({ path: folder, stats });
        for (const item of readdirSync(folder, { withFileTypes: true })) {
          const path = join(folder, item.name);
          const identity = item.isDirectory() ? undefined : program.identify(path);
          const file = identity && restat({ ...identity, path, isCopy: isCopy || undefined });
          const rival = file && found.get(file.id);
          if (file && (!rival || (!isCopy && basename(rival.path) < item.name))) found.set(file.id, file);
          const inner = [...names, item.name];
          if (!identity && !item.isFile() && program.mayHoldSessions(inner)) await visit(path, inner, isCopy);
          await slicer.yieldIfDue();
        }
      } catch (error) {
        closing.throwIfAborted();
        problem ??= `${folder} cannot be read: ${messageOf(error)}`;
      }
    }

    const roots = listRoots();
    for (const root of roots) await visit(root, [], false);
    await visit(copies, [], true);
    const recent = folders.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).slice(0, RECENT_FOLDERS);
    const stamps = new Map(folders.map(({ path, stats }) => [path, stampFrom(stats)]));
    this.#recentFolders = [...roots, ...recent.map(({ path }) => path)].map((path) => [
      path,
      stamps.get(path) ?? readFileStamp(path),
    ]);
    this.problem = problem;
    return found;
  }

  async #describe(files: Found[]): Promise<void> {
    const { program, closing } = this.#parts;
    const sessions = this.#load();
    const changed = files.filter(
      ({ id, path, stamp }) => sessions.get(id)?.stamp !== stamp || sessions.get(id)?.path !== path,
    );
    let [done, batch, reportAt] = [0, [] as string[], performance.now() + REPORT_MS];
    await pLimit(FILES_AT_ONCE).map(changed, async (file) => {
      closing.throwIfAborted();
      if (changed.length > FIRST_BATCH) this.reading = { done, total: changed.length };
      // One unreadable transcript must not fail the list; opening it says what is wrong.
      const read = await describeTranscript(program, openProgramFile(program, file.path)).catch(
        (): Description => ({ compactionCount: 0 }),
      );
      // A name that has since moved out of the tail still holds.
      const { name, title } = sessions.get(file.id)?.description ?? {};
      sessions.set(file.id, { ...file, description: { ...read, name: read.name ?? name, title: read.title ?? title } });
      batch.push(file.id);
      if (++done !== FIRST_BATCH && performance.now() < reportAt) return;
      this.#announce(batch);
      [batch, reportAt] = [[], performance.now() + REPORT_MS];
    });
    if (changed.length > FIRST_BATCH) this.reading = undefined;
    this.#announce(batch, changed.length > FIRST_BATCH);
  }

  #announce(ids: string[], evenIfNone = false): void {
    if (ids.length === 0 && !evenIfNone) return;
    this.#isSaved = false;
    this.#parts.onChange(ids);
  }
}

function restat({ id, archived, path, isCopy }: Omit<Found, "stamp" | "modifiedAt">): Found | undefined {
  const stats = statIfPresent(path);
  return stats?.isFile()
    ? { id, archived, path, isCopy, stamp: stampFrom(stats), modifiedAt: stats.mtimeMs }
    : undefined;
}
