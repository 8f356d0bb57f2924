import { messageOf } from "../../../gateway/contract/errors.ts";
import { agentLimits } from "./agent.ts";
import { connectionLimits } from "./connections.ts";
import { fileLimits } from "./files.ts";
import { type Limit, MB } from "./limit.ts";
import { Scene } from "./scene.ts";
import { transcriptLimits } from "./transcripts.ts";
import { windowLimits } from "./window.ts";

const LIMITS = [...fileLimits, ...transcriptLimits, ...agentLimits, ...connectionLimits, ...windowLimits];
/** Wide enough for a slow machine: they catch a hang or a runaway, not a slowdown. */
const CAP_MS = 120_000;
const CAP_BYTES = 3072 * MB;

/** Tries each limit whose name matches, and prints a row for each size. Returns how many failed. */
export async function tryLimits(pattern: RegExp): Promise<number> {
  if (process.platform !== "linux") throw new Error("Memory is measured through /proc, so this needs Linux.");
  const chosen = LIMITS.filter(({ name }) => pattern.test(name));
  if (chosen.length === 0) throw new Error(`No limit matches. They are:\n${LIMITS.map(({ name }) => name).join("\n")}`);
  let failures = 0;
  for (const limit of chosen) for (const size of limit.sizes) if (!(await trySize(limit, size))) failures++;
  return failures;
}

async function trySize({ name, sizes, arrange, act, within, past }: Limit, size: number): Promise<boolean> {
  const scene = await Scene.create();
  const isPast = size !== sizes[0];
  let outcome = "";
  let fault: string | undefined;
  let began = performance.now();
  let took: number | undefined;
  try {
    await scene.serve();
    await arrange?.(scene, size);
    began = performance.now();
    const acting = act(scene, size).then((result) => JSON.stringify(result) ?? "done", messageOf);
    outcome = await capped(scene, acting);
    took = performance.now() - began;
    if (!(isPast ? past : within).test(outcome)) throw new Error(`expected ${isPast ? past : within}`);
    await capped(scene, scene.checkUnharmed(isPast));
  } catch (error) {
    fault = messageOf(error);
  }
  const row = [
    fault ? "FAIL" : "ok  ",
    name.padEnd(42),
    size.toLocaleString("en").padStart(14),
    `${((took ?? performance.now() - began) / 1000).toFixed(2)} s`.padStart(8),
    `${Math.round(scene.peakBytes() / MB)} MB`.padStart(8),
    outcome.slice(0, 1000).replaceAll(scene.app.home, "…").replace(/\s+/g, " ").slice(0, 110),
  ];
  console.log(row.join("  ") + (fault ? `\n      ${fault}` : ""));
  await scene.dispose();
  return !fault;
}

function capped<Result>(scene: Scene, work: Promise<Result>): Promise<Result> {
  const deadline = performance.now() + CAP_MS;
  return new Promise((resolve, reject) => {
    const watch = setInterval(() => {
      const excess = (scene.peakBytes() > CAP_BYTES && "memory") || (performance.now() > deadline && "time");
      if (!excess) return;
      clearInterval(watch);
      reject(new Error(`over the cap on ${excess}`));
    }, 20);
    work.then(resolve, reject).finally(() => clearInterval(watch));
  });
}
