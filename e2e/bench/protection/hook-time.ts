import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ClaudeCodeLog, CodexLog } from "../../../gateway/testing/agent-logs.ts";
import { BUILT } from "../../interop/agents/protection.ts";
import type { Bench } from "../bench.ts";
import { Writer } from "../data/writer.ts";
import { median } from "../measure.ts";
import { round } from "../report.ts";
import { readChats } from "../retention/chats.ts";
import { chooseEverywhere, PAUSE_MS } from "./user.ts";

const SESSION_BYTES = 100e6;
const CALLS_IN_A_TURN = 8;
/** About 200,000 tokens. */
const TURNS_IN_A_CONTEXT = 15;
const SAMPLES = 11;
const MOST_TIMES_NODE = 2.5;
const KEPT = "Ask Dana first.";

interface Session {
  id: string;
  log: ClaudeCodeLog | CodexLog;
  addCall(id: string, path: string, output: string): void;
}

function openClaudeCode(): Session {
  const log = new ClaudeCodeLog();
  function addCall(id: string, path: string, output: string): void {
    log.reply([{ type: "tool_use", id, name: "Edit", input: { file_path: path } }]);
    log.result(id, output);
  }
  return { id: "claude-code", log, addCall };
}

function openCodex(): Session {
  const log = new CodexLog();
  function addCall(id: string, path: string, output: string): void {
    log.reply({ type: "custom_tool_call", call_id: id, name: "exec", input: "await tools.apply_patch(patch)" });
    log.add("event_msg", { type: "patch_apply_end", changes: { [path]: { type: "update" } } });
    log.add("response_item", { type: "custom_tool_call_output", call_id: id, output });
  }
  return { id: "codex", log, addCall };
}

/** What the installed hooks cost on a session of 100 MB, in processor time, beside a Node that does nothing. */
export async function benchHookTime({ report, scratch }: Bench): Promise<void> {
  const writer = new Writer("hook");
  const said = readChats("development").flatMap(({ exchanges }) => exchanges);
  const paths = Array.from({ length: 300 }, () => writer.path());
  const outputs = Array.from({ length: 50 }, () => writer.words(800));
  for (const { id, log, addCall } of [openClaudeCode(), openCodex()]) {
    const user = join(scratch, `hook-${id}`);
    const env = { PATH: process.env.PATH, HOME: user, TIDEMARK_USER_DIR: user };
    mkdirSync(user);
    execFileSync("node", [join(BUILT, "node", "tidemark.js"), "protect", id, "--yes"], { env });
    const folder = join(user, "config", "protect", readdirSync(join(user, "config", "protect"))[0] ?? "");
    const file = join(user, "session.jsonl");
    const nothing = join(user, "nothing.cjs");
    writeFileSync(nothing, "");
    let [turns, written] = [0, 0];

    function addPrompt(): void {
      log.user(said[++turns % said.length]?.user ?? "");
      save();
    }

    function addWork(): void {
      const assistant = said[turns % said.length]?.assistant ?? "";
      for (let call = 0; call < CALLS_IN_A_TURN; call++)
        addCall(`call-${turns}-${call}`, writer.pick(paths), writer.pick(outputs));
      if (log instanceof CodexLog) log.reply(assistant);
      else log.reply([assistant]);
      save();
    }

    function addTurns(count: number, compacts = false): void {
      for (let turn = 0; turn < count; turn++) {
        addPrompt();
        addWork();
      }
      if (compacts) log.compact("Work goes on.");
      save();
    }

    function save(): void {
      appendFileSync(
        file,
        log.records
          .slice(written)
          .map((record) => `${JSON.stringify(record)}\n`)
          .join(""),
      );
      written = log.records.length;
    }

    function time(command: string[], event: object = {}): { ms: number; printed: string } {
      const input = JSON.stringify({ session_id: "long", transcript_path: file, ...event });
      const words = ["-c", 'TIMEFORMAT="%3U %3S"; time "$@"', "bash", ...command];
      const { stdout, stderr } = spawnSync("bash", words, { env, input, encoding: "utf8" });
      const [inUser = 0, inSystem = 0] = stderr.split(" ").map(Number);
      return { ms: 1000 * (inUser + inSystem), printed: stdout };
    }

    do addTurns(TURNS_IN_A_CONTEXT, true);
    while (statSync(file).size < SESSION_BYTES);
    const prepare = ["node", join(folder, "hook.cjs"), "--prepare", "long", file];
    const first = time(prepare);
    console.log(`\n${id}, ${turns} prompts. The first reading, apart from the host: ${round(first.ms)} ms`);
    const hook = ["sh", join(folder, "hook.sh")];
    const compaction = { hook_event_name: "SessionStart", source: "compact" };
    time(hook, compaction);
    const prompt = { hook_event_name: "UserPromptSubmit" };
    const choose = (action: "keep" | "retire"): void => chooseEverywhere(join(user, "config"), action, KEPT);
    const apart: number[] = [];
    // Codex has written its compaction by the time of the hook, and Claude Code has not.
    const compact = (): void => addTurns(0, log instanceof CodexLog);
    /** With the hook before the last prompt, as a host runs it. That prompt's turn is written later, and is left to read. */
    async function converse(count: number): Promise<void> {
      addTurns(count - 1);
      time(hook, prompt);
      addPrompt();
      await sleep(PAUSE_MS);
      addWork();
    }
    const cases = [
      { name: "Before a prompt", event: prompt, arrange: () => converse(1), gives: "" },
      {
        name: "After a compaction",
        event: compaction,
        arrange() {
          addTurns(TURNS_IN_A_CONTEXT);
          apart.push(time(prepare).ms);
          compact();
        },
        gives: "Files changed",
      },
      {
        name: "After a compaction that a prompt set off",
        event: compaction,
        arrange() {
          addTurns(TURNS_IN_A_CONTEXT);
          addPrompt();
          time(prepare);
          compact();
        },
        gives: "Files changed",
      },
      {
        name: "After a compaction that left no time to prepare",
        event: compaction,
        async arrange() {
          await converse(TURNS_IN_A_CONTEXT);
          compact();
        },
        gives: "Files changed",
      },
      {
        name: "Before a prompt, after a Keep",
        event: prompt,
        async arrange() {
          await converse(TURNS_IN_A_CONTEXT);
          choose("keep");
        },
        gives: KEPT,
      },
      {
        name: "Before a prompt, after a Retire",
        event: prompt,
        async arrange() {
          choose("keep");
          await converse(TURNS_IN_A_CONTEXT);
          choose("retire");
        },
        gives: "no longer apply",
      },
      { name: "Before the prompts that follow", event: prompt, arrange: () => converse(1), gives: "" },
    ];
    for (const { name, event, arrange, gives } of cases) {
      const [ours, empty]: [number[], number[]] = [[], []];
      for (let sample = 0; sample < SAMPLES; sample++) {
        await arrange();
        const { ms, printed } = time(hook, event);
        assert.ok(gives ? printed.includes(gives) : !printed, `${name}: ${printed}`);
        ours.push(ms);
        // What the hook has started is over before anything else is timed.
        if (event === prompt) await sleep(PAUSE_MS);
        empty.push(time(["node", nothing]).ms);
      }
      const work = `${name} (${id}, ${round(median(ours))} ms, at most ${round(Math.max(...ours))}, against ${round(median(empty))})`;
      report.limit(work, median(ours) / median(empty), MOST_TIMES_NODE, "times an empty Node");
    }
    console.log(`Preparing, apart from the host, while it summarises: ${round(median(apart))} ms`);
  }
}
