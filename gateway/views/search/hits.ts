import type { SearchHit } from "../../contract/search.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { ignoreMissing } from "../../files/errors.ts";
import type { Session } from "../../sessions/sources.ts";
import { inBatches, type TranscriptSource } from "../../sources/reader/source.ts";
import { toFtsExpressions } from "./query.ts";
import type { SearchThread } from "./thread.ts";
import type { CandidateLine } from "./word-index.ts";

const SNIPPET_CHARS = 200;
const MAX_PAGE = 2000;

type FindHitsCore = Pick<ReadOnlyCore, "closing" | "sessions" | "listing">;

/** Up to `limit` hits. Summaries get the room that messages leave. */
export async function findHits(
  core: FindHitsCore,
  thread: SearchThread,
  text: string,
  limit: number,
  source?: string,
): Promise<SearchHit[]> {
  const expressions = toFtsExpressions(text);
  if (expressions.length === 0) return [];
  const hits = new Map<string, SearchHit>();
  const summaries: CandidateLine[] = [];

  /** The index only proposes lines: each is read from its transcript and matched there. */
  async function take(candidates: CandidateLine[]): Promise<void> {
    const runs = groupByTranscript(candidates);
    const confirmed = await Promise.all(runs.map((run) => confirm(core, thread, run, text, source)));
    for (const [identity, hit] of confirmed.flat()) {
      // Of an entry's copies, that in the current transcript is the one to open.
      if (hits.has(identity) ? !hit.transcriptId : hits.size < limit) hits.set(identity, hit);
    }
    core.closing.throwIfAborted();
  }

  for (let last: number | undefined, page = limit; hits.size < limit; page = Math.min(page * 2, MAX_PAGE)) {
    const candidates = await thread.call("candidates", expressions, page, last);
    const messages = candidates.filter(({ isSummary }) => !isSummary);
    for (const candidate of candidates) if (candidate.isSummary) summaries.push(candidate);
    await take(messages);
    if (messages.length < page) break;
    last = messages.at(-1)?.id;
  }
  while (hits.size < limit && summaries.length > 0) await take(summaries.splice(0, limit));
  return [...hits.values()];
}

/** Neighbours from one transcript, which are read together. */
function groupByTranscript(candidates: CandidateLine[]): CandidateLine[][] {
  const runs: CandidateLine[][] = [];
  for (const candidate of candidates) {
    const run = runs.at(-1);
    if (run?.[0]?.location === candidate.location) run.push(candidate);
    else runs.push([candidate]);
  }
  return runs;
}

async function confirm(
  core: Pick<ReadOnlyCore, "sessions" | "listing">,
  thread: SearchThread,
  run: CandidateLine[],
  text: string,
  source?: string,
): Promise<[string, SearchHit][]> {
  const { key, location } = run[0] as CandidateLine;
  const session = await core.sessions.find(key);
  const place = session && (await locateHit(session, location));
  if (!place || (source && session.agent.source.id !== source)) return [];
  const { title, archived } = await core.listing.summaryOf(session);
  const hits: [string, SearchHit][] = [];
  for (const batch of inBatches(run.toReversed())) {
    const texts = (await place.source.read(batch).catch(ignoreMissing)) ?? [];
    const lines = batch.map(({ format, version, ordinal, position }, at) => ({
      text: texts[at] ?? "",
      format,
      version,
      ordinal,
      position,
    }));
    for (const excerpt of await thread.findExcerpts(lines, { text, mode: "words" }, SNIPPET_CHARS)) {
      const { identity, offset: _offset, ...found } = excerpt;
      hits.push([`${key} ${identity}`, { key, ...found, transcriptId: place.transcriptId, title, archived }]);
    }
  }
  return hits.reverse();
}

async function locateHit(
  { agent, storeKey, row }: Session,
  location: string,
): Promise<{ source: TranscriptSource; transcriptId?: string } | undefined> {
  const current = agent.currentTranscript(storeKey, row);
  if (current.location === location) return { source: current };
  const source = (await agent.otherTranscripts(storeKey, row)).find((other) => other.location === location);
  return source && { source, transcriptId: source.transcriptId };
}
