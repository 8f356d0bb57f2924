import { execFileSync } from "node:child_process";

const MOST_SAMPLES = 15;
const PATIENCE_MS = 8000;

export async function timed<Value>(work: () => Promise<Value>): Promise<[ms: number, value: Value]> {
  const started = performance.now();
  const value = await work();
  return [performance.now() - started, value];
}

/** Times `work` alone, then checks its answer. */
export async function timeChecked<Value>(work: () => Promise<Value>, check: (value: Value) => void): Promise<number> {
  const [ms, value] = await timed(work);
  check(value);
  return ms;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

/** The median of up to `most` samples. Slow work gets fewer: no sample starts once the patience is spent. */
export async function medianOf(
  sample: (round: number) => Promise<number>,
  { most = MOST_SAMPLES, patienceMs = PATIENCE_MS } = {},
): Promise<number> {
  const deadline = performance.now() + patienceMs;
  const samples: number[] = [];
  while (samples.length < most && performance.now() < deadline) samples.push(await sample(samples.length));
  return median(samples);
}

/** The resident memory of a process and all that it started, in MB. */
export function residentMegabytes(pid: number): number {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = table.map((line) => line.trim().split(/\s+/).map(Number));
  const kibibytesOf = (root: number): number =>
    processes.reduce((sum, [id = 0, parent, size = 0]) => {
      if (id === root) return sum + size;
      return parent === root ? sum + kibibytesOf(id) : sum;
    }, 0);
  return (kibibytesOf(pid) * 1024) / 1e6;
}
