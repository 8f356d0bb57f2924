import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../contract/errors.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import { LazyWorker } from "../../host/worker.ts";
import type { AgentSessions, Session } from "../../sessions/sources.ts";
import { sumOf } from "../../shared/units.ts";
import { FileSource } from "../../sources/reader/file-source.ts";
import { formatOf, readLines } from "../search/lines.ts";
import { listTranscriptsToIndex, type TranscriptToIndex } from "../search/transcripts-to-index.ts";
import type { Tally } from "./calls.ts";
import type { IndexFiles } from "./index-files.ts";
import type { TallyApi } from "./tally.worker.ts";

const MOST_THREADS = Math.min(4, availableParallelism());
const IDLE_MS = 30_000;
/** Starting a thread takes as long as reading this much. */
const BYTES_PER_THREAD = 2 ** 24;
/** So that a thread has its next transcript while the gateway's is busy. */
const JOBS_PER_THREAD = 4;
const REPORT_MS = 1000;
/** Before an agent's id, it is the key of the transcripts that none of its sessions has. */
export const UNLISTED = "\n";

/** Keeps the index in step with the transcripts. */
export class UsageIndexer {
  /** By session key. */
  problems = new Map<string, string>();
  reading: { done: number; total: number } | undefined;
  /** Rises with each change to the index. */
  revision = 0;
  readonly #core: Pick<ReadOnlyCore, "closing" | "events">;
  readonly #files: IndexFiles;
  readonly #threads = Array.from(
    { length: MOST_THREADS },
    () => new LazyWorker<TallyApi>(() => new Worker(new URL("./tally.worker.ts", import.meta.url)), IDLE_MS),
  );

  constructor(core: Pick<ReadOnlyCore, "closing" | "events">, files: IndexFiles) {
    this.#core = core;
    this.#files = files;
    core.closing.addEventListener("abort", () => {
      for (const thread of this.#threads) void thread.close(new Error("Reading was stopped."));
    });
  }

  /**
   * Reads what has changed of these sessions, and of all else that these agents keep. Any other transcript whose key
   * `isCovered` has gone, and is forgotten.
   */
  async sync(sessions: Session[], isCovered: (key: string) => boolean, agents: AgentSessions[] = []): Promise<void> {
    const files = this.#files;
    const before = this.revision;
    const problems = new Map([...this.problems].filter(([key]) => !isCovered(key)));
    const known = [...files.transcripts.values()].filter(({ key }) => isCovered(key));
    const slicer = new TimeSlicer(this.#core.closing);
    const wanted = await listTranscriptsToIndex(sessions, known, {
      slicer,
      problems,
      ownPartsOnly: true,
      onLocation() {},
    });
    for (const agent of agents) {
      for (const source of (await agent.listAllTranscripts?.()) ?? []) {
        const state = wanted.has(source.location) ? undefined : await source.state().catch(() => undefined);
        if (state) wanted.set(source.location, { ...state, key: `${UNLISTED}${agent.agentId}`, source, claim: 0 });
        await slicer.yieldIfDue();
      }
    }
    for (const { location } of known) {
      if (wanted.has(location)) continue;
      files.delete(location);
      this.revision++;
    }
    const hasShrunk = this.revision !== before;
    const stale = [...wanted.values()].filter(({ source, key, stamp, claim }) => {
      const indexed = files.transcripts.get(source.location);
      // A fork reaches its parent's transcripts, which stay the parent's.
      if (indexed && !isCovered(indexed.key) && claim === 0) return false;
      return indexed?.stamp !== stamp || indexed.key !== key;
    });
    try {
      await this.#readAll(stale.reverse(), problems);
    } finally {
      this.reading = undefined;
    }
    this.problems = problems;
    // What was erased leaves the disk at once.
    if (hasShrunk) await files.save();
    if (this.revision !== before) this.#core.events.emit({ type: "usage.changed" });
  }

  async #readAll(stale: TranscriptToIndex[], problems: Map<string, string>): Promise<void> {
    const { closing, events } = this.#core;
    const threadCount = Math.min(MOST_THREADS, Math.ceil((sumOf(stale.map(({ end }) => end)) + 1) / BYTES_PER_THREAD));
    const queue = stale.values();
    let [done, reportAt] = [0, performance.now() + REPORT_MS];
    const drain = async (thread: LazyWorker<TallyApi>): Promise<void> => {
      for (const wanted of queue) {
        closing.throwIfAborted();
        await this.#read(wanted, thread).catch((error) => {
          problems.set(wanted.key, `${wanted.key}: ${messageOf(error)}`);
        });
        done++;
        if (performance.now() < reportAt) continue;
        reportAt = performance.now() + REPORT_MS;
        this.reading = { done, total: stale.length };
        events.emit({ type: "usage.changed" });
      }
    };
    await Promise.all(
      Array.from({ length: JOBS_PER_THREAD }, () => this.#threads.slice(0, threadCount).map(drain)).flat(),
    );
    closing.throwIfAborted();
  }

  async #read({ source, key, stamp, end }: TranscriptToIndex, thread: LazyWorker<TallyApi>): Promise<void> {
    const { location, transcriptId } = source;
    let tally: Tally | undefined;
    if (source instanceof FileSource) {
      const earlier = this.#files.transcripts.get(location)?.tally;
      tally = await thread.call("tally", { path: location, formatId: formatOf(source), end, earlier });
    } else {
      const firstLine = await source.firstLine();
      for await (const lines of readLines(source, 0, end)) {
        this.#core.closing.throwIfAborted();
        tally = await thread.call("tally", { firstLine, lines, earlier: tally });
      }
      tally ??= await thread.call("tally", { firstLine, lines: [] });
    }
    this.#files.set({ location, transcriptId, key, stamp, end, tally });
    this.revision++;
  }
}
