import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { LRUCache } from "lru-cache";
import { messageOf } from "../../contract/errors.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { ignoreMissing } from "../../files/errors.ts";
import { parseTranscriptName } from "../../home/store/file-names.ts";
import type { ReportProgress } from "../../host/activities.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import type { Session } from "../../sessions/sources.ts";
import { sumOf } from "../../shared/units.ts";
import { FolderWatch } from "./folder-watch.ts";
import { indexSource, isIntact } from "./index-source.ts";
import { chooseBatchSize } from "./lines.ts";
import { IndexFailure, IndexLost, paginate, type SearchThread } from "./thread.ts";
import { listTranscriptsToIndex, type TranscriptToIndex } from "./transcripts-to-index.ts";
import type { IndexedSource } from "./word-index.ts";

const PHASE = "Indexing for search";
const REPORT_MS = 250;
const MANY_SESSIONS = 1000;
/** Where folders cannot be watched, only a look at every transcript finds a change. While typing, one this recent will do. */
const FULL_SCAN_MS = 15_000;

type SearchIndexerCore = Pick<ReadOnlyCore, "closing" | "events" | "activities" | "sessions">;

/** Decides when every transcript must be looked at, and not only those that are known to have changed. */
class FullScanSchedule {
  #state: "done" | "put-off" | "required" = "required";
  #dueAt = 0;

  get isRequired(): boolean {
    return this.#state === "required";
  }

  require(): void {
    this.#state = "required";
  }

  /** The last scan no longer counts as recent. */
  expire(): void {
    this.#dueAt = 0;
  }

  /** Unwatched folders are scanned at intervals. A scan that was put off stays due once they are watched. */
  review(isWatched: boolean): void {
    if (isWatched ? this.#state === "put-off" : performance.now() >= this.#dueAt) this.require();
    else if (!isWatched && this.#state === "done") this.#state = "put-off";
  }

  start(): void {
    this.#state = "done";
    this.#dueAt = performance.now() + FULL_SCAN_MS;
  }
}

/** Keeps the index in step with the home. It works only when a search asks it to. */
export class SearchIndexer {
  /** By session key. */
  readonly problems = new Map<string, string>();
  readonly #core: SearchIndexerCore;
  readonly #thread: SearchThread;
  readonly #changed = new Set<string>();
  readonly #watch: FolderWatch;
  /** The sessions with a transcript that the watch misses. */
  readonly #unwatched = new Set<string>();
  /** Of long transcripts, the stamp and the revision at which each was indexed. */
  readonly #revisions = new LRUCache<string, { stamp: string; revision: string | undefined }>({ max: 100 });
  readonly #fullScan = new FullScanSchedule();
  #indexId: string | undefined;
  #outline: string | undefined;
  #running: Promise<void> | undefined;
  #behind = true;

  constructor(core: SearchIndexerCore, thread: SearchThread) {
    this.#core = core;
    this.#thread = thread;
    this.#watch = new FolderWatch(core.closing);
    core.events.subscribe((event) => {
      if (event.type === "transcript.changed") this.noteChange([event.key]);
      if (event.type === "sessions.changed") this.noteChange(event.keys);
    });
  }

  /** Whether the index is known to lack something. */
  get behind(): boolean {
    return this.#behind;
  }

  /** With no keys, anything may have changed. */
  noteChange(keys?: string[]): void {
    if (!keys) this.#fullScan.require();
    for (const key of keys ?? []) this.#changed.add(key);
  }

  /** Joins the work under way, if there is any. */
  catchUp(): Promise<void> {
    this.#running ??= this.#run().finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  /** Takes in everything written before this call. */
  async catchUpFully(): Promise<void> {
    await this.#running;
    this.#fullScan.expire();
    for (const agent of await this.#core.sessions.allAgents()) {
      if (!agent.refresh) continue;
      await agent.refresh();
      this.noteChange();
    }
    await this.catchUp();
  }

  async #run(): Promise<void> {
    try {
      await this.#sync().catch((error) => (error instanceof IndexLost ? this.#sync() : Promise.reject(error)));
    } catch (error) {
      this.noteChange();
      throw error;
    }
    if (!this.#behind) return;
    this.#behind = false;
    this.#core.events.emit({ type: "search.changed" });
  }

  async #sync(): Promise<void> {
    const indexId = await this.#thread.call("indexId");
    const agents = (await this.#core.sessions.agents()).filter(({ capabilities }) => capabilities.local);
    const programs = this.#core.sessions.programs.filter(({ enabled }) => enabled);
    // Reading the rows is what announces an outside edit.
    for (const agent of agents) await agent.rows();
    const inFiles = agents.every(({ capabilities }) => capabilities.ownFiles);
    const touched = inFiles ? await this.#watch.take(agents.map(({ path }) => dirname(path))) : undefined;
    const outline = JSON.stringify([
      this.#core.sessions.defaultAgentId(),
      [...agents, ...programs].map(({ path }) => path),
    ]);
    this.#behind ||= indexId !== this.#indexId;
    if (indexId !== this.#indexId || outline !== this.#outline || this.#changed.size > MANY_SESSIONS)
      this.#fullScan.require();
    this.#fullScan.review(touched !== undefined);
    [this.#indexId, this.#outline] = [indexId, outline];
    if (!this.#fullScan.isRequired) await this.#syncChanged(touched);
    if (this.#fullScan.isRequired) await this.#syncEverything();
    if ((await this.#thread.call("indexId")) !== indexId) throw new IndexLost();
  }

  async #syncChanged(touched: string[] | undefined): Promise<void> {
    const paths = (touched ?? []).filter((path) => path.endsWith(".jsonl") || parseTranscriptName(basename(path)));
    const owners = (await this.#thread.call("sourcesBy", "location", paths)).map(({ key }) => key);
    const keys = [...new Set([...this.#changed, ...owners, ...this.#unwatched, ...this.problems.keys()])];
    if (keys.length + paths.length === 0) return;
    this.#changed.clear();
    for (const key of keys) this.problems.delete(key);
    const known = await this.#thread.call("sourcesBy", "key", keys);
    await this.#syncSessions(keys, known);
    // A transcript that none of these sessions has, or has any longer, may be any other's.
    const seen = [...paths, ...known.map(({ location }) => location)];
    const indexed = new Set((await this.#thread.call("sourcesBy", "location", seen)).map(({ location }) => location));
    if (seen.some((path) => !indexed.has(path) && existsSync(path))) this.#fullScan.require();
  }

  async #syncEverything(): Promise<void> {
    this.#fullScan.start();
    for (const record of [this.#changed, this.#unwatched, this.problems]) record.clear();
    const known: IndexedSource[] = [];
    for await (const page of paginate((id) => this.#thread.call("sourcesAfter", id))) known.push(...page);
    await this.#syncSessions(undefined, known);
  }

  async #syncSessions(keys: string[] | undefined, known: IndexedSource[]): Promise<void> {
    const slicer = new TimeSlicer(this.#core.closing);
    const onLocation = (key: string, location: string): void => {
      if (this.#watch.misses(location)) this.#unwatched.add(key);
    };
    const wanted = await listTranscriptsToIndex(await this.#sessions(keys), known, {
      slicer,
      problems: this.problems,
      onLocation,
    });
    await this.#reconcile(known, wanted, slicer);
  }

  async #sessions(keys: string[] | undefined): Promise<Session[]> {
    const { sessions } = this.#core;
    const all = keys
      ? await Promise.all(keys.map((key) => sessions.find(key)))
      : (await Promise.all((await sessions.allAgents()).map((agent) => sessions.sessionsOf(agent)))).flat();
    return all.flatMap((session) => (session?.agent.capabilities.local ? [session] : []));
  }

  async #reconcile(known: IndexedSource[], wanted: Map<string, TranscriptToIndex>, slicer: TimeSlicer): Promise<void> {
    const kept = new Map<string, IndexedSource>();
    const gone: IndexedSource[] = [];
    const stale: TranscriptToIndex[] = [];
    await slicer.each(known, (indexed) =>
      wanted.has(indexed.location) ? kept.set(indexed.location, indexed) : gone.push(indexed),
    );
    await slicer.each(wanted.values(), (one) => {
      const indexed = kept.get(one.source.location);
      if (indexed?.stamp !== one.stamp || indexed.key !== one.key) stale.push(one);
    });
    if (gone.length + stale.length === 0) return;
    this.#behind = true;
    await this.#core.activities.track({ kind: "indexing", phase: PHASE }, async (report) => {
      const arrivals = new Map<string, TranscriptToIndex>();
      await slicer.each(stale, (one) => kept.has(one.source.location) || arrivals.set(one.stamp, one));
      for (const indexed of gone) {
        // A reset renames a transcript, which need not be read again.
        const renamed = arrivals.get(indexed.stamp ?? "");
        if (renamed && (await isIntact(this.#thread, renamed.source, indexed).catch(ignoreMissing))) {
          await this.#thread.call("move", indexed.id, renamed.source.location, renamed.key);
        } else await this.#thread.call("remove", indexed.id);
      }
      for (const { source, key } of stale) {
        const indexed = kept.get(source.location);
        if (indexed && indexed.key !== key) await this.#thread.call("move", indexed.id, source.location, key);
      }
      await this.#index(stale, report);
      while (await this.#thread.call("tidy")) this.#core.closing.throwIfAborted();
    });
  }

  async #index(stale: TranscriptToIndex[], report: ReportProgress): Promise<void> {
    // Files count bytes and databases rows; a stride of either is about as much work.
    const workOf = ({ source }: TranscriptToIndex, position: number): number =>
      Math.ceil((1000 * position) / chooseBatchSize(source));
    const total = sumOf(stale.map((one) => workOf(one, one.end)));
    let [done, reportedAt] = [0, 0];
    for (const one of stale) {
      const onProgress = (position: number): void => {
        this.#core.closing.throwIfAborted();
        if (performance.now() - reportedAt < REPORT_MS) return;
        reportedAt = performance.now();
        report({ phase: PHASE, done: done + workOf(one, position), total });
      };
      await this.#indexOne(one, onProgress).catch((error) => {
        if (error instanceof IndexFailure || this.#core.closing.aborted) throw error;
        this.problems.set(one.key, `${one.key}: ${messageOf(error)}`);
      });
      done += workOf(one, one.end);
    }
  }

  /** Proving an append means reading all that came before, which our own appends to a long transcript are spared. */
  async #indexOne(one: TranscriptToIndex, onProgress: (position: number) => void): Promise<void> {
    const { source, stamp, end } = one;
    if (end < chooseBatchSize(source)) return indexSource(this.#thread, one, undefined, onProgress);
    const before = this.#revisions.get(source.location);
    const revision = await this.#core.sessions.reader(source).revision();
    const isCurrent = (await source.state())?.stamp === stamp;
    await indexSource(this.#thread, one, before?.revision === revision ? before?.stamp : undefined, onProgress);
    if (isCurrent) this.#revisions.set(source.location, { stamp, revision });
  }
}
