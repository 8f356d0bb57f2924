import { parentPort, type Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";

type Functions<Api> = Record<keyof Api, (...args: never[]) => unknown>;

interface Running {
  worker: Worker;
  rpc: BirpcReturn<Record<string, (...args: unknown[]) => unknown>>;
}

/** Calls a worker's functions. It starts when first needed, leaves when idle, and never keeps an idle process alive. */
export class LazyWorker<Api extends Functions<Api>> {
  readonly #create: () => Worker;
  readonly #idleMs: number;
  #running: Running | undefined;
  #idle: NodeJS.Timeout | undefined;
  #calls = 0;

  constructor(create: () => Worker, idleMs: number) {
    this.#create = create;
    this.#idleMs = idleMs;
  }

  /** Starts the worker ahead of a call. */
  warm(): void {
    this.#start();
    this.#restIfIdle();
  }

  /** What the function throws arrives as a plain `Error`, with its message and cause. */
  async call<Name extends keyof Api & string>(
    name: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    const { worker, rpc } = this.#start();
    clearTimeout(this.#idle);
    worker.ref();
    this.#calls++;
    try {
      return (await rpc.$call(name, ...args)) as Awaited<ReturnType<Api[Name]>>;
    } finally {
      this.#calls--;
      this.#restIfIdle();
    }
  }

  /** Calls under way reject with `reason`. A later call starts a new worker. */
  async close(reason = new Error("The worker was stopped.")): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    clearTimeout(this.#idle);
    running?.rpc.$close(reason);
    await running?.worker.terminate();
  }

  #start(): Running {
    if (this.#running) return this.#running;
    const worker = this.#create();
    const rpc: Running["rpc"] = createBirpc(
      {},
      { post: (data) => worker.postMessage(data), on: (receive) => void worker.on("message", receive), timeout: -1 },
    );
    const fail = (error?: Error): void => {
      if (this.#running?.worker === worker) void this.close(error);
    };
    worker.on("error", fail).on("exit", () => fail());
    this.#running = { worker, rpc };
    return this.#running;
  }

  #restIfIdle(): void {
    if (this.#calls > 0 || !this.#running) return;
    this.#running.worker.unref();
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => void this.close(), this.#idleMs).unref();
  }
}

/** In a worker: answers the calls of its `LazyWorker`. */
export function serveCalls<Api extends Functions<Api>>(functions: Api): void {
  createBirpc(functions, {
    post: (data) => parentPort?.postMessage(data),
    on: (receive) => void parentPort?.on("message", receive),
  });
}
