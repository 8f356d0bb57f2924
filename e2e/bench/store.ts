import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Bench } from "./bench.ts";
import { type Contender, onEach } from "./contenders.ts";
import { keyOf, storeHome } from "./data/homes.ts";
import type { RowSize } from "./data/rows.ts";
import { times } from "./data/writer.ts";
import { medianOf, residentMegabytes, timeChecked } from "./measure.ts";

const SETTLE_MS = 5000;
const ROWS = {
  start: { work: "Gateway start to first list", target: 20 },
  command: { work: "sessions --json, whole process", target: 10 },
  page: { work: "List 100 rows", target: 4 },
  all: { work: "List all 5,000", target: 10 },
  pin: { work: "Pin, durable" },
  memory: { work: "Idle memory", target: 3, unit: "MB" },
};
type Figures = Record<keyof typeof ROWS, number>;

export async function benchStore(bench: Bench, rows: RowSize): Promise<void> {
  const plan = storeHome(rows);
  const { ours, others } = await onEach(plan, bench, (contender) => measure(contender, plan.sessions));
  for (const name of Object.keys(ROWS) as (keyof Figures)[]) {
    const goal = rows === "small" || name === "pin" ? {} : { target: 2, against: "2026.7.1" };
    bench.report.compare({ ...ROWS[name], ...goal, ours: ours[name], others: others((figures) => figures[name]) });
  }
  if (rows === "small") bench.starts = others(({ start }) => start);
}

async function measure(contender: Contender, sessions: number): Promise<Figures> {
  const expectNewest = (count: number) => (listed: { key: string }[]) =>
    assert.deepEqual(listed.map(({ key }) => key).sort(), times(count, keyOf).sort());
  const expectCount = (listed: unknown[]): void => assert.equal(listed.length, 100);

  const runCommand = (): Promise<number> =>
    timeChecked(
      () => contender.cli("sessions", "--json"),
      (output) => {
        const printed = JSON.parse(output);
        assert.equal(printed.totalCount, sessions);
        expectCount(printed.sessions);
      },
    );
  const command = await medianOf(runCommand, { most: 9 });

  async function restart(): Promise<number> {
    await contender.stop();
    return timeChecked(() => contender.start().then(() => contender.list(100)), expectCount);
  }
  const start = await medianOf(restart, { most: 7, patienceMs: 18_000 });
  await sleep(SETTLE_MS);
  const memory = residentMegabytes(contender.pid);

  const page = await medianOf(() => timeChecked(() => contender.list(100), expectNewest(100)));
  const all = await medianOf(() => timeChecked(() => contender.list(sessions), expectNewest(sessions)));

  // A pin may count as an update, so only sessions that are among the newest anyway are pinned.
  async function pinAndUnpin(round: number): Promise<number> {
    const ms = await timeChecked(() => contender.pin(keyOf(50 + round), true), assert.ok);
    assert.equal((await contender.list(1))[0]?.key, keyOf(50 + round));
    assert.equal(await contender.pin(keyOf(50 + round), false), false);
    return ms;
  }
  return { start, command, page, all, pin: await medianOf(pinAndUnpin), memory };
}
