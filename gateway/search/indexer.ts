import { messageOf } from "../contract/errors.ts";
import type { Core } from "../core.ts";
import { ignoreMissing } from "../files/errors.ts";
import type { ReportProgress } from "../home/activities.ts";
import type { Session } from "../sessions/sources.ts";
import { indexSource, isIntact } from "./index-source.ts";
import { strideOf } from "./lines.ts";
import { survey, type Wanted } from "./survey.ts";
import { IndexFailure, IndexLost, type SearchThread } from "./thread.ts";
import type { IndexedSource } from "./word-index.ts";

const PHASE = "Indexing for search";
const REPORT_MS = 250;
/** Only a look at every transcript finds a change that raised no event. While typing, one this recent will do. */
const SURVEY_MS = 15_000;

/** Keeps the index in step with the home. It works only when a search asks it to. */
export class Indexer {
  /** By session key. */
  readonly problems = new Map<string, string>();
  readonly #core: Core;
  readonly #thread: SearchThread;
  readonly #changed = new Set<string>();
  #surveyDue = 0;
  #birth: string | undefined;
  #running: Promise<void> | undefined;
  #behind = true;

  constructor(core: Core, thread: SearchThread) {
    this.#core = core;
    this.#thread = thread;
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
    if (!keys) this.#surveyDue = 0;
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
    this.noteChange();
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
    const birth = await this.#thread.call("birth");
    const everything = birth !== this.#birth || performance.now() >= this.#surveyDue;
    // Reading the rows is what announces an outside edit.
    for (const agent of await this.#core.sessions.agents()) await agent.rows();
    const keys = everything ? undefined : [...this.#changed];
    if (keys?.length === 0) return;
    this.#changed.clear();
    this.#behind ||= birth !== this.#birth;
    this.#birth = birth;
    if (everything) this.#surveyDue = performance.now() + SURVEY_MS;
    for (const key of keys ?? this.problems.keys()) this.problems.delete(key);
    const known = await this.#thread.call("sources", keys);
    const wanted = await survey(await this.#sessions(keys), known, {
      signal: this.#core.closing,
      problems: this.problems,
    });
    await this.#reconcile(known, wanted);
    if ((await this.#thread.call("birth")) !== birth) throw new IndexLost();
  }

  async #sessions(keys: string[] | undefined): Promise<Session[]> {
    const { sessions } = this.#core;
    const all = keys
      ? await Promise.all(keys.map((key) => sessions.find(key)))
      : (await Promise.all((await sessions.agents()).map((agent) => sessions.sessionsOf(agent)))).flat();
    return all.flatMap((session) => (session && session.agent.storage !== "remote" ? [session] : []));
  }

  async #reconcile(known: IndexedSource[], wanted: Map<string, Wanted>): Promise<void> {
    const kept = new Map(known.map((source) => [source.location, source]));
    const gone = known.filter(({ location }) => !wanted.has(location));
    const stale = [...wanted.values()].filter(({ source, stamp, key }) => {
      const indexed = kept.get(source.location);
      return indexed?.stamp !== stamp || indexed.key !== key;
    });
    if (gone.length + stale.length === 0) return;
    this.#behind = true;
    await this.#core.activities.track({ kind: "indexing", phase: PHASE }, async (report) => {
      const arrivals = new Map(stale.filter(({ source }) => !kept.has(source.location)).map((one) => [one.stamp, one]));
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

  async #index(stale: Wanted[], report: ReportProgress): Promise<void> {
    // Files count bytes and databases rows; a stride of either is about as much work.
    const workOf = ({ source }: Wanted, position: number): number => Math.ceil((1000 * position) / strideOf(source));
    const total = stale.reduce((sum, one) => sum + workOf(one, one.end), 0);
    let [done, reportedAt] = [0, 0];
    for (const one of stale) {
      const onProgress = (position: number): void => {
        this.#core.closing.throwIfAborted();
        if (performance.now() - reportedAt < REPORT_MS) return;
        reportedAt = performance.now();
        report({ phase: PHASE, done: done + workOf(one, position), total });
      };
      await indexSource(this.#thread, one, onProgress).catch((error) => {
        if (error instanceof IndexFailure || this.#core.closing.aborted) throw error;
        this.problems.set(one.key, `${one.key}: ${messageOf(error)}`);
      });
      done += workOf(one, one.end);
    }
  }
}
