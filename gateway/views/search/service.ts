import { setTimeout as sleep } from "node:timers/promises";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import type { FindResult, SearchResult } from "../../contract/search.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { listSessionTranscripts } from "../../sessions/timeline.ts";
import { findHits } from "./hits.ts";
import { SearchIndexer } from "./indexer.ts";
import { scanSession } from "./scan-session.ts";
import { isSummary } from "./searchable-text.ts";
import { IndexLost, type SearchThread } from "./thread.ts";

/** How long a keystroke's search waits for the index to take in the latest messages. */
const PATIENCE_MS = 30;
const MAX_MATCHES = 1000;
const MAX_PROBLEMS = 20;
const REMOTE = "Sessions that are read through OpenClaw's gateway are not indexed. Find works within each of them.";

export class SearchService {
  readonly #core: Pick<ReadOnlyCore, "closing" | "events" | "sessions" | "listing">;
  readonly #thread: SearchThread;
  readonly #indexer: SearchIndexer;
  readonly #finding = new Map<string, AbortController>();
  #failure: string | undefined;

  constructor(
    core: Pick<ReadOnlyCore, "closing" | "events" | "activities" | "sessions" | "listing">,
    thread: SearchThread,
  ) {
    this.#core = core;
    this.#thread = thread;
    this.#indexer = new SearchIndexer(core, thread);
  }

  async query(text: string, limit: number, wait: boolean, source?: string): Promise<SearchResult> {
    const attempt = async (): ReturnType<typeof findHits> => {
      await (wait ? this.#indexer.catchUpFully() : Promise.race([this.#catchUpUnwatched(), sleep(PATIENCE_MS)]));
      return findHits(this.#core, this.#thread, text, limit + 1, source);
    };
    const hits = await attempt().catch((error) => (error instanceof IndexLost ? attempt() : Promise.reject(error)));
    const remote = (await this.#core.sessions.agents()).some(({ capabilities }) => !capabilities.local);
    const problems = [!wait && this.#failure, remote && REMOTE, ...this.#indexer.problems.values()];
    return {
      hits: hits
        .slice(0, limit)
        .sort((a, b) => Number(isSummary(a)) - Number(isSummary(b)) || (b.time ?? 0) - (a.time ?? 0)),
      more: hits.length > limit,
      complete: wait || !this.#indexer.behind,
      problems: problems.flatMap((problem) => problem || []).slice(0, MAX_PROBLEMS),
    };
  }

  async find(key: string, text: string, seeker?: string): Promise<FindResult> {
    const mine = new AbortController();
    if (seeker) {
      this.#finding.get(seeker)?.abort(new GatewayError("cancelled", "A later search took its place."));
      this.#finding.set(seeker, mine);
    }
    try {
      const { sessions, closing } = this.#core;
      const timeline = await listSessionTranscripts(sessions, await sessions.get(key));
      const signal = AbortSignal.any([closing, mine.signal]);
      const matches: FindResult["matches"] = [];
      const request = {
        timeline: text.trim() ? timeline : [],
        query: { text, mode: "literal" as const },
        width: 0,
        signal,
      };
      for await (const { entryId, part } of scanSession(this.#thread, request)) {
        if (matches.length === MAX_MATCHES) return { matches, more: true };
        matches.push({ entryId, transcriptId: part.current ? undefined : part.transcriptId });
      }
      return { matches, more: false };
    } finally {
      if (seeker && this.#finding.get(seeker) === mine) this.#finding.delete(seeker);
    }
  }

  /** It may outlast the search that began it, so its failure is kept for the next. */
  async #catchUpUnwatched(): Promise<void> {
    const earlier = this.#failure;
    this.#failure = await this.#indexer.catchUp().then(() => undefined, messageOf);
    if (this.#failure !== earlier) this.#core.events.emit({ type: "search.changed" });
  }
}
