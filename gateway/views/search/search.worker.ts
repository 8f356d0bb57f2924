import { workerData } from "node:worker_threads";
import { messageOf } from "../../contract/errors.ts";
import { serveCalls } from "../../host/worker.ts";
import { type Excerpt, findExcerpts } from "./excerpt.ts";
import { IndexFile } from "./index-file.ts";
import type { WordIndex } from "./word-index.ts";

export type IndexOperations = Pick<WordIndex, keyof WordIndex>;

const file = new IndexFile(workerData);

function explainFailure<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const message = `The search index ${workerData} cannot be used: ${messageOf(error)}`;
    throw new Error(message, { cause: file.discardIfDamaged(error) ? "lost" : "failed" });
  }
}

const api = {
  useIndex: (name: keyof IndexOperations, args: unknown[]): unknown =>
    explainFailure(() => {
      const index = file.open();
      return Reflect.apply(index[name], index, args);
    }),
  findExcerpts: (...args: Parameters<typeof findExcerpts>): Excerpt[] => explainFailure(() => findExcerpts(...args)),
};
export type SearchApi = typeof api;

serveCalls(api);
