import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { LazyWorker } from "./worker.ts";

const SOURCE = `
  const { parentPort } = require("node:worker_threads");
  require(${JSON.stringify(createRequire(import.meta.url).resolve("birpc"))}).createBirpc(
    {
      add: (a, b) => a + b,
      refuse() { throw new Error("No.", { cause: "test" }); },
      hang: () => new Promise(() => {}),
      exit: () => process.exit(1),
    },
    { post: (data) => parentPort.postMessage(data), on: (receive) => parentPort.on("message", receive) },
  );`;

function open(idleMs = 60_000) {
  const started: Worker[] = [];
  const worker = new LazyWorker<any>(() => started[started.push(new Worker(SOURCE, { eval: true })) - 1], idleMs);
  onTestFinished(() => worker.close());
  return { worker, started };
}

test("one worker starts at the first call, and an error keeps its message and cause", async () => {
  const { worker, started } = open();
  expect(started).toHaveLength(0);
  await expect(worker.call("refuse")).rejects.toMatchObject({ message: "No.", cause: "test" });
  expect(await Promise.all([worker.call("add", 1, 2), worker.call("add", 3, 4)])).toEqual([3, 7]);
  expect(started).toHaveLength(1);
});

test("a worker that dies or is closed fails its calls, and the next call gets a new one", async () => {
  const { worker } = open();
  await expect(worker.call("exit")).rejects.toThrow("stopped");
  const hanging = expect(worker.call("hang")).rejects.toThrow("Closing.");
  await worker.close(new Error("Closing."));
  await hanging;
  expect(await worker.call("add", 1, 1)).toBe(2);
});

test("an idle worker leaves", async () => {
  const { worker, started } = open(1);
  await worker.call("add", 1, 1);
  await once(started[0], "exit");
  expect(await worker.call("add", 2, 2)).toBe(4);
  expect(started).toHaveLength(2);
});
