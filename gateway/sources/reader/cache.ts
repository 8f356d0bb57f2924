import { LRUCache } from "lru-cache";
import type { TranscriptSource } from "./source.ts";
import { Transcript } from "./transcript.ts";

const MAX_TRANSCRIPTS = 48;
const MAX_NODES = 1_000_000;

/** The readers of recently used transcripts, so that concurrent and later readers share one index. */
export class TranscriptCache {
  readonly #readers = new LRUCache<string, Transcript>({
    max: MAX_TRANSCRIPTS,
    maxSize: MAX_NODES,
    // One transcript of any size must stay, with room for small ones beside it.
    sizeCalculation: (reader) => Math.min(reader.nodeCount, MAX_NODES * 0.75) + 1,
  });

  open(source: TranscriptSource): Transcript {
    const reader = this.#readers.get(source.location) ?? new Transcript(source);
    reader.source = source;
    // Put back, so that its size is taken again.
    this.#readers.delete(source.location);
    this.#readers.set(source.location, reader);
    return reader;
  }
}
