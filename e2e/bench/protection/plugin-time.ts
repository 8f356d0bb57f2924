import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, utimesSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StoredRecord } from "../../../gateway/conversation/format.ts";
import type { createPlugin, OpenClaw } from "../../../gateway/protect/openclaw/plugin.ts";
import type { createExtension, Pi } from "../../../gateway/protect/pi/extension.ts";
import { BUNDLE, locateProtection } from "../../../gateway/protect/protector.ts";
import { isRecord } from "../../../gateway/shared/json.ts";
import { sessionsFolder } from "../../support/plain-home.ts";
import type { Bench } from "../bench.ts";
import { Chain, writeTurn } from "../data/conversation.ts";
import { keyOf, MB, transcriptOf, writeHome } from "../data/homes.ts";
import { Writer } from "../data/writer.ts";
import { median, percentile, timed } from "../measure.ts";
import { round } from "../report.ts";
import { chooseEverywhere, PAUSE_MS } from "./user.ts";

const BUILT_BUNDLES = join(import.meta.dirname, "../../../dist/node/protect");
const MOST_MS = 10;
const SAMPLES = 5;
const TURNS_IN_A_CONTEXT = 40;
/** As many as OpenClaw keeps by default. */
const SESSIONS = 500;
/** For the first reading, which begins with the program. */
const START_MS = 8000;

/** A program's part: it calls the built plugin as the real one does. */
interface Host {
  start(): Promise<unknown>;
  endCompaction(): Promise<unknown>;
  /** What was added to the request. */
  beginTurn(session?: number): Promise<string>;
}

/** The long session, as it grows. */
interface Conversation {
  entries: StoredRecord[];
  messages: StoredRecord[];
}

/** What the plugins of OpenClaw and pi add to a turn, on a session of 100 MB. */
export async function benchPluginTime({ report, scratch }: Bench): Promise<void> {
  const home = join(scratch, "plugin-home");
  writeHome(home, { name: "plugin", sessions: SESSIONS, rows: "6 KB", transcripts: [100 * MB] });
  const file = transcriptOf(home, 0);
  const lines = readFileSync(file, "utf8").trimEnd().split("\n").slice(1);
  const conversation: Conversation = { entries: lines.splice(0).map((line) => JSON.parse(line)), messages: [] };
  const writer = new Writer("plugin turns");
  const chain = new Chain(writer);
  chain.leafId = conversation.entries.at(-1)?.id as string;

  function append(added: Parameters<Chain["add"]>[0][]): void {
    const entries: StoredRecord[] = added.map((entry) => chain.add(entry));
    appendFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    conversation.entries.push(...entries);
    conversation.messages.push(...entries.map(({ message }) => message).filter(isRecord));
  }

  function compact(): void {
    append([{ type: "compaction", summary: "Work goes on.", firstKeptEntryId: chain.leafId }]);
    const timestamp = Date.parse(conversation.entries.at(-1)?.timestamp as string);
    conversation.messages = [{ role: "compactionSummary", timestamp }];
  }

  async function measure(name: string, config: string, host: Host): Promise<void> {
    async function takeTurn(expected = "Files changed"): Promise<number> {
      const [ms, added] = await timed(host.beginTurn);
      assert.ok(added.includes(expected), `${name} did not add "${expected}".`);
      append([...writeTurn(writer, conversation.entries.length)]);
      return ms;
    }

    compact();
    await host.start();
    await sleep(START_MS);
    const first = await takeTurn();
    const [ordinary, compacted, apart, edited]: [number[], number[], number[], number[]] = [[], [], [], []];
    for (let sample = 0; sample < SAMPLES; sample++) {
      compact();
      apart.push((await timed(host.endCompaction))[0]);
      compacted.push(await takeTurn());
      for (let turn = 1; turn < TURNS_IN_A_CONTEXT; turn++) ordinary.push(await takeTurn());
      const rule = `Ask Dana about order ${sample} first.`;
      for (const action of ["keep", "retire"] as const) {
        chooseEverywhere(config, action, rule);
        await sleep(PAUSE_MS);
        edited.push(await takeTurn(action === "keep" ? rule : undefined));
      }
    }
    report.limit(`${name}, an ordinary turn`, median(ordinary), MOST_MS);
    report.limit(
      `The same, 95th percentile (at most ${round(Math.max(...ordinary))} ms)`,
      percentile(ordinary, 0.95),
      MOST_MS,
    );
    report.limit("The first turn after a start", first, MOST_MS);
    report.limit("The turn after a compaction", median(compacted), MOST_MS);
    report.limit(`The turn after Keep or Retire (at most ${round(Math.max(...edited))} ms)`, median(edited), MOST_MS);
    console.log(`Reading, as each compaction ends: ${round(median(apart))} ms`);
  }

  const openClaw = playOpenClaw(join(scratch, "openclaw-config"), home, conversation);
  await measure("OpenClaw's plugin", join(scratch, "openclaw-config"), openClaw);
  const unread: number[] = [];
  for (let back = 1; back <= 9; back++) unread.push((await timed(() => openClaw.beginTurn(SESSIONS / 2 + back)))[0]);
  report.limit("The first turn of a short session that it has not read", median(unread), MOST_MS);
  await measure("pi's extension", join(scratch, "pi-config"), playPi(join(scratch, "pi-config"), conversation));
}

function install<Bundle>(config: string, id: string, home: string): [folder: string, bundle: Bundle] {
  const folder = locateProtection(config, id, home);
  mkdirSync(folder, { recursive: true });
  copyFileSync(join(BUILT_BUNDLES, `${id}.cjs`), join(folder, BUNDLE));
  return [folder, createRequire(import.meta.url)(join(folder, BUNDLE))];
}

function playOpenClaw(config: string, home: string, conversation: Conversation): Host {
  const [folder, bundle] = install<{ createPlugin: typeof createPlugin }>(config, "openclaw", home);
  const hooks: Record<string, Parameters<OpenClaw["on"]>[1]> = {};
  bundle.createPlugin({ folder, home })({ on: (name, handle) => Object.assign(hooks, { [name]: handle }) });
  const store = join(sessionsFolder(home), "sessions.json");
  const rows = JSON.parse(readFileSync(store, "utf8"));
  let turns = 0;
  return {
    start: async () => hooks.gateway_start?.({}, {}),
    endCompaction: async () => hooks.after_compaction?.({}, { sessionKey: keyOf(0) }),
    async beginTurn(index = 0): Promise<string> {
      // OpenClaw saves its store at every turn.
      utimesSync(store, new Date(), new Date());
      const context = { sessionKey: keyOf(index), sessionId: rows[keyOf(index)].sessionId, runId: `${++turns}` };
      return (await hooks.before_prompt_build?.(conversation, context))?.appendSystemContext ?? "";
    },
  };
}

function playPi(config: string, conversation: Conversation): Host {
  const [, bundle] = install<{ register: ReturnType<typeof createExtension> }>(config, "pi", config);
  const handlers: Record<string, Parameters<Pi["on"]>[1]> = {};
  bundle.register({ on: (name, handle) => Object.assign(handlers, { [name]: handle }) });
  const sessionManager = { getSessionId: () => "long", getHeader: () => null, getBranch: () => conversation.entries };
  const fire = async (name: string, messages: StoredRecord[] = []): Promise<unknown> =>
    handlers[name]?.({ messages }, { cwd: config, sessionManager });
  return {
    start: () => fire("session_start"),
    endCompaction: () => fire("session_compact"),
    async beginTurn(): Promise<string> {
      const summary = { ...conversation.messages[0], summary: "" };
      await fire("context", [summary, ...conversation.messages.slice(1)]);
      return summary.summary;
    },
  };
}
