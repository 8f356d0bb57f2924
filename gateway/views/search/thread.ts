import { Worker } from "node:worker_threads";
import { GatewayError } from "../../contract/errors.ts";
import type { Operations, Reply } from "./search.worker.ts";

const IDLE_MS = 60_000;

/** A fault of the index itself, such as a full disk, as against one of a transcript. */
export class IndexFailure extends GatewayError {
  constructor(message = "The search index was removed while it was being built.") {
    super("storage", message);
  }
}

/** The index was deleted or damaged, and is empty now. */
export class IndexLost extends IndexFailure {}

/** The pages of a table, each asked for by the last id of the one before. */
export async function* paginate<Row extends { id: number }>(
  after: (id: number) => Promise<Row[]>,
): AsyncGenerator<Row[]> {
  for (let page = await after(0); page.length > 0; page = await after(page.at(-1)?.id ?? 0)) yield page;
}

/** Calls into the worker, which starts when first needed and leaves when idle. */
export class SearchThread {
  readonly #indexPath: string;
  readonly #waiting = new Map<number, { resolve: (value: never) => void; reject: (error: Error) => void }>();
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  constructor(indexPath: string) {
    this.#indexPath = indexPath;
  }

  call<Name extends keyof Operations>(
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    clearTimeout(this.#idle);
    this.#worker ??= this.#start();
    this.#worker.ref();
    this.#worker.postMessage({ id: ++this.#lastId, name, args });
    return new Promise((resolve, reject) => this.#waiting.set(this.#lastId, { resolve, reject }));
  }

  async close(reason: Error = new GatewayError("cancelled", "Search has stopped.")): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    clearTimeout(this.#idle);
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
    await worker?.terminate();
  }

  #start(): Worker {
    const worker = new Worker(new URL("./search.worker.ts", import.meta.url), {
      workerData: this.#indexPath,
      // Some versions of Node announce SQLite on stderr.
      execArgv: ["--disable-warning=ExperimentalWarning"],
    });
    worker.on("error", (error: Error) => void this.close(error));
    return worker.on("message", ({ id, value, failure }: Reply) => {
      const waiting = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (!failure) waiting?.resolve(value as never);
      else waiting?.reject(new (failure.lost ? IndexLost : IndexFailure)(failure.message));
      if (this.#waiting.size > 0) return;
      worker.unref();
      this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref();
    });
  }
}
