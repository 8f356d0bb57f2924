import { Worker } from "node:worker_threads";
import { crc32 } from "node:zlib";
import { LRUCache } from "lru-cache";
import { LazyWorker } from "../host/worker.ts";
import { sumOf } from "../shared/units.ts";
import type { CountApi } from "./count.worker.ts";

const BATCH_CHARS = 200_000;
/** Of a longer text, this much is counted, from evenly spread places. */
const MAX_TEXT_CHARS = 256_000;
/** The most that one request counts, which is above the text of the largest window. The rest is extrapolated. */
const MAX_REQUEST_CHARS = 8_000_000;
const SAMPLE_PIECES = 64;
/** The tokenizer's tables take some 100 MB, which an idle app gives back. */
const IDLE_MS = 120_000;

export interface Tokenizer {
  count(texts: readonly string[]): Promise<number[]>;
  /** Starts loading, for a caller that has reading to do before it counts. */
  warm?(): void;
}

/** Counts tokens with tiktoken in a worker that starts on first use. */
export class TokenCounter implements Tokenizer {
  // Given `max`, the cache would make room for all of them at every start.
  readonly #counts = new LRUCache<number, number>({ maxSize: 100_000, sizeCalculation: () => 1 });
  readonly #worker = new LazyWorker<CountApi>(() => new Worker(new URL("./count.worker.ts", import.meta.url)), IDLE_MS);

  warm(): void {
    this.#worker.warm();
  }

  async count(texts: readonly string[]): Promise<number[]> {
    const samples = texts.map((text) => sampleText(text, MAX_TEXT_CHARS));
    const keys = samples.map((sample) => sample.length * 2 ** 32 + crc32(sample));
    const counts = samples.map((sample, at) => (sample === "" ? 0 : this.#counts.get(keys[at] as number)));
    const missing = counts.flatMap((known, at) => (known === undefined ? [at] : []));
    const sizeAt = (at: number): number => samples[at]?.length ?? 0;
    const total = sumOf(samples.map(({ length }) => length));
    const chosen = missing.filter((at) => at % Math.ceil(total / MAX_REQUEST_CHARS) === 0);
    for (let start = 0, end = 0; start < chosen.length; start = end) {
      for (let chars = 0; end < chosen.length && chars < BATCH_CHARS; end++) chars += sizeAt(chosen[end] as number);
      const batch = chosen.slice(start, end);
      const counted = await this.#worker.call(
        "count",
        batch.map((at) => samples[at] as string),
      );
      batch.forEach((at, index) => {
        counts[at] = counted[index];
        this.#counts.set(keys[at] as number, counted[index]);
      });
    }
    const countedChars = counts.reduce((sum: number, known, at) => sum + (known === undefined ? 0 : sizeAt(at)), 0);
    const density = counts.reduce((sum: number, known) => sum + (known ?? 0), 0) / (countedChars || 1);
    return texts.map(({ length }, at) => {
      const known = counts[at];
      return Math.round(length * (known === undefined ? density : known / (sizeAt(at) || 1)));
    });
  }

  close(): Promise<void> {
    return this.#worker.close(new Error("The token counter stopped."));
  }
}

function sampleText(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const starts = Array.from({ length: SAMPLE_PIECES }, (_, piece) => Math.floor((piece * text.length) / SAMPLE_PIECES));
  return starts.map((start) => text.slice(start, start + maxChars / SAMPLE_PIECES)).join("");
}
