import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { crc32 } from "node:zlib";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";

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
  readonly #queue = pLimit(1);
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  warm(): void {
    this.#start();
  }

  async count(texts: readonly string[]): Promise<number[]> {
    const samples = texts.map((text) => sampleOf(text, MAX_TEXT_CHARS));
    const keys = samples.map((sample) => sample.length * 2 ** 32 + crc32(sample));
    const counts = samples.map((sample, at) => (sample === "" ? 0 : this.#counts.get(keys[at] as number)));
    const missing = counts.flatMap((known, at) => (known === undefined ? [at] : []));
    const sizeAt = (at: number): number => samples[at]?.length ?? 0;
    const total = samples.reduce((sum, sample) => sum + sample.length, 0);
    const chosen = missing.filter((at) => at % Math.ceil(total / MAX_REQUEST_CHARS) === 0);
    for (let start = 0, end = 0; start < chosen.length; start = end) {
      for (let chars = 0; end < chosen.length && chars < BATCH_CHARS; end++) chars += sizeAt(chosen[end] as number);
      const batch = chosen.slice(start, end);
      const counted = await this.#queue(() => this.#ask(batch.map((at) => samples[at] as string)));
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

  async close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }

  async #ask(texts: string[]): Promise<number[]> {
    const worker = this.#start();
    const settled = new AbortController();
    const stopped = once(worker, "exit", settled).then(() => Promise.reject(new Error("The token counter stopped.")));
    worker.ref();
    worker.postMessage(texts);
    try {
      const [counts] = await Promise.race([once(worker, "message", settled), stopped]);
      return counts;
    } finally {
      settled.abort();
      worker.unref();
    }
  }

  #start(): Worker {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => void this.#queue(() => this.close()), IDLE_MS).unref();
    if (this.#worker) return this.#worker;
    const worker = new Worker(new URL("./count.worker.ts", import.meta.url));
    const forget = (): void => {
      if (this.#worker === worker) this.#worker = undefined;
    };
    worker.on("error", forget).on("exit", forget).unref();
    this.#worker = worker;
    return worker;
  }
}

function sampleOf(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const starts = Array.from({ length: SAMPLE_PIECES }, (_, piece) => Math.floor((piece * text.length) / SAMPLE_PIECES));
  return starts.map((start) => text.slice(start, start + maxChars / SAMPLE_PIECES)).join("");
}
