import type { FactKind } from "../contract/compaction.ts";
import { asArray, asNumber, asRecord, asString, isRecord, textIn } from "../shared/json.ts";
import { type Choice, type Choices, isRetired } from "./choices.ts";
import { type LedgerItem, RANK, remainderId, valueToItem } from "./item.ts";
import { isBareWord, type Notes, type NotesData, type TypedMessage } from "./notes.ts";
import { NO_PROGRESS, type Progress, type Quote } from "./progress.ts";
import { type ListedRule, withRevisions } from "./rule-list.ts";
import { chooseRules } from "./rules/choose-rules.ts";
import { findStatements, type Statement } from "./rules/find-rules.ts";

export const LEDGER_VERSION = 2;
const MAX_STATEMENTS = 3000;
/** A fainter statement is stored only while a ledger carries it. */
const STORED_SCORE = 0.15;
const KINDS: FactKind[] = ["rule", "pin", "request", "file", "identifier"];
const ACTIONS: Choice["action"][] = ["keep", "release", "retire", "revive"];

/** What the next ledger starts from, so that it need not read the whole history again. */
export interface StoredLedger extends NotesData {
  version: number;
  choices: Choice[];
  /** The tokens that this one had. With more, what was left out is read back from the original entries. */
  budget: number;
  /** The last entry that it has read. */
  throughId?: string;
}

export interface LedgerToStore {
  notes: Notes;
  rules: readonly ListedRule[];
  /** What the ledger's text holds, and the entries that stay in the context beside it. */
  items: readonly LedgerItem[];
  tail: ReadonlySet<string>;
  choices: Choices;
  budget: number;
  throughId?: string;
}

/** Stores every rule, whether or not it found room, and of the rest what the model still has or the user retired. */
export function storeLedger({ notes, rules, items, tail, choices, budget, throughId }: LedgerToStore): StoredLedger {
  const ids = new Set(items.map(({ id }) => id));
  const excerpts = new Map(items.map((item) => [item.kind === "request" ? item.entryId : undefined, item]));
  const isCarried = ({ id, item }: ListedRule): boolean =>
    ids.has(id) || choices.has(id) || Boolean(excerpts.get(item.entryId)?.text.includes(item.text));
  const likely = rules.filter((rule) => Math.max(rule.score, rule.revises ?? 0) >= STORED_SCORE);
  const best = likely.length > MAX_STATEMENTS ? chooseRules(likely, MAX_STATEMENTS, () => 1) : likely;
  const statementIds = new Set([...withRevisions([...best, ...rules.filter(isCarried)], rules)].map(({ id }) => id));
  const isWanted = (id: string): boolean => ids.has(id) || choices.has(id) || tail.has(id);
  let { leftOut } = notes;
  const messages = [...notes.messages.values()].flatMap((message) => {
    const { id, text } = message;
    const isWhole = excerpts.has(id) && !excerpts.get(id)?.partial;
    if (isWhole || isWanted(id) || isRetired(choices, remainderId(id)) || notes.progress.requests.includes(id))
      return message;
    const statements = message.statements.filter(({ start }) => statementIds.has(`${id}:${start}`));
    if (statements.reduce((sum, one) => sum + one.text.length + 2, 0) >= text.length && text) return message;
    if (text && !isBareWord(message)) leftOut++;
    return statements.length > 0 || message.quoted ? { ...message, text: "", attachments: undefined, statements } : [];
  });
  return {
    version: LEDGER_VERSION,
    messages,
    files: notes.files.items.slice(-MAX_STATEMENTS),
    identifiers: [...notes.identifiers.values()]
      .filter(({ id, entryId = "", rank }) => isWanted(id) || tail.has(entryId) || rank === RANK.typed)
      .slice(-MAX_STATEMENTS),
    progress: notes.progress,
    leftOut,
    choices: [...choices.values()].filter(({ scope = "session" }) => scope === "session"),
    budget,
    throughId,
  };
}

/** The ledger in a compaction's details. One of a later version than this release knows gives nothing. */
export function readStoredLedger(details: Record<string, unknown>, summary = ""): StoredLedger | undefined {
  if (!isRecord(details.state)) return migrateVersion1(details, summary);
  const { state } = details;
  if (state.version !== LEDGER_VERSION) return undefined;
  return {
    version: LEDGER_VERSION,
    messages: asArray(state.messages).flatMap(readMessage),
    files: readItems(state.files),
    identifiers: readItems(state.identifiers),
    progress: readProgress(asRecord(state.progress)),
    leftOut: asNumber(state.leftOut) ?? 0,
    choices: asArray(state.choices).flatMap(readChoice),
    budget: asNumber(state.budget) ?? 0,
    throughId: asString(state.throughId),
  };
}

/** Version 1 stored only the items that fitted and the retired ids. Lines added by hand were in the summary alone. */
function migrateVersion1({ ledger, retired }: Record<string, unknown>, summary: string): StoredLedger {
  const stored = asArray(ledger).map(asRecord);
  const items = readItems(stored);
  const typed = items.filter(({ kind, author }) => (kind === "request" || kind === "pin") && !author);
  const quotes = new Map(stored.map(({ id, rules }) => [id, readStrings(rules)]));
  const pinned = new Set(stored.filter((item) => item.pinned).map(({ id }) => id));
  const lines = new Set(items.flatMap(({ text }) => text.split(/\r\n?|\n/)).map((line) => line.trim()));
  const handWritten = (summary.split(/^# Ledger \(exact copies\)$/m)[1] ?? "")
    .split(/\r\n?|\n/)
    .filter((line) => line.startsWith("- ") && !lines.has(line.trim()) && !/[:)]$/.test(line))
    .map((line) => line.slice(2).replace(/^\((?:pinned|excerpt|from )[^)]*\) /, ""))
    .filter((text) => !lines.has(text.trim()) && !lines.has(text.replace(/^[^:]*: /, "").trim()));
  const kept = [...items.filter(({ id }) => pinned.has(id)), ...handWritten.map((text) => valueToItem("pin", text))];
  return {
    version: 1,
    messages: typed.map(({ id, text, time, sender }, turn) => {
      const quoted = (quotes.get(id) ?? []).map((rule) => ({
        text: rule,
        start: text.indexOf(rule),
        score: 0,
        withdraws: false,
      }));
      return { id, text, time, sender, turn, statements: findStatements(text), quoted };
    }),
    files: items.filter(({ kind }) => kind === "file"),
    identifiers: items.filter(({ kind }) => kind === "identifier"),
    progress: NO_PROGRESS,
    leftOut: summary.includes("\nSome are left out.\n") ? 1 : 0,
    choices: [
      ...kept.map((item): Choice => ({ id: item.id, action: "keep", item: toKeptItem(item) })),
      ...asArray(retired).map((id): Choice => ({ id: textIn(id), action: "retire" })),
    ],
    budget: 0,
  };
}

/** A message that is kept is kept whole, and as a kept message. */
export function toKeptItem(item: LedgerItem): LedgerItem {
  return { ...item, kind: item.kind === "request" ? "pin" : item.kind, open: undefined };
}

/** The well-formed items of a stored list. */
export function readItems(stored: unknown): LedgerItem[] {
  return asArray(stored).flatMap((value) => {
    const item = asRecord(value);
    const kind = KINDS.find((known) => known === item.kind);
    if (!kind || typeof item.id !== "string" || typeof item.text !== "string") return [];
    const notes = readStrings(item.notes);
    return {
      ...{ id: item.id, kind, text: item.text, entryId: asString(item.entryId) },
      ...{ transcriptId: asString(item.transcriptId), time: asNumber(item.time), rank: asNumber(item.rank) },
      ...{ sender: asString(item.sender), author: asString(item.author), notes: notes.length > 0 ? notes : undefined },
      ...{ kept: readFlag(item.kept), partial: readFlag(item.partial), open: readFlag(item.open) },
    };
  });
}

export function readChoice(value: unknown): Choice[] {
  const { id, action: stored, item, time } = asRecord(value);
  const action = ACTIONS.find((known) => known === stored);
  return action && typeof id === "string" ? [{ id, action, item: readItems([item])[0], time: asNumber(time) }] : [];
}

function readMessage(value: unknown): TypedMessage[] {
  const stored = asRecord(value);
  if (typeof stored.id !== "string") return [];
  const [attachments, quoted] = [readStrings(stored.attachments), readStatements(stored.quoted)];
  return [
    {
      ...{ id: stored.id, transcriptId: asString(stored.transcriptId), time: asNumber(stored.time) },
      ...{ turn: asNumber(stored.turn) ?? 0, text: textIn(stored.text), question: asString(stored.question) },
      ...{ sender: asString(stored.sender), bystander: readFlag(stored.bystander) },
      attachments: attachments.length > 0 ? attachments : undefined,
      maskedKeys: asNumber(stored.maskedKeys),
      unanswered: (["waiting", "failed", "stopped"] as const).find((known) => known === stored.unanswered),
      statements: readStatements(stored.statements),
      quoted: quoted.length > 0 ? quoted : undefined,
    },
  ];
}

function readStatements(stored: unknown): Statement[] {
  return asArray(stored).flatMap((value) => {
    const { text, start, score, withdraws, ...others } = asRecord(value);
    if (typeof text !== "string") return [];
    return { ...others, text, start: asNumber(start) ?? 0, score: asNumber(score) ?? 0, withdraws: withdraws === true };
  });
}

function readProgress(stored: Record<string, unknown>): Progress {
  const readQuote = (value: unknown): Quote => ({
    entryId: textIn(asRecord(value).entryId),
    text: textIn(asRecord(value).text),
  });
  const [plan, reply, prompt, promptReply] = [stored.plan, stored.reply, stored.prompt, stored.promptReply].map(
    (value) => (value ? readQuote(value) : undefined),
  );
  return {
    ...{ requests: readStrings(stored.requests), awaiting: readStrings(stored.awaiting) },
    ...{
      answered: stored.answered !== false,
      plan,
      reply,
      prompt,
      promptReply,
      resultTime: asNumber(stored.resultTime),
    },
    steps: asArray(stored.steps)
      .map(asRecord)
      .map((step) => ({
        ...{ ...readQuote(step), callId: textIn(step.callId), attempt: asString(step.attempt) },
        isCommand: readFlag(step.isCommand),
        result: (["done", "failed"] as const).find((known) => known === step.result),
      })),
    failures: asArray(stored.failures)
      .map(asRecord)
      .map((failure) => ({
        ...readQuote(failure),
        ...{ step: textIn(failure.step), attempt: textIn(failure.attempt), age: asNumber(failure.age) ?? 0 },
      })),
  };
}

function readStrings(stored: unknown): string[] {
  return asArray(stored).filter((value) => typeof value === "string");
}

function readFlag(stored: unknown): true | undefined {
  return stored === true || undefined;
}
