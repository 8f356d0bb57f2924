import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { type GatewayClient, methods } from "../../../gateway/contract/gateway.ts";
import type { Bench } from "../bench.ts";
import { Tidemark, using } from "../contenders.ts";
import { MB, transcriptOf, writeHome } from "../data/homes.ts";
import { median, timed } from "../measure.ts";
import { round } from "../report.ts";
import { endWithSameContext } from "./same-context.ts";
import { tourCommands, tourMethods } from "./tours.ts";

const USUAL = { sessions: 500, bytes: 3 * MB };
const SCALE = 10;
const ROUNDS = 3;
/** How much more time ten times the data may take, by the work's job, and the jitter that is let pass. */
const ALLOWED = { fixed: 2, whole: SCALE * 1.5 };
const JITTER_MS = 8;

/** "whole" work must read or write a whole store, folder or transcript. "fixed" work need not. */
export type Job = keyof typeof ALLOWED;
type Timings = Map<string, { job: Job; samples: number[] }>;

export async function benchScaling(bench: Bench): Promise<void> {
  const [usual, large] = [await timeAll(bench, 1), await timeAll(bench, SCALE)];
  const rows = [...usual].map(([name, { job, samples }]) => {
    const [before, after] = [median(samples), median(large.get(name)?.samples ?? [])];
    const holds = after <= before * ALLOWED[job] + JITTER_MS;
    return {
      name,
      holds,
      cells: [name, job, round(before), round(after), `${round(after / before)}×`, holds ? "" : "TOO STEEP"],
    };
  });
  console.log(
    `Usual size is ${USUAL.sessions} sessions and a ${USUAL.bytes / MB} MB transcript. The context is the same in both.`,
  );
  bench.report.table([["WORK", "JOB", "USUAL, MS", `${SCALE}×, MS`, "GROWTH", ""], ...rows.map(({ cells }) => cells)]);
  console.log(
    `Not timed: ${Object.keys(methods)
      .filter((name) => !usual.has(name))
      .join(", ")}.`,
  );
  bench.report.limit("Work that grows faster than its job", rows.filter(({ holds }) => !holds).length, 0, "items");
}

async function timeAll({ model, scratch }: Bench, scale: number): Promise<Timings> {
  const folder = mkdtempSync(join(scratch, "scaling-"));
  const home = join(folder, "home");
  writeHome(home, {
    name: "scaling",
    sessions: USUAL.sessions * scale,
    rows: "small",
    transcripts: [USUAL.bytes * scale],
  });
  const file = transcriptOf(home, 0);
  await endWithSameContext(file);
  model.respond("OK");

  const timings: Timings = new Map();
  async function record<Value>(name: string, job: Job, work: () => Promise<Value>): Promise<Value> {
    const [ms, value] = await timed(work);
    timings.set(name, { job, samples: [...(timings.get(name)?.samples ?? []), ms] });
    return value;
  }
  await using(new Tidemark({ home, model }, join(folder, "user")), async (own) => {
    const callAs =
      (job: Job): GatewayClient["call"] =>
      (method, params) =>
        record(method, job, () => own.gateway.call(method, params));
    await own.start();
    for (let pass = 0; pass < ROUNDS; pass++) {
      await tourMethods({ fixed: callAs("fixed"), whole: callAs("whole"), untimed: own.gateway.call }, file);
    }
    await own.stop();
    // A command starts with nothing in memory, so it reads the store at least.
    await tourCommands(
      (name, ...args) => record(`tidemark ${name}`, "whole", () => own.cli(...name.split(" "), ...args)),
      file,
    );
  });
  return timings;
}
