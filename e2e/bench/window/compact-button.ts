import { App, expect } from "../../support/app.ts";
import { MainWindow } from "../../support/pages.ts";
import type { Bench } from "../bench.ts";
import { using } from "../contenders.ts";
import { MB, writeHome } from "../data/homes.ts";
import { medianOf } from "../measure.ts";
import { round } from "../report.ts";
import { pressCompact } from "./gestures.ts";

/** A day's coding: about a thousand entries, two earlier compactions, and a context that is nearly full again. */
const BYTES = 2.2 * MB;

export async function benchCompactButton({ report }: Bench): Promise<void> {
  let sizes = "";
  async function compactOnce(app: App): Promise<number> {
    writeHome(app.home, { name: "coding", sessions: 1, rows: "small", transcripts: [BYTES] });
    const window = new MainWindow(await app.launch());
    await window.chart.waitFor();
    await expect.poll(() => window.tokens()).toBeGreaterThan(100_000);
    const before = await window.tokens();
    const ms = await pressCompact(app.page);
    await expect.poll(() => window.tokens()).toBeLessThan(before / 5);
    sizes = `${round(before)} to ${round(await window.tokens())} tokens`;
    return ms;
  }
  const ms = await medianOf(async () => using(await App.create(), compactOnce), { most: 3, patienceMs: 20_000 });
  report.limit(`Compact button with no model, ${sizes}`, ms, 1000);
}
