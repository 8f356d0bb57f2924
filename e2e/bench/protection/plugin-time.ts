import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, utimesSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { createPlugin, OpenClaw, PromptAddition } from "../../../gateway/protect/openclaw/plugin.ts";
import { BUNDLE, locateProtection } from "../../../gateway/protect/protector.ts";
import { sessionsFolder } from "../../support/plain-home.ts";
import type { Bench } from "../bench.ts";
import { Chain, writeTurn } from "../data/conversation.ts";
import { keyOf, MB, transcriptOf, writeHome } from "../data/homes.ts";
import { Writer } from "../data/writer.ts";
import { median, percentile, timed } from "../measure.ts";
import { round } from "../report.ts";

const BUILT_BUNDLE = join(import.meta.dirname, "../../../dist/node/protect/openclaw.cjs");
const MOST_MS = 10;
const COMPACTIONS = 5;
const TURNS_IN_A_CONTEXT = 40;
/** As many as OpenClaw keeps by default. */
const SESSIONS = 500;

/** What OpenClaw's plugin adds to a turn, on a session of 100 MB. The built plugin's hooks are called as OpenClaw calls them. */
export async function benchPluginTime({ report, scratch }: Bench): Promise<void> {
  const home = join(scratch, "plugin-home");
  writeHome(home, { name: "plugin", sessions: SESSIONS, rows: "6 KB", transcripts: [100 * MB] });
  const folder = locateProtection(join(scratch, "plugin-config"), "openclaw", home);
  mkdirSync(folder, { recursive: true });
  copyFileSync(BUILT_BUNDLE, join(folder, BUNDLE));
  const bundle: { createPlugin: typeof createPlugin } = createRequire(import.meta.url)(join(folder, BUNDLE));
  const hooks: Record<string, Parameters<OpenClaw["on"]>[1]> = {};
  bundle.createPlugin({ folder, home })({ on: (name, handle) => Object.assign(hooks, { [name]: handle }) });

  const [file, store] = [transcriptOf(home, 0), join(sessionsFolder(home), "sessions.json")];
  const rows = JSON.parse(readFileSync(store, "utf8"));
  const writer = new Writer("plugin turns");
  const chain = new Chain(writer);
  chain.leafId = JSON.parse(readFileSync(file).subarray(-MB).toString().trimEnd().split("\n").at(-1) ?? "").id;
  let [messages, turns] = [[] as unknown[], 0];

  function append(entries: Parameters<Chain["add"]>[0][]): void {
    appendFileSync(file, entries.map((entry) => `${JSON.stringify(chain.add(entry))}\n`).join(""));
    messages.push(...entries.flatMap(({ message }) => message ?? []));
    // OpenClaw saves its store at every turn.
    utimesSync(store, new Date(), new Date());
  }

  async function beginTurn(index = 0): Promise<[ms: number, added: PromptAddition | undefined]> {
    const context = { sessionKey: keyOf(index), sessionId: rows[keyOf(index)].sessionId, runId: `${++turns}` };
    return timed(async () => hooks.before_prompt_build?.({ messages }, context));
  }

  const [firstReading] = await timed(async () => {
    while (!(await beginTurn())[1]) assert.ok(turns < 100, "The plugin never finished reading the session.");
  });
  const [ordinary, following, apart]: [number[], number[], number[]] = [[], [], []];
  for (let compactions = 0; compactions < COMPACTIONS; compactions++) {
    append([{ type: "compaction", summary: "Work goes on.", firstKeptEntryId: chain.leafId }]);
    messages = [{ role: "compactionSummary", timestamp: compactions }];
    apart.push((await timed(async () => hooks.after_compaction?.({}, { sessionKey: keyOf(0) })))[0]);
    for (let turn = 0; turn < TURNS_IN_A_CONTEXT; turn++) {
      const [ms, added] = await beginTurn();
      assert.ok(added?.appendSystemContext?.includes("Files changed"));
      (turn === 0 ? following : ordinary).push(ms);
      append([...writeTurn(writer, turns)]);
    }
  }
  const starts: number[] = [];
  for (let index = 1; index <= 9; index++) {
    utimesSync(store, new Date(), new Date());
    starts.push((await beginTurn(index))[0]);
  }
  report.limit("OpenClaw's plugin, an ordinary turn", median(ordinary), MOST_MS);
  report.limit("The same, 95th percentile", percentile(ordinary, 0.95), MOST_MS);
  report.limit("The turn after a compaction", median(following), MOST_MS);
  console.log(`Reading, as each compaction ends: ${round(median(apart))} ms`);
  console.log(`A small session's first turn since OpenClaw started: ${round(median(starts))} ms`);
  console.log(`The first reading of the 100 MB session: ${round(firstReading)} ms`);
}
