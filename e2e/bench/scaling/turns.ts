import assert from "node:assert/strict";
import { join } from "node:path";
import type { Bench } from "../bench.ts";
import { Tidemark, using } from "../contenders.ts";
import { keyOf, MB, transcriptOf, writeHome } from "../data/homes.ts";
import { median, timeChecked } from "../measure.ts";
import { round } from "../report.ts";
import { endWithSameContext } from "./same-context.ts";

const TRANSCRIPTS = [0, 100 * MB];
const ROUNDS = 21;

/** A whole turn against an instant model must not slow down with the history behind its context. */
export async function benchTurns({ report, model, scratch }: Bench): Promise<void> {
  const home = join(scratch, "turns");
  writeHome(home, { name: "turns", sessions: TRANSCRIPTS.length, rows: "small", transcripts: TRANSCRIPTS });
  for (const index of TRANSCRIPTS.keys()) await endWithSameContext(transcriptOf(home, index));
  model.respond("OK");
  const samples = TRANSCRIPTS.map((): number[] => []);
  await using(
    new Tidemark({ home, model, compaction: { memoryFlush: { enabled: false } } }, join(scratch, "user")),
    async (own) => {
      await own.start();
      for (let pass = 0; pass < ROUNDS; pass++) {
        for (const [index, taken] of samples.entries()) {
          const turn = () => own.gateway.call("chat.send", { key: keyOf(index), text: "Go on.", wait: true });
          taken.push(await timeChecked(turn, ({ outcome }) => assert.equal(outcome?.reply, "OK")));
        }
      }
    },
  );
  const [short = 0, long = 0] = samples.map(median);
  report.limit(`A turn after 100 MB of history (${round(short)} ms after none)`, long, short * 1.5);
}
