import type { FillItem, FillUse } from "../../contract/context.ts";
import { proseOf, type ToolCall, textOf } from "../../conversation/message.ts";
import { sumOf } from "../../shared/units.ts";
import { previewOf } from "../../text.ts";
import { splitByCategory } from "./gauge.ts";
import type { SizedMessage } from "./meter.ts";
import { findCommandSubject, findSubject, type Subject } from "./tool-subject.ts";

/** A call with its result. */
interface Use {
  entryId: string;
  tool: string;
  subject: Subject;
  tokens: number;
  /** Of a result that is no error. */
  lineCount?: number;
  superseded?: boolean;
}

const KINDS: Record<Subject["action"], FillItem["kind"]> = {
  read: "file",
  write: "file",
  edit: "file",
  run: "command",
  call: "tool",
};
const MOST_ITEMS = 200;
const MOST_USES = 200;
const NAME_CHARS = 300;

/** A context's tool use by tool, and by file or command, scaled to the `total` that the gauge shows for it. */
export function breakDownTools(
  messages: readonly SizedMessage[],
  cwd: string | undefined,
  total: number,
): { tools: FillItem[]; subjects: FillItem[] } {
  const uses = listUses(messages, cwd);
  const scale = total / (sumOf(uses.map(({ tokens }) => tokens)) || 1);
  for (const use of uses) use.tokens *= scale;
  const bySubject = groupBy(uses, ({ subject }) => `${KINDS[subject.action]} ${subject.name}`);
  for (const group of bySubject) markSuperseded(group);
  const describeTool = ({ subject: { action, name, detail } }: Use): string =>
    KINDS[action] === "file" ? [name, detail].filter(Boolean).join(", ") : detail;
  return {
    tools: groupBy(uses, ({ tool }) => tool).map((group) => toItem("tool", group[0].tool, group, describeTool)),
    subjects: bySubject.map((group) =>
      toItem(KINDS[group[0].subject.action], group[0].subject.name, group, ({ subject }) => subject.detail),
    ),
  };
}

/** Text that the program put among the messages, such as instruction files and lists of skills. */
export function breakDownNotes(messages: readonly SizedMessage[]): FillItem[] {
  const notes = messages.flatMap((message): Use[] => {
    if (message.role !== "custom" || message.omitted || splitByCategory(message)[0]?.[0] !== "other") return [];
    const subject: Subject = { action: "call", name: "", detail: proseOf(message) };
    return [{ entryId: message.entryId, tool: message.customType, subject, tokens: message.tokens }];
  });
  return groupBy(notes, ({ tool }) => tool).map((group) =>
    toItem("note", group[0].tool.replace(/[_.-]+/g, " "), group, ({ subject }) => subject.detail),
  );
}

function listUses(messages: readonly SizedMessage[], cwd: string | undefined): Use[] {
  const uses: Use[] = [];
  const awaited = new Map<string, Use>();
  for (const message of messages) {
    const { entryId, tokens } = message;
    if (message.omitted) continue;
    if (message.role === "bashExecution") {
      const lineCount = message.exitCode ? undefined : countLines(message);
      uses.push({ entryId, tool: "shell", subject: findCommandSubject(message.command, cwd), tokens, lineCount });
    } else if (message.role === "assistant") {
      const calls = message.blocks.filter((block): block is ToolCall => block.type === "toolCall");
      const lengths = calls.map((call) => textOf({ ...message, blocks: [call] }).length);
      const share = splitByCategory(message).find(([category]) => category === "tools")?.[1] ?? 0;
      const perCharacter = (tokens * share) / sumOf(lengths);
      for (const [at, call] of calls.entries()) {
        const use = {
          entryId,
          tool: call.name,
          subject: findSubject(call, cwd),
          tokens: perCharacter * (lengths[at] ?? 0),
        };
        awaited.set(call.id, use);
        uses.push(use);
      }
    } else if (message.role === "toolResult") {
      const tool = message.toolName || "tool";
      const called = awaited.get(message.toolCallId);
      const use = called ?? { entryId, tool, subject: { action: "call", name: tool, detail: "" }, tokens: 0 };
      if (!called) uses.push(use);
      awaited.delete(message.toolCallId);
      // It leads to the larger half: what was read, or what was written.
      if (tokens > use.tokens) use.entryId = entryId;
      use.tokens += tokens;
      use.lineCount = message.isError ? undefined : countLines(message);
    }
  }
  return uses;
}

function countLines(message: SizedMessage): number {
  return proseOf(message).trimEnd().split("\n").length;
}

/** A read is superseded once the file was written anew, or one later read returned all of its lines. */
function markSuperseded(uses: Use[]): void {
  const later: { first: number; last: number; isWhole: boolean }[] = [];
  let isRewritten = false;
  for (const use of uses.toReversed()) {
    const { action, range } = use.subject;
    if (use.lineCount === undefined) continue;
    isRewritten ||= action === "write";
    if (action !== "read") continue;
    // By what came back: a program may cut a read short, or answer that the file is unchanged.
    const first = range?.first ?? 1;
    const last = first + Math.min(use.lineCount, range?.count ?? use.lineCount) - 1;
    const isWhole = !range;
    use.superseded =
      isRewritten ||
      // Edits may have shortened the file between two whole reads.
      later.some((read) => read.first <= first && read.last >= (read.isWhole && isWhole ? last * 0.8 : last));
    if (!use.superseded || isWhole) later.push({ first, last, isWhole });
  }
}

/** The largest groups, largest first. */
function groupBy(uses: Use[], nameOf: (use: Use) => string): [Use, ...Use[]][] {
  const groups = new Map<string, { members: [Use, ...Use[]]; tokens: number }>();
  for (const use of uses) {
    const group = groups.get(nameOf(use));
    group?.members.push(use);
    groups.set(nameOf(use), { members: group?.members ?? [use], tokens: (group?.tokens ?? 0) + use.tokens });
  }
  const largest = [...groups.values()].sort((a, b) => b.tokens - a.tokens).slice(0, MOST_ITEMS);
  return largest.map(({ members }) => members);
}

function toItem(kind: FillItem["kind"], name: string, uses: Use[], describe: (use: Use) => string): FillItem {
  const total = (some: Use[]): { count: number; tokens: number } => ({
    count: some.length,
    tokens: Math.round(sumOf(some.map(({ tokens }) => tokens))),
  });
  const largest = new Set(uses.toSorted((a, b) => b.tokens - a.tokens).slice(0, MOST_USES));
  return {
    kind,
    name: previewOf(name, NAME_CHARS),
    ...total(uses),
    reads: total(uses.filter(({ subject }) => subject.action === "read")),
    superseded: total(uses.filter(({ superseded }) => superseded)),
    uses: uses
      .filter((use) => largest.has(use))
      .map((use): FillUse => {
        const { entryId, tool, tokens, superseded } = use;
        const detail = previewOf(describe(use));
        return { entryId, tool, detail, tokens: Math.round(tokens), superseded: superseded || undefined };
      }),
  };
}
