/** One queue per session: its turns, compactions and resets run in order, while other sessions carry on. */
export class SessionQueues {
  readonly #tails = new Map<string, Promise<unknown>>();

  /** Work whose `signal` aborts while it waits never starts, and its caller is told at once. */
  run<Result>(key: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const started = new AbortController();
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(() => {
      started.abort();
      signal?.throwIfAborted();
      return work();
    });
    const leave = (): void => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    };
    const tail = result.then(leave, leave);
    this.#tails.set(key, tail);
    return new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason), { signal: started.signal });
      result.then(resolve, reject);
    });
  }

  isBusy(key: string): boolean {
    return this.#tails.has(key);
  }

  async drained(): Promise<void> {
    while (this.#tails.size > 0) await Promise.all(this.#tails.values());
  }
}
