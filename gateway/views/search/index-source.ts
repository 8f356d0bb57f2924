import type { TranscriptSource } from "../../sources/reader/source.ts";
import { areTextsUnchanged } from "../../sources/reader/unchanged.ts";
import { formatOf, readFormatVersion, readLines, type TextLine } from "./lines.ts";
import { paginate, type SearchThread } from "./thread.ts";
import type { TranscriptToIndex } from "./transcripts-to-index.ts";
import type { IndexedSource } from "./word-index.ts";

/**
 * Brings one transcript's part of the index up to date: from where it stopped if that is safe, else from the top.
 * `appendedSince` is a stamp after which it is known to have been only appended to.
 */
export async function indexSource(
  thread: SearchThread,
  wanted: TranscriptToIndex,
  appendedSince: string | undefined,
  onProgress: (position: number) => void,
): Promise<void> {
  const { source, key, stamp, end } = wanted;
  const version = await readFormatVersion(source);
  for (;;) {
    const indexed = await thread.call("ensureSource", source.location, key, formatOf(source), version);
    if (indexed.key !== key && wanted.claim > 0) await thread.call("move", indexed.id, source.location, key);
    if (indexed.stamp === stamp) return;
    // A change that added nothing was a rewrite.
    const mayBeAppend = indexed.version === version && (indexed.stamp === null || end > indexed.end);
    const isAppend = mayBeAppend && (indexed.stamp === appendedSince || (await isIntact(thread, source, indexed)));
    if (!isAppend) await thread.call("remove", indexed.id);
    else if (await appendRest(thread, wanted, indexed, onProgress)) return;
  }
}

/** Whether every line that was indexed is still there, unchanged. That takes a small part of the time of indexing. */
export async function isIntact(
  thread: SearchThread,
  source: TranscriptSource,
  indexed: IndexedSource,
): Promise<boolean> {
  if (indexed.next === 0) return true;
  for await (const page of paginate((id) => thread.call("linesAfter", indexed.id, id))) {
    if (!(await areTextsUnchanged(source, page))) return false;
  }
  return true;
}

/** False if another process got there first. */
async function appendRest(
  thread: SearchThread,
  { source, stamp, end }: TranscriptToIndex,
  start: IndexedSource,
  onProgress: (position: number) => void,
): Promise<boolean> {
  let indexed: IndexedSource | undefined = start;
  // One batch is held back, so that the last goes in with the stamp and a small transcript takes one call.
  let held: TextLine[] = [];
  for await (const lines of readLines(source, start.next, end)) {
    if (held.length > 0) indexed = await thread.call("append", indexed, held);
    if (!indexed) return false;
    onProgress(indexed.next);
    held = lines;
  }
  return (await thread.call("append", indexed, held, { stamp, end })) !== undefined;
}
