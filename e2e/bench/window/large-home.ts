import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { App, expect } from "../../support/app.ts";
import { ChatWindow } from "../../support/model-story.ts";
import type { Bench } from "../bench.ts";
import { OURS, using, writeConfig } from "../contenders.ts";
import { LAST_WORDS, NEEDLES } from "../data/conversation.ts";
import { cachedHome, HUGE_HOME, titleOf } from "../data/homes.ts";
import { median, percentile } from "../measure.ts";
import { round } from "../report.ts";
import { benchEndurance } from "./endurance.ts";
import { openSession, pressCompact } from "./gestures.ts";
import { framesAfterKey, paintedAt, reportStalls, scrollFrames, TIMELINE } from "./watch.ts";

const FRAME_MS = 1000 / 60;
const IMMEDIATE_MS = 100;

/** The real window on 50,000 sessions and a 1 GB transcript, for a new user: nothing is indexed or cached. */
export async function benchLargeHome(bench: Bench): Promise<void> {
  const { report, model } = bench;
  await using(await App.create(), async (app) => {
    cpSync(await cachedHome(HUGE_HOME, OURS), app.home, { recursive: true });
    writeConfig({ home: app.home, model, compaction: { memoryFlush: { enabled: false } } });
    const page = await app.launch();
    const window = new ChatWindow(page);
    await paintedAt(page, "article", LAST_WORDS);

    await reportStalls(report, app, "reading 1 GB and counting", async () => {
      await paintedAt(page, TIMELINE);
      await paintedAt(page, "[role=meter]");
    });

    await window.showTab("Branches");
    await paintedAt(page, "[role=option]", "Latest");
    const lists = [
      ["the sessions", window.sessions, 60],
      ["the transcript", window.transcript, -60],
      ["the tree", window.inspector.getByRole("listbox"), -60],
    ] as const;
    for (const [name, list, pixels] of lists) {
      const gaps = await scrollFrames(list, pixels);
      const work = `Frame time scrolling ${name} (median ${round(median(gaps))}, worst ${round(Math.max(...gaps))}), 95th percentile`;
      report.limit(work, percentile(gaps, 0.95), FRAME_MS * 1.5);
    }
    await window.showTab("Context");
    await window.sessions.evaluate((list) => list.scrollTo(0, 0));

    const switches: number[] = [];
    for (const index of [1, 2, 3, 4, 5, 6, 7, 0]) switches.push(await openSession(page, index));
    report.limit("Switch of session, to its messages painted", median(switches), IMMEDIATE_MS);

    await reportStalls(report, app, "compacting the 1 GB session", () => pressCompact(page));

    const pins: number[] = [];
    for (const index of [1, 2, 3, 4, 5]) {
      await openSession(page, index);
      const pinned = `[data-group=pinned][aria-label="${titleOf(index)}"]`;
      pins.push(await framesAfterKey(page, "ControlOrMeta+Shift+P", pinned));
    }
    report.limit("Pin, from the key to the frame that shows it", median(pins), 1, "frames");

    await benchEndurance(bench, app, window);

    const typed = `${NEEDLES[0]} and the rest of a long query`;
    await app.chooseMenu("search");
    const field = page.locator("[role=dialog] input");
    await field.waitFor();
    await reportStalls(report, app, "indexing for search and typing", () => page.keyboard.type(typed, { delay: 80 }));
    await expect(field).toHaveValue(typed);
    console.log("No keystroke was dropped.");
    assert.deepEqual(app.pageErrors, []);
  });
}
