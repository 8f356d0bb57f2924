import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { GatewayError } from "../../contract/errors.ts";
import type { Tally } from "./calls.ts";
import type { TallyJob, TallyOutcome } from "./tally.worker.ts";

export const MOST_THREADS = Math.min(4, availableParallelism());
const IDLE_MS = 30_000;

interface Thread {
  worker: Worker;
  /** A worker answers in order. */
  waiting: ((outcome: TallyOutcome) => void)[];
  idle?: NodeJS.Timeout;
}

/** The workers that read transcripts. Each starts when first needed, and leaves when idle. */
export class TallyThreads {
  readonly #threads = new Map<number, Thread>();

  async run(number: number, job: TallyJob): Promise<Tally> {
    const thread = this.#threads.get(number) ?? this.#start(number);
    clearTimeout(thread.idle);
    thread.worker.ref();
    thread.worker.postMessage(job);
    const outcome = await new Promise<TallyOutcome>((resolve) => thread.waiting.push(resolve));
    if ("problem" in outcome) throw new GatewayError("invalid", outcome.problem);
    return outcome.tally;
  }

  close(): void {
    for (const number of this.#threads.keys()) this.#stop(number, "Reading was stopped.");
  }

  #start(number: number): Thread {
    const thread: Thread = { worker: new Worker(new URL("./tally.worker.ts", import.meta.url)), waiting: [] };
    this.#threads.set(number, thread);
    thread.worker.on("error", (error: Error) => this.#stop(number, error.message));
    thread.worker.on("message", (outcome: TallyOutcome) => {
      thread.waiting.shift()?.(outcome);
      if (thread.waiting.length > 0) return;
      thread.worker.unref();
      thread.idle = setTimeout(() => this.#stop(number, ""), IDLE_MS).unref();
    });
    return thread;
  }

  #stop(number: number, problem: string): void {
    const thread = this.#threads.get(number);
    this.#threads.delete(number);
    clearTimeout(thread?.idle);
    for (const answer of thread?.waiting.splice(0) ?? []) answer({ problem });
    void thread?.worker.removeAllListeners("message").terminate();
  }
}
