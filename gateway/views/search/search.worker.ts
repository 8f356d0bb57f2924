import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../contract/errors.ts";
import { findExcerpts } from "./excerpt.ts";
import { IndexFile } from "./index-file.ts";
import type { WordIndex } from "./word-index.ts";

export type Operations = Pick<WordIndex, keyof WordIndex> & { excerpts: typeof findExcerpts };

interface Request {
  id: number;
  name: keyof Operations;
  args: unknown[];
}

export interface Reply {
  id: number;
  value?: unknown;
  failure?: { message: string; lost: boolean };
}

const file = new IndexFile(workerData);

function answer({ id, name, args }: Request): Reply {
  try {
    if (name === "excerpts") return { id, value: Reflect.apply(findExcerpts, undefined, args) };
    const index = file.open();
    return { id, value: Reflect.apply(index[name], index, args) };
  } catch (error) {
    const message = `The search index ${workerData} cannot be used: ${messageOf(error)}`;
    return { id, failure: { message, lost: file.discardIfDamaged(error) } };
  }
}

parentPort?.on("message", (request: Request) => parentPort?.postMessage(answer(request)));
