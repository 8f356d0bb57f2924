import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { createProgram } from "../../../gateway/cli/program.ts";
import { methods } from "../../../gateway/contract/gateway.ts";
import { ownHome } from "../../../gateway/host/user-folders.ts";
import { startModelServer } from "../../support/model-server.ts";
import { listenAsOpenClaw } from "../../support/openclaw-stand-in.ts";
import type { Bench } from "../bench.ts";
import { Tidemark, using } from "../contenders.ts";
import { MB, transcriptOf, writeHome } from "../data/homes.ts";
import { median } from "../measure.ts";
import { round } from "../report.ts";
import { commandsUnder, tourCommands } from "./commands.ts";
import { tourOpenClawCommands, tourOpenClawMethods, writeOpenClawHome } from "./openclaw-home.ts";
import { endWithSameContext } from "./same-context.ts";
import { type Job, Timings } from "./timings.ts";
import { tourMethods } from "./tours.ts";

const USUAL = { sessions: 500, bytes: 3 * MB };
const SCALE = 10;
const ROUNDS = 3;
/** How much more time ten times the data may take, by the work's job, and the jitter that is let pass. */
const ALLOWED: Record<Job, number> = { fixed: 2, whole: SCALE * 1.5 };
const JITTER_MS = 8;

export async function benchScaling(bench: Bench): Promise<void> {
  const [usual, large] = [await timeAll(bench, bench.scale), await timeAll(bench, bench.scale * SCALE)];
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
    `Usual size is ${USUAL.sessions * bench.scale} sessions and a ${round((USUAL.bytes * bench.scale) / MB)} MB transcript. The context is the same in both.`,
  );
  bench.report.table([["WORK", "JOB", "USUAL, MS", `${SCALE}×, MS`, "GROWTH", ""], ...rows.map(({ cells }) => cells)]);
  // A line's name is a method or a command, and perhaps an option or a remark.
  const timedNames = new Set([...usual.keys()].map((name) => name.split(/,| --/)[0]));
  const untimed = [...Object.keys(methods), ...commandsUnder(createProgram())].filter((name) => !timedNames.has(name));
  if (untimed.length > 0) console.log(`Not timed: ${untimed.join(", ")}.`);
  bench.report.limit("Methods and commands that are not timed", untimed.length, 0, "items");
  bench.report.limit("Work that grows faster than its job", rows.filter(({ holds }) => !holds).length, 0, "items");
}

async function timeAll({ model, scratch }: Bench, scale: number): Promise<Timings["byName"]> {
  const folder = mkdtempSync(join(scratch, "scaling-"));
  const user = join(folder, "user");
  const home = ownHome({ HOME: user, TIDEMARK_USER_DIR: user });
  writeHome(home, {
    name: "scaling",
    sessions: USUAL.sessions * scale,
    rows: "small",
    transcripts: [USUAL.bytes * scale],
  });
  const file = transcriptOf(home, 0);
  const pictureId = await endWithSameContext(file);
  model.respond("OK");

  const timings = new Timings();
  const catalogue = await startModelServer({ routes: { "/v1/models": { data: [{ id: "model" }] } } });
  const standIn = await listenAsOpenClaw();
  try {
    const theirs = join(folder, "openclaw");
    writeOpenClawHome(theirs, USUAL.sessions * scale, file, standIn.port);
    await using(new Tidemark({ home, model }, user), async (own) => {
      await timings.record("tidemark serve", "whole", () => own.start());
      const scene = { file, pictureId, model, catalogue: catalogue.url };
      for (let pass = 0; pass < ROUNDS; pass++) await tourMethods(timings.callsTo(own), scene);
      await own.stop();
      await tourCommands(timings.commandsOf(own), file);
      await timings.record("tidemark keys set", "fixed", () => own.cliWithInput("spare-key", "keys", "set", "spare"));
      await timings.record("tidemark keys list", "fixed", () => own.cli("keys", "list"));
      await timings.record("tidemark keys remove", "fixed", () => own.cli("keys", "remove", "spare"));
    });
    await using(new Tidemark({ home: theirs, model }, join(folder, "other-user")), async (own) => {
      await own.start();
      for (let pass = 0; pass < ROUNDS; pass++) await tourOpenClawMethods(timings.callsTo(own));
      await own.stop();
      await tourOpenClawCommands(timings.commandsOf(own));
    });
  } finally {
    standIn.close();
    await catalogue.close();
  }
  return timings.byName;
}
