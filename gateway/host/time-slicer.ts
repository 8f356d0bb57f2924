import { setImmediate as breathe } from "node:timers/promises";

const TURN_MS = 8;

/** Long work on the gateway's thread, cut into turns so that other calls are answered between them. */
export class TimeSlicer {
  readonly #signal: AbortSignal | undefined;
  #turnEnds = performance.now() + TURN_MS;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  /** Lets others go first if this turn is over. Throws once the signal has aborted. */
  async yieldIfDue(): Promise<void> {
    if (performance.now() >= this.#turnEnds) {
      await breathe();
      this.#turnEnds = performance.now() + TURN_MS;
    }
    this.#signal?.throwIfAborted();
  }

  async each<Item>(items: Iterable<Item>, visit: (item: Item, at: number) => unknown): Promise<void> {
    let at = 0;
    for (const item of items) {
      if (performance.now() >= this.#turnEnds) await this.yieldIfDue();
      visit(item, at++);
    }
  }

  async map<Item, Value>(items: Iterable<Item>, convert: (item: Item, at: number) => Value): Promise<Value[]> {
    const values: Value[] = [];
    await this.each(items, (item, at) => values.push(convert(item, at)));
    return values;
  }
}

/** Stops waiting for work when the signal aborts, whether or not the work stops. */
export async function untilAborted<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  signal.throwIfAborted();
  const settled = new AbortController();
  return new Promise<Result>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason), { signal: settled.signal });
    work().then(resolve, reject);
  }).finally(() => settled.abort());
}
