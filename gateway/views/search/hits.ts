import type { SearchHit } from "../../contract/search.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { ignoreMissing } from "../../files/errors.ts";
import type { Session } from "../../sessions/sources.ts";
import { inBatches, type TranscriptSource } from "../../sources/reader/source.ts";
import { toFtsExpressions } from "./query.ts";
import type { SearchThread } from "./thread.ts";
import type { CandidateLine } from "./word-index.ts";
import { SUMMARY_WORD } from "./words.ts";

const SNIPPET_CHARS = 200;

type FindHitsCore = Pick<ReadOnlyCore, "closing" | "sessions" | "listing">;

/** Up to `limit` hits. Summaries get the room that messages leave. */
export async function findHits(
  core: FindHitsCore,
  thread: SearchThread,
  text: string,
  limit: number,
  source?: string,
): Promise<SearchHit[]> {
  const [first, ...rest] = toFtsExpressions(text);
  if (!first) return [];
  const messages = await collectHits(core, thread, text, [`(${first} NOT "${SUMMARY_WORD}")`, ...rest], limit, source);
  const room = limit - messages.length;
  return [...messages, ...(await collectHits(core, thread, text, [`"${SUMMARY_WORD}"`, first, ...rest], room, source))];
}

/** The index only proposes lines: each is read from its transcript and matched there. */
async function collectHits(
  core: FindHitsCore,
  thread: SearchThread,
  text: string,
  expressions: string[],
  limit: number,
  source?: string,
): Promise<SearchHit[]> {
  const hits = new Map<string, SearchHit>();
  for (let last: number | undefined, page = limit; hits.size < limit; page = Math.min(page * 2, 2000)) {
    core.closing.throwIfAborted();
    const candidates = await thread.call("candidates", expressions, page, last);
    const confirmed = await Promise.all(
      groupByTranscript(candidates).map((run) => confirm(core, thread, run, text, source)),
    );
    for (const [identity, hit] of confirmed.flat()) {
      // Of an entry's copies, that in the current transcript is the one to open.
      if (hits.has(identity) ? !hit.transcriptId : hits.size < limit) hits.set(identity, hit);
    }
    if (candidates.length < page) break;
    last = candidates.at(-1)?.id;
  }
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
