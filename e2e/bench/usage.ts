import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { chmodSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ensureCcusage } from "../interop/install.ts";
import { App } from "../support/app.ts";
import type { Bench } from "./bench.ts";
import { OURS, using } from "./contenders.ts";
import { cachedFolder, MB } from "./data/homes.ts";
import { type Spent, writeSpending } from "./data/spending.ts";
import { medianOf, timeChecked } from "./measure.ts";
import { round } from "./report.ts";
import { paintedAt, SESSION_ROW, timeClick } from "./window/watch.ts";

const TIDEMARK = join(import.meta.dirname, "../../dist/node/tidemark.js");
const SAMPLES = { most: 7, patienceMs: 20_000 };

/** `tidemark usage` beside ccusage, and the Usage screen, on a gigabyte of Claude Code's sessions. */
export async function benchUsage({ report, scale, peers }: Bench): Promise<void> {
  const plan = { name: `spending-${1000 * scale}`, sessions: 1000 * scale, bytes: 1000 * MB * scale };
  const data = await cachedFolder(plan, OURS, (folder) => {
    const spent = writeSpending(folder, plan);
    writeFileSync(join(folder, "spent.json"), JSON.stringify(spent));
  });
  const spent: Spent = JSON.parse(readFileSync(join(data, "spent.json"), "utf8"));
  const size = `${round(plan.bytes / MB)} MB`;

  await using(await App.create(), async (app) => {
    symlinkSync(join(data, ".claude"), join(app.folder, "user", ".claude"), "junction");
    const costs: number[] = [];
    const time = (program: string, ...args: string[]): Promise<number> =>
      timeChecked(
        () => promisify(execFile)(program, [...args, "--json"], { env: app.env, maxBuffer: 2 ** 28 }),
        ({ stdout }) => {
          const { totals } = JSON.parse(stdout);
          const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens = totals.cacheCreationTokens } = totals;
          assert.deepEqual({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }, spent);
          costs.push(totals.cost ?? totals.totalCost);
        },
      );
    const timeOurs = (): Promise<number> => time("node", TIDEMARK, "usage");
    const others: Record<string, number> = {};
    if (peers.length > 0) {
      const ccusage = ensureCcusage();
      chmodSync(ccusage, 0o755);
      others.ccusage = await medianOf(() => time(ccusage, "claude", "daily", "--offline"), SAMPLES);
    }
    const cold = await medianOf(() => {
      for (const name of ["usage", "sources"])
        rmSync(join(app.env.TIDEMARK_USER_DIR as string, "cache", name), { recursive: true, force: true });
      return timeOurs();
    }, SAMPLES);
    report.compare({ work: `Usage of ${size}, with no index`, ours: cold, others, target: 1 / 1.5 });
    report.compare({ work: `Usage of ${size}, with one`, ours: await medianOf(timeOurs, SAMPLES), others, target: 4 });
    console.log(
      `Every run gave the generator's token totals, and a cost from $${Math.min(...costs).toFixed(2)} to $${Math.max(...costs).toFixed(2)}.`,
    );

    const page = await app.launch({ home: null });
    await paintedAt(page, SESSION_ROW);
    const press = (name: string) => (): Promise<void> =>
      page.click(`button:is([aria-label="${name}"], :text-is("${name}"))`);
    await press("Usage")();
    await press("All time")();
    const drawn = '[aria-label="Totals"][aria-busy="false"]';
    await paintedAt(page, drawn);
    const took = await medianOf(async () => {
      await press("Usage")();
      await paintedAt(page, "main:has(article)");
      return timeClick(page, press("Usage"), drawn, "Cost");
    }, SAMPLES);
    report.limit(`The Usage screen on all of ${size}, from the click to its figures`, took, 100);
    assert.deepEqual(app.pageErrors, []);
  });
}
