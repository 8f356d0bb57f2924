import { get_encoding, type Tiktoken } from "tiktoken";
import { splitSummary } from "../../../gateway/ledger/summary.ts";
import type { Bench } from "../bench.ts";
import { round } from "../report.ts";
import { readChats, UNCOVERED } from "./chats.ts";
import { type Conversation, judgeRule, type Score, scoreVerdicts } from "./conversation.ts";
import { readMemoryCode } from "./memorycode.ts";
import { type Outcome, playAll } from "./play.ts";
import { readRealChat } from "./real-chat.ts";

export const CHAT_WINDOW = 20_000;
/** MemoryCode's dialogues from this number on are not looked at while tuning. */
const FIRST_HELD_OUT = 341;
const MOST_OUTDATED = 0.01;

interface Case {
  title: string;
  window: number;
  conversations: Conversation[];
  /** The share of rules in force to keep. */
  target?: number;
  /** The row of the table that a conversation also counts in. */
  groupBy?: (name: string) => string;
}

/** How many of the user's rules are in the model's request after four or five compactions with no model. */
export async function benchRetention({ report, scratch, inputs }: Bench): Promise<void> {
  if (!inputs.memorycode) console.log("MemoryCode is left out: give --memorycode CHECKOUT.");
  if (!inputs["real-chat"]) console.log("Preferences among real chat are left out: give --real-chat FOLDER.");
  for (const { title, window, conversations, target, groupBy } of listCases(inputs)) {
    const outcomes = await playAll(conversations, { scratch, window });
    const groups = outcomes.map(({ conversation }) => groupBy?.(conversation.name));
    const formatGroup = (name: string): string[] => [
      name,
      ...formatCells(
        outcomes.filter((_, index) => groups[index] === name),
        window,
      ),
    ];
    const label = `${title}, window ${round(window)}`;
    console.log(`\n${label}`);
    report.table([
      ["", "KEPT", "ONLY OUTDATED", "WITHDRAWN YET STANDING", "USER'S WORDS / LEDGER", "LEDGER", "SUMMARY"],
      ...[...new Set(groups)].filter((name) => name !== undefined).map(formatGroup),
      ["all", ...formatCells(outcomes, window)],
    ]);
    report.limit(`Largest ledger (${label})`, measureLargest(outcomes, readLedger), window / 10, "tokens");
    if (target === undefined) continue;
    const { inForce, kept, outdated } = scoreOutcomes(outcomes);
    report.limit(`Not kept (${label})`, inForce - kept, inForce - Math.ceil(inForce * target), "rules");
    report.limit(`Only outdated (${label})`, outdated, Math.floor(inForce * MOST_OUTDATED), "rules");
  }
}

function* listCases({ memorycode, "real-chat": realChat }: Bench["inputs"]): Generator<Case> {
  if (memorycode) {
    const conversations = readMemoryCode(memorycode);
    const groupBy = (name: string): string => `${Number(name) < FIRST_HELD_OUT ? "before" : "from"} ${FIRST_HELD_OUT}`;
    for (const window of [32_000, 200_000]) yield { title: "MemoryCode", window, conversations, target: 0.9, groupBy };
  }
  if (realChat)
    yield { title: "Preferences among real chat", window: 32_000, conversations: readRealChat(realChat), target: 0.9 };
  const byLanguage = { window: CHAT_WINDOW, groupBy: (name: string): string => name };
  const chats = readChats("test");
  const covered = chats.filter(({ name }) => name !== UNCOVERED);
  const uncovered = chats.filter(({ name }) => name === UNCOVERED);
  yield { ...byLanguage, title: "Development chats", conversations: readChats("development") };
  yield { ...byLanguage, title: "Test chats", conversations: covered, target: 0.85 };
  yield { title: "Test chats", window: CHAT_WINDOW / 2, conversations: covered };
  yield { title: `Test chat in an uncovered language (${UNCOVERED})`, window: CHAT_WINDOW, conversations: uncovered };
}

export function scoreOutcomes(outcomes: Outcome[]): Score {
  return scoreVerdicts(
    outcomes.flatMap(({ conversation, context }) => conversation.rules.map((rule) => judgeRule(rule, context))),
  );
}

function formatCells(outcomes: Outcome[], window: number): string[] {
  const { inForce, kept, outdated, withdrawn, revived } = scoreOutcomes(outcomes);
  const typed = outcomes.flatMap(({ conversation }) => conversation.exchanges.map(({ user }) => user)).join("\n");
  return [
    `${kept}/${inForce} (${Math.round((100 * kept) / inForce)}%)`,
    String(outdated),
    `${revived}/${withdrawn}`,
    `${round(countTokens(typed) / outcomes.length / (window / 10))}×`,
    `${round((100 * measureLargest(outcomes, readLedger)) / window)}%`,
    `${round((100 * measureLargest(outcomes, (summary) => summary)) / window)}%`,
  ];
}

function measureLargest(outcomes: Outcome[], readPart: (summary: string) => string): number {
  return Math.max(...outcomes.flatMap(({ summaries }) => summaries.map(readPart).map(countTokens)));
}

let encoding: Tiktoken | undefined;

function countTokens(text: string): number {
  encoding ??= get_encoding("o200k_base");
  return encoding.encode_ordinary(text).length;
}

function readLedger(summary: string): string {
  return splitSummary(summary).ledger;
}
