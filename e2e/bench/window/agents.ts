import assert from "node:assert/strict";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { App } from "../../support/app.ts";
import type { Bench } from "../bench.ts";
import { OURS, using } from "../contenders.ts";
import { hugeIndexOf, PROGRAM_NAMES, requestOf, smallIndexOf, writeAgentSessions } from "../data/agent-sessions.ts";
import { cachedFolder, MB } from "../data/homes.ts";
import { round } from "../report.ts";
import { openSessionTitled } from "./gestures.ts";
import { timeLaunches } from "./launch.ts";
import { paintedAt, reportStalls, SESSION_ROW, TIMELINE } from "./watch.ts";

/** A first page this much later than a small session's is still as quick, to the eye and within the noise. */
const AS_QUICK_MS = 50;

/** The real window, for a user who has no home but thousands of sessions of Claude Code, Codex and pi. */
export async function benchAgents({ report, scale }: Bench): Promise<void> {
  const sessions = 5000 * scale;
  const plan = { name: `agents-${sessions}`, sessions, bytes: 5000 * MB * scale, hugeBytes: 700 * MB * scale };
  const data = await cachedFolder(plan, OURS, (folder) => writeAgentSessions(folder, plan));
  await using(await App.create(), async (app) => {
    for (const name of readdirSync(data)) symlinkSync(join(data, name), join(app.folder, "user", name), "junction");

    const started = Date.now();
    const page = await app.launch({ home: null });
    let [first, whole] = [0, 0];
    await reportStalls(report, app, `reading ${round(sessions)} sessions for the first time`, async () => {
      first = (await paintedAt(page, SESSION_ROW)) - started;
      whole = (await listedAt(page, sessions)) - started;
    });
    console.log(`First launch: the first rows after ${round(first)} ms, and all after ${round(whole)} ms.`);
    await app.quit();

    const { ours, empty } = await timeLaunches(app, { home: null }, Math.ceil(15 * scale));
    const work = "Launch to the list painted, once seen, against an empty window";
    report.compare({ work, ours, others: { Electron: empty }, target: 1 / 1.5 });

    for (const [program, name] of PROGRAM_NAMES.entries()) {
      const fresh = await app.launch({ home: null });
      await paintedAt(fresh, SESSION_ROW);
      // So that neither of the two pays for what loads on first use.
      await openSessionTitled(fresh, requestOf(program));
      await paintedAt(fresh, TIMELINE);
      const small = await openSessionTitled(fresh, requestOf(smallIndexOf(program)));
      await paintedAt(fresh, TIMELINE);
      const huge = `${round(plan.hugeBytes / MB)} MB of ${name}`;
      await reportStalls(report, app, `opening, reading and counting ${huge}`, async () => {
        const took = await openSessionTitled(fresh, requestOf(hugeIndexOf(program)));
        report.limit(`First page of ${huge} (of a small session: ${round(small)} ms)`, took, small + AS_QUICK_MS);
        await paintedAt(fresh, TIMELINE);
      });
      await app.quit();
    }
    assert.deepEqual(app.pageErrors, []);
  });
}

/** When the list came to hold so many sessions. */
async function listedAt(page: Page, count: number): Promise<number> {
  await page.waitForFunction(
    ([selector, wanted]) => document.querySelector(selector)?.getAttribute("aria-setsize") === String(wanted),
    [SESSION_ROW, count] as const,
    { polling: 50, timeout: 300_000 },
  );
  return Date.now();
}
