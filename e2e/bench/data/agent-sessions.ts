import { closeSync, futimesSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { sumOf } from "../../../gateway/shared/units.ts";
import { ClaudeCodeLog, CodexLog } from "../../../gateway/testing/agent-logs.ts";
import { assistant, toolCalls, toolResult, usage, user } from "../../../gateway/testing/entries.ts";
import { EPOCH, LAST_WORDS } from "./conversation.ts";
import { times, Writer } from "./writer.ts";

export interface AgentsPlan {
  name: string;
  sessions: number;
  /** Of all sessions together. */
  bytes: number;
  /** Of the one huge session that each program has. */
  hugeBytes: number;
}

/** Sessions are numbered from the newest, and go to the programs in turn. */
export const PROGRAM_NAMES = ["Claude Code", "Codex", "pi"];
/** Each program's small session comes first, after one for the window to open with, and then its huge one. */
export const smallIndexOf = (program: number): number => PROGRAM_NAMES.length + program;
export const hugeIndexOf = (program: number): number => 2 * PROGRAM_NAMES.length + program;
export const requestOf = (index: number): string => `Carry out task ${index}.`;

const SMALL_BYTES = 500_000;
const PROJECTS = 40;
const COMPACT_AT = 180_000;
const FIRST_TOKENS = 20_000;

/** One program's way of writing a session. */
interface SessionWriter {
  path: string;
  turn(request: string, output: string, answer: string, tokens: number): void;
  compact(summary: string): void;
  /** What has been added since the last call. */
  takeText(): string;
}

interface Session {
  id: string;
  cwd: string;
  /** As "2026-06-01T09-00-00". */
  started: string;
  /** The instructions and tools that the real programs store before the first reply. */
  preamble: string;
}

function writeClaudeCode({ id, cwd, preamble }: Session): SessionWriter {
  const log = new ClaudeCodeLog(id, cwd);
  let calls = 0;
  return {
    path: `.claude/projects/${cwd.replaceAll("/", "-")}/${id}.jsonl`,
    turn(request, output, answer, tokens) {
      log.user(request);
      if (calls === 0) log.add("attachment", { attachment: { type: "prompt_snapshot", systemPrompt: preamble } });
      const call = { type: "tool_use", id: `call-${calls++}`, name: "Bash", input: { command: "npm test" } };
      log.reply(["I will look.", call], tokens);
      log.result(call.id, output, { toolUseResult: { stdout: output } });
      log.reply([answer], tokens);
    },
    compact: (summary) => log.compact(summary),
    takeText: () => log.takeText(),
  };
}

function writeCodex({ id, cwd, started, preamble }: Session): SessionWriter {
  const log = new CodexLog(id, { cwd, base_instructions: { text: preamble.slice(0, 18_000) } });
  log.add("response_item", CodexLog.message("developer", preamble.slice(18_000)));
  let calls = 0;
  return {
    path: `.codex/sessions/${started.slice(0, 10).replaceAll("-", "/")}/rollout-${started}-${id}.jsonl`,
    turn(request, output, answer, tokens) {
      const call_id = `call-${calls++}`;
      log.user(request);
      log.reply({ type: "function_call", call_id, name: "exec_command", arguments: '{"cmd":"npm test"}' }, tokens);
      log.add("event_msg", { type: "item_completed", item: { type: "CommandExecution", aggregated_output: output } });
      log.add("response_item", { type: "function_call_output", call_id, output });
      log.reply(answer, tokens);
    },
    compact: (summary) => log.compact(summary),
    takeText: () => log.takeText(),
  };
}

function writePi({ id, cwd, started }: Session): SessionWriter {
  const timestamp = new Date(EPOCH).toISOString();
  let lines = [JSON.stringify({ type: "session", version: 3, id, timestamp, cwd })];
  let count = 0;
  const add = (entry: object): void => {
    const parentId = count > 0 ? `e${count}` : null;
    lines.push(JSON.stringify({ id: `e${++count}`, parentId, timestamp, ...entry }));
  };
  return {
    path: `.pi/agent/sessions/-${cwd.replaceAll("/", "-")}--/${started}-000Z_${id}.jsonl`,
    turn(request, output, answer, tokens) {
      const call = `call-${count}`;
      const turn = [
        user(request),
        toolCalls([call, "bash"]),
        toolResult(call, output),
        assistant(answer, usage(tokens)),
      ];
      for (const entry of turn) add(entry);
    },
    compact: (summary) => add({ type: "compaction", summary, firstKeptEntryId: `e${count}` }),
    takeText() {
      const text = `${lines.join("\n")}\n`;
      lines = [];
      return text;
    },
  };
}

/** Fills a user's folder with the sessions of Claude Code, Codex and pi. Most are small, and a few are large. */
export function writeAgentSessions(userDir: string, plan: AgentsPlan): void {
  const writer = new Writer(plan.name);
  const outputs = times(300, (index) =>
    index % 2 ? writer.code(writer.between(5, 60)) : writer.log(writer.between(5, 150)),
  );
  const preamble = writer.prose(1000).slice(0, 68_000);
  const weights = times(plan.sessions, () => 100 ** writer.random());
  const perWeight = (plan.bytes - PROGRAM_NAMES.length * plan.hugeBytes) / sumOf(weights);
  for (const [index, weight] of weights.entries()) {
    const program = index % PROGRAM_NAMES.length;
    const time = new Date(EPOCH - index * 1_800_000);
    const session = ([writeClaudeCode, writeCodex, writePi][program] as typeof writePi)({
      id: writer.uuid(),
      cwd: `/work/project-${index % PROJECTS}`,
      started: time.toISOString().slice(0, 19).replaceAll(":", "-"),
      preamble,
    });
    const sizes = { [smallIndexOf(program)]: SMALL_BYTES, [hugeIndexOf(program)]: plan.hugeBytes };
    const path = join(userDir, session.path);
    mkdirSync(dirname(path), { recursive: true });
    const file = openSync(path, "w");
    for (let [written, tokens] = [0, FIRST_TOKENS]; written < (sizes[index] ?? weight * perWeight); ) {
      const output = writer.pick(outputs);
      tokens += Math.round(output.length / 4) + 150;
      session.turn(written === 0 ? requestOf(index) : writer.prose(2), output, writer.prose(4), tokens);
      if (tokens > COMPACT_AT) {
        session.compact(writer.prose(30));
        tokens = FIRST_TOKENS;
      }
      written += writeSync(file, session.takeText());
    }
    session.turn("Is that all?", "Done.", LAST_WORDS, FIRST_TOKENS);
    // The list is ordered by the time of each session's last entry.
    writeSync(file, session.takeText().replace(/"timestamp":"[^"]*"/g, `"timestamp":"${time.toISOString()}"`));
    futimesSync(file, time, time);
    closeSync(file);
  }
}
