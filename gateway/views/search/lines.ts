import { recordsIn } from "../../conversation/format.ts";
import type { Span } from "../../conversation/tree.ts";
import { parseRecord } from "../../shared/json.ts";
import type { TranscriptSource } from "../../sources/reader/source.ts";
import { SESSION_FORMAT } from "../../sources/session-format/format.ts";
import { readHeader, TRANSCRIPT_VERSION } from "../../sources/session-format/stored-entry.ts";

export interface TextLine extends Span {
  text: string;
}

/** About a megabyte of a file. */
export function chooseBatchSize(source: TranscriptSource): number {
  return source.firstReach * 4;
}

export function formatOf(source: TranscriptSource): string {
  return (source.format ?? SESSION_FORMAT).id;
}

export async function readFormatVersion(source: TranscriptSource): Promise<number> {
  return readHeader(parseRecord((await source.firstLine()) ?? ""))?.version ?? TRANSCRIPT_VERSION;
}

/** The whole lines that start at or after `from`, a stride at a time, so that memory stays flat. */
export async function* readLines(source: TranscriptSource, from: number, end: number): AsyncGenerator<TextLine[]> {
  const cursor = source.cursor(from);
  for (let reached = from, stride = chooseBatchSize(source); reached < end; ) {
    reached = Math.min(end, reached + stride);
    const lines: TextLine[] = [];
    await cursor.advance(reached, ({ text, position, length, unfinished }) => {
      // A last line may lack its line break and still be whole.
      if (unfinished && !(reached === end && text?.trim() && recordsIn(text).whole)) return false;
      if (text) lines.push({ text, position, length });
      return true;
    });
    // A long line is read again at each stride that ends inside it.
    stride = lines.length > 0 ? chooseBatchSize(source) : stride * 2;
    if (lines.length > 0) yield lines;
  }
}
