import { posix } from "node:path";
import { filesChangedBy } from "../../conversation/changed-files.ts";
import { subjectOf, type ToolCall } from "../../conversation/message.ts";
import { asArray, asNumber, asString, parseRecord, textIn } from "../../shared/json.ts";

/** What a tool call is about. */
export interface Subject {
  action: "read" | "write" | "edit" | "run" | "call";
  /** A file, the program and verb of a command, or else the tool. */
  name: string;
  /** What tells this call from others of the same name. */
  detail: string;
  /** Of a read that did not ask for the whole file. */
  range?: { first: number; count?: number };
}

const READS_A_FILE = /^(?:(?:notebook)?_?(?:read|view|open)(?:_?file)?|file_read|memory_get)$/i;
const WRITES_WHOLE = /^(?:(?:write|create)(?:_?file)?|file_write)$/i;
const TAKES_A_VERB = /^(?:git|gh|npm|npx|pnpm|yarn|bun|cargo|go|docker|kubectl|make|uv|pip|poetry|dotnet)$/;
const PREAMBLE =
  /^(?:cd +(?:"[^"]*"|'[^']*'|[^\s;]+) *(?:&&|;|\n)\s*|#.*\n\s*|\w+=\S*\s+|(?:sudo|time|timeout\s+\d+\w?)\s+)/;
const SHELL_READ =
  /^(?:cat(?: -n)?|nl -ba|sed -n ['"]?(\d+),(\d+)p['"]?|head -(?:n ?)?(\d+)) (?:'([^']+)'|"([^"$]+)"|([^\s|;&<>*$-][^\s|;&<>*$]*))$/;
const LONGEST_COMMAND = 2000;

/** A file's name is relative to `cwd` where it lies inside, so that both spellings are one file. */
export function findSubject(call: ToolCall, cwd: string | undefined): Subject {
  const args = call.arguments;
  const [changed] = filesChangedBy(call);
  if (changed)
    return { action: WRITES_WHOLE.test(call.name) ? "write" : "edit", name: namePath(changed, cwd), detail: "" };
  const path = asString(args.path ?? args.file_path ?? args.filePath ?? args.notebook_path ?? args.target_file);
  if (path && (READS_A_FILE.test(call.name) || args.command === "view")) {
    const [from, to] = asArray(args.view_range).map(asNumber);
    const first = asNumber(args.offset ?? args.from) ?? from;
    const count = asNumber(args.limit ?? args.lines) ?? (from && to && to >= from ? to - from + 1 : undefined);
    return describeRead(namePath(path, cwd), first, count);
  }
  const script = textIn(args.input);
  const patched = /\*\*\* (?:Add|Update|Delete) File: ([^\n\\]+)/.exec(script)?.[1];
  if (patched) return { action: "edit", name: namePath(patched, cwd), detail: "" };
  const command = findCommand(args.cmd ?? args.command, script);
  if (command) return findCommandSubject(command, cwd, asString(args.workdir));
  return { action: "call", name: call.name, detail: subjectOf(call) };
}

export function findCommandSubject(typed: string, cwd: string | undefined, workdir = ""): Subject {
  let [command, folder] = [typed.slice(0, LONGEST_COMMAND).trim(), workdir];
  for (let lead = PREAMBLE.exec(command)?.[0]; lead; lead = PREAMBLE.exec(command)?.[0]) {
    const entered = /^cd +["']?(.*?)["']? *(?:&&|;|\n)/.exec(lead)?.[1];
    if (entered) folder = joinPaths(folder, entered);
    command = command.slice(lead.length);
  }
  const [, from, to, count, ...paths] = SHELL_READ.exec(command) ?? [];
  const path = paths.find(Boolean);
  if (path) {
    const lines = to ? Number(to) - Number(from) + 1 : Number(count);
    return describeRead(namePath(joinPaths(folder, path), cwd), Number(from) || undefined, lines || undefined);
  }
  const [program = "", ...rest] = command.split(/\s+/, 3);
  const name = posix.basename(program);
  const verbs = TAKES_A_VERB.test(name) ? rest.slice(0, rest[0] === "run" ? 2 : 1) : [];
  return {
    action: "run",
    name: [name, ...verbs.filter((word) => /^\w[\w:.-]*$/.test(word))].join(" "),
    detail: command,
  };
}

/** As text, as a shell's arguments, or inside a script that calls the tools. */
function findCommand(stated: unknown, script: string): string | undefined {
  if (typeof stated === "string") return stated;
  const words = asArray(stated).map(textIn);
  if (words.length > 0) return /^-l?c$/.test(words[1] ?? "") ? words[2] : words.join(" ");
  const literal = /\bcmd"?:\s*("(?:[^"\\]|\\.)*")/.exec(script.slice(0, LONGEST_COMMAND))?.[1];
  return literal && asString(parseRecord(`{"cmd":${literal}}`)?.cmd);
}

function describeRead(name: string, first = 1, count?: number): Subject {
  if (first <= 1 && count === undefined) return { action: "read", name, detail: "whole file" };
  const detail = count === undefined ? `from line ${first}` : `lines ${first}–${first + count - 1}`;
  return { action: "read", name, detail, range: { first: Math.max(1, first), count } };
}

function joinPaths(folder: string, path: string): string {
  return /^(?:[/~]|\w:)/.test(path) ? path : posix.join(folder, path);
}

function namePath(path: string, cwd: string | undefined): string {
  const [whole = "", root = ""] = [path, `${cwd}/`].map((one) => posix.normalize(one.replaceAll("\\", "/")));
  return cwd && root !== "/" && whole.startsWith(root) ? whole.slice(root.length) : whole;
}
