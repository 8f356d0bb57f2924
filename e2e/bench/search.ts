import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { isOnPath } from "../../gateway/runtime/programs.ts";
import { sessionsFolder } from "../support/plain-home.ts";
import type { Bench } from "./bench.ts";
import { OURS, Tidemark, using } from "./contenders.ts";
import { NEEDLES } from "./data/conversation.ts";
import { cachedHome, type HomePlan, HUGE_HOME } from "./data/homes.ts";
import { medianOf, timeChecked, timed } from "./measure.ts";
import { round } from "./report.ts";

/** Few files, which suits ripgrep best. */
const GIGABYTE_HOME: HomePlan = { ...HUGE_HOME, name: "gigabyte", sessions: 21 };
const HITS = 50;
const COMMON_WORD = "invoice";

export async function benchSearch({ report, model }: Bench): Promise<void> {
  const home = await cachedHome(GIGABYTE_HOME, OURS);
  const hasRipgrep = isOnPath("rg");
  if (!hasRipgrep) console.log("ripgrep (rg) is not on PATH, so there is nothing to compare with.");

  /** Counting spares ripgrep all printing. */
  async function countLines(text: string): Promise<number> {
    const args = ["--count", "--no-filename", "--ignore-case", "--fixed-strings", "--no-ignore", text];
    const { stdout } = await promisify(execFile)("rg", [...args, sessionsFolder(home)]);
    return stdout.split("\n").reduce((sum, count) => sum + Number(count), 0);
  }

  await using(new Tidemark({ home, model }), async (own) => {
    await own.start();
    const search = (text: string, limit = HITS) => own.gateway.call("search.query", { text, limit });
    const [indexing] = await timed(() => search(COMMON_WORD));
    console.log(`Bringing the index up to date, which builds it on the first run: ${round(indexing / 1000)} s`);
    for (const text of [...NEEDLES, COMMON_WORD]) {
      const ours = await medianOf(() =>
        timeChecked(
          () => search(text),
          ({ hits, complete }) => {
            assert.ok(complete && hits.length > 0);
            for (const { snippet } of hits) assert.ok(snippet.toLowerCase().includes(text));
          },
        ),
      );
      if (hasRipgrep && text !== COMMON_WORD)
        assert.equal((await search(text, 1000)).hits.length, await countLines(text));
      const ripgrep = (): Promise<number> => timeChecked(() => countLines(text), assert.ok);
      const others: Record<string, number> = hasRipgrep ? { ripgrep: await medianOf(ripgrep, { most: 5 }) } : {};
      report.compare({ work: `Search of 1 GB for "${text}", first ${HITS} hits`, ours, others, target: 10 });
    }
  });
}
