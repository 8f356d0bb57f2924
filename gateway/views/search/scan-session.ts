import type { SessionTranscript } from "../../sessions/timeline.ts";
import type { TranscriptSource } from "../../sources/reader/source.ts";
import type { Excerpt } from "./excerpt.ts";
import { chooseBatchSize, formatOf, readFormatVersion, readLines } from "./lines.ts";
import type { Query } from "./query.ts";
import { entriesOfLine } from "./searchable-text.ts";
import type { SearchThread } from "./thread.ts";

export interface ScanRequest {
  timeline: SessionTranscript[];
  query: Query;
  /** Of each snippet. */
  width: number;
  signal: AbortSignal;
}

const STRIDES_PER_STRETCH = 8;

/** The matching entries of a session, newest first and each once. It reads the transcripts, so it is never behind. */
export async function* scanSession(
  thread: SearchThread,
  request: ScanRequest,
): AsyncGenerator<Excerpt & { part: SessionTranscript }> {
  const seen = new Set<string>();
  for (const part of request.timeline.toReversed()) {
    for await (const excerpt of scanBackwards(thread, part.transcript.source, request)) {
      if (seen.has(excerpt.identity)) continue;
      seen.add(excerpt.identity);
      yield { ...excerpt, part };
    }
  }
}

async function* scanBackwards(
  thread: SearchThread,
  source: TranscriptSource,
  { query, width, signal }: ScanRequest,
): AsyncGenerator<Excerpt> {
  const end = (await source.state())?.end;
  if (!end) return;
  const [format, version] = [formatOf(source), await readFormatVersion(source)];
  // Version 1 numbers its entries from the top.
  const stretch = version === 1 ? end : chooseBatchSize(source) * STRIDES_PER_STRETCH;
  for (let until = end; until > 0; until -= stretch) {
    const found: Excerpt[] = [];
    let ordinal = 0;
    for await (const batch of readLines(source, Math.max(0, until - stretch), end)) {
      signal.throwIfAborted();
      const inside = batch.filter(({ position }) => position < until);
      const lines = inside.map(({ text, position }) => {
        const line = { text, position, format, version, ordinal };
        if (version === 1) ordinal += entriesOfLine(line).length;
        return line;
      });
      for (const excerpt of await thread.findExcerpts(lines, query, width)) found.push(excerpt);
      if (inside.length < batch.length) break;
    }
    yield* found.reverse();
  }
}
