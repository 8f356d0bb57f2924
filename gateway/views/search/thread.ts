import { Worker } from "node:worker_threads";
import { GatewayError } from "../../contract/errors.ts";
import { LazyWorker } from "../../host/worker.ts";
import type { Excerpt } from "./excerpt.ts";
import type { IndexOperations, SearchApi } from "./search.worker.ts";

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

/** The worker that holds the index. */
export class SearchThread {
  readonly #worker: LazyWorker<SearchApi>;

  constructor(indexPath: string) {
    // Some versions of Node announce SQLite on stderr.
    const options = { workerData: indexPath, execArgv: ["--disable-warning=ExperimentalWarning"] };
    this.#worker = new LazyWorker(() => new Worker(new URL("./search.worker.ts", import.meta.url), options), IDLE_MS);
  }

  call<Name extends keyof IndexOperations>(
    name: Name,
    ...args: Parameters<IndexOperations[Name]>
  ): Promise<ReturnType<IndexOperations[Name]>> {
    return this.#worker.call("useIndex", name, args).catch(classifyFailure) as Promise<
      ReturnType<IndexOperations[Name]>
    >;
  }

  findExcerpts(...args: Parameters<SearchApi["findExcerpts"]>): Promise<Excerpt[]> {
    return this.#worker.call("findExcerpts", ...args).catch(classifyFailure);
  }

  close(): Promise<void> {
    return this.#worker.close(new GatewayError("cancelled", "Search has stopped."));
  }
}

function classifyFailure(error: Error): never {
  if (error.cause === "lost") throw new IndexLost(error.message);
  throw error.cause === "failed" ? new IndexFailure(error.message) : error;
}
