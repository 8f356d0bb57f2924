import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ensurePeer, ensurePeerNode } from "../interop/install.ts";
import type { Bench } from "./bench.ts";
import { type Contender, OURS, onEach, PAGE_ENTRIES, Tidemark, using } from "./contenders.ts";
import { LAST_WORDS } from "./data/conversation.ts";
import { cachedHome, type HomePlan, HUGE_HOME, keyOf, MB, transcriptOf } from "./data/homes.ts";
import { times } from "./data/writer.ts";
import { median, medianOf, timeChecked } from "./measure.ts";
import type { Comparison } from "./report.ts";
import type { Probed } from "./transcript-probe.ts";

const LONG = 3;
/** Three long transcripts give three first reads for each start. A short one follows. */
const LONG_HOME: HomePlan = {
  name: "long",
  sessions: 4,
  rows: "small",
  transcripts: [...times(LONG, () => 100 * MB), MB],
};
/** What two timings of the same few milliseconds may differ by. */
const NOISE = 1.25;
const PROBES = 11;

export async function benchTranscripts(bench: Bench): Promise<void> {
  const { report, model, peers } = bench;
  const { ours, others } = await onEach(LONG_HOME, bench, (contender) => firstPages(contender, LONG));
  report.compare({ work: "First history page, 100 MB", ours, others: others((ms) => ms), target: 10 });

  const [huge, long] = [await cachedHome(HUGE_HOME, OURS), await cachedHome(LONG_HOME, OURS)];
  const onePage = (home: string): Promise<number> => using(new Tidemark({ home, model }), (own) => firstPages(own, 1));
  report.limit("First history page, 1 GB", await onePage(huge), (await onePage(long)) * NOISE);

  const peer = peers.includes("2026.7.1") ? transcriptOf(await cachedHome(LONG_HOME, "2026.7.1"), 0) : undefined;
  const probe = (...args: string[]): Probed => probeOften(bench.scratch, args);
  for (const work of ["context", "tree"]) {
    const own = probe(work, transcriptOf(long, 0));
    const theirs = peer ? probe(work, peer, ensurePeer("2026.7.1")) : undefined;
    if (theirs) assert.equal(own.count, theirs.count);
    const figures = (field: keyof Probed): Pick<Comparison, "ours" | "others"> => ({
      ours: own[field],
      others: theirs ? { "2026.7.1": theirs[field] } : {},
    });
    if (work === "context") {
      report.compare({ work: `Its context, ${own.count} messages`, ...figures("ms"), target: 10 });
    } else {
      report.compare({ work: `Its whole tree, ${own.count} entries`, ...figures("ms"), target: 2 });
      report.compare({ work: "The tree's memory", unit: "MB", ...figures("megabytes"), target: 4 });
    }
  }
}

/** The gateway has shown another session before, so that no program is charged for loading its own code. */
function firstPages(contender: Contender, count: number): Promise<number> {
  function expectLastPage(entries: unknown[]): void {
    assert.ok(entries.length >= PAGE_ENTRIES - 1);
    assert.ok(JSON.stringify(entries.at(-1)).includes(LAST_WORDS));
  }
  async function afterRestart(): Promise<number> {
    await contender.stop();
    await contender.start();
    expectLastPage(await contender.history(keyOf(LONG)));
    const samples: number[] = [];
    for (const key of times(count, keyOf))
      samples.push(await timeChecked(() => contender.history(key), expectLastPage));
    return median(samples);
  }
  return medianOf(afterRestart, { most: 7 });
}

function probeOften(scratch: string, args: string[]): Probed {
  const command = ["--expose-gc", join(import.meta.dirname, "transcript-probe.ts"), ...args];
  const env = { HOME: scratch, OPENCLAW_STATE_DIR: scratch };
  const runs = times(PROBES, (): Probed => {
    const output = execFileSync(ensurePeerNode(), command, { env, encoding: "utf8" });
    return JSON.parse(output.slice(output.lastIndexOf("\n")));
  });
  return runs.sort((a, b) => a.ms - b.ms)[PROBES >> 1] as Probed;
}
