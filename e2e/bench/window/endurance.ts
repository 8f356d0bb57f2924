import type { App } from "../../support/app.ts";
import type { ChatWindow } from "../../support/model-story.ts";
import type { Bench } from "../bench.ts";
import { Writer } from "../data/writer.ts";
import { residentMegabytes } from "../measure.ts";
import { round } from "../report.ts";
import { openSession } from "./gestures.ts";
import { paintedAt } from "./watch.ts";

/** An hour of one reply a minute, after a quarter of an hour in which the caches fill. */
const [WARM_UP, TURNS] = [15, 60];
const SESSIONS = 5;
const FLAT = 1.15;

/** Streams replies and switches session as fast as the window goes, and compares memory before and after. */
export async function benchEndurance({ report, model }: Bench, app: App, window: ChatWindow): Promise<void> {
  const { page } = app;
  const writer = new Writer("endurance");
  const inspector = await page.context().newCDPSession(page);

  async function play(from: number, count: number): Promise<{ heap: number; resident: number }> {
    for (let turn = from; turn < from + count; turn++) {
      const end = `End of reply ${turn}.`;
      model.respond({ text: `${writer.prose(12)}\n\n\`\`\`ts\n${writer.code(2)}\`\`\`\n\n${end}`, pieceDelayMs: 1 });
      await openSession(page, 1 + (turn % SESSIONS));
      await window.send(writer.prose(2));
      await paintedAt(page, "article[data-entry]", end);
    }
    await inspector.send("HeapProfiler.collectGarbage");
    const { usedSize } = await inspector.send("Runtime.getHeapUsage");
    return { heap: usedSize / 1e6, resident: residentMegabytes(Number(app.electron.process().pid)) };
  }

  const before = await play(0, WARM_UP);
  const after = await play(WARM_UP, TURNS);
  for (const [name, field] of [
    ["The page's heap", "heap"],
    ["All processes' memory", "resident"],
  ] as const) {
    const work = `${name} after ${TURNS} streamed replies and switches, from ${round(before[field])} MB`;
    report.limit(work, after[field], before[field] * FLAT, "MB");
  }
}
