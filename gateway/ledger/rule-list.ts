import type { RuleScope } from "../contract/rules.ts";
import { type Choice, type Choices, isKept, isRetired } from "./choices.ts";
import type { LedgerItem } from "./item.ts";
import type { Notes, TypedMessage } from "./notes.ts";
import { findStatements, type Statement } from "./rules/find-rules.ts";
import { isRule, type Resolved, resolveRules } from "./rules/resolve-rules.ts";
import { splitSentences } from "./rules/sentences.ts";
import { normaliseText, stripPunctuation } from "./wording.ts";

/** Anything shorter turns up by chance. */
const MIN_SENTENCE_BYTES = 8;
const MIN_PART_BYTES = 16;
/** A summariser that quotes more has not chosen. */
const MAX_QUOTES = 1000;
/** A quotation makes a rule of any sentence, but ranks it below those that also read like one. */
const QUOTED_SCORE = 0.6;
/** Lower, and old one-off orders would come back with the rules. */
const POSSIBLE_SCORE = 0.3;
const POSSIBLE_REVISION = 0.2;

interface Placed extends Statement {
  id: string;
  turn: number;
  /** As a ledger would carry it. */
  item: LedgerItem;
}

/** A statement of the owner's, with what later messages and the user's choices have made of it. */
export type ListedRule = Resolved<Placed> & { retired: boolean; scope: RuleScope };

/** Every statement that may be a rule, oldest first: those in the notes, and those that the user wrote or kept. */
export function listRules(notes: Notes, choices: Choices): ListedRule[] {
  const typed = [...notes.messages.values()].flatMap((message) => placeStatements(message, choices));
  const known = new Set(typed.filter(isRule).flatMap(({ id, item }) => [id, item.entryId]));
  const ids = new Set(typed.map(({ id }) => id));
  const copies = [...choices.values()].filter(
    (choice) => isOwnersCopy(choice) && !ids.has(choice.id) && !known.has(choice.id),
  );
  const resolved = resolveRules(
    mergeByTime(
      typed,
      copies.flatMap(({ item }) => item ?? []),
    ),
  );
  // Retired only now, or the rule that a retired one had replaced would come back.
  const keptWordings = new Set(resolved.filter(({ id }) => isKept(choices, id)).map(({ text }) => normaliseText(text)));
  return resolved.map((rule): ListedRule => {
    const kept = isKept(choices, rule.id);
    const repeatsKept = !kept && keptWordings.size > 0 && keptWordings.has(normaliseText(rule.text));
    const ofRetiredMessage = rule.item.kind === "rule" && isRetired(choices, rule.id.replace(/:\d+$/, ""));
    const status = repeatsKept ? "replaced" : rule.status;
    return {
      ...rule,
      status: kept ? "in-force" : status,
      item: kept ? { ...rule.item, kept } : rule.item,
      retired: isRetired(choices, rule.id) || (ofRetiredMessage && !choices.has(rule.id)),
      scope: (kept && choices.get(rule.id)?.scope) || "session",
    };
  });
}

/** The same where there is nothing but what the user keeps. All of that holds, so the classifier need not load. */
export function listKeptRules(choices: Choices): ListedRule[] {
  const copies = [...choices.values()].filter(isOwnersCopy).flatMap(({ item }) => item ?? []);
  return sortByTime(copies).map((item) => ({
    ...placeCopy({ ...item, kept: true }, 0),
    status: "in-force",
    revisedBy: [],
    retired: false,
    scope: choices.get(item.id)?.scope ?? "session",
  }));
}

export function isInForce(rule: ListedRule): boolean {
  return rule.status === "in-force" && !rule.retired && isRule(rule);
}

/** Not sure enough to be called a rule, and too likely to be dropped while there is room. */
export function isPossibleRule(rule: ListedRule): boolean {
  return rule.status === "in-force" && !rule.retired && !isRule(rule) && rule.score >= POSSIBLE_SCORE;
}

/**
 * The possible rules, and whatever follows a rule and sounds like a revision. Most revisions share no word with their
 * rule, so they are not tied to it.
 */
export function listPossible(rules: readonly ListedRule[]): ListedRule[] {
  const first = rules.findIndex((rule) => isInForce(rule) || isPossibleRule(rule));
  const mayRevise = ({ status, retired, revises = 0 }: ListedRule): boolean =>
    (status === "in-force" || status === "withdrawal") && !retired && revises >= POSSIBLE_REVISION;
  return rules.filter((rule, at) => isPossibleRule(rule) || (first >= 0 && at > first && mayRevise(rule)));
}

/** These rules and all that may revise them in turn. */
export function withRevisions(rules: readonly ListedRule[], all: readonly ListedRule[]): Set<ListedRule> {
  const byId = new Map(all.map((rule) => [rule.id, rule]));
  const found = new Set(rules);
  for (const { revisedBy } of found) {
    for (const id of revisedBy) {
      const reviser = byId.get(id);
      if (reviser && !reviser.retired) found.add(reviser);
    }
  }
  return found;
}

/** A message that is no longer kept is nothing special, but a rule that the user wrote stays one. */
function isOwnersCopy({ action, item, scope = "session" }: Choice): boolean {
  if (!item || item.author) return false;
  return item.kind === "rule" ? action !== "release" || scope === "session" : item.kind === "pin" && action === "keep";
}

function placeStatements(message: TypedMessage, choices: Choices): Placed[] {
  const { id: entryId, transcriptId, time, turn, sender, quoted = [] } = message;
  const statements = [...message.statements];
  for (const sentence of quoted) {
    const at = statements.findIndex(
      ({ start, text }) => start <= sentence.start && sentence.start < start + text.length,
    );
    const own = statements[at] ?? sentence;
    statements[at < 0 ? statements.length : at] = { ...own, score: QUOTED_SCORE + (1 - QUOTED_SCORE) * own.score };
  }
  return statements
    .sort((a, b) => a.start - b.start)
    .map((statement) => {
      const id = `${entryId}:${statement.start}`;
      const item = { id, kind: "rule" as const, text: statement.text, entryId, transcriptId, time, sender };
      return { ...statement, score: isKept(choices, id) ? 1 : statement.score, id, turn, item };
    });
}

/** Puts each copy where it was said, since a withdrawal must not come before its rule. */
function mergeByTime(typed: Placed[], copies: LedgerItem[]): Placed[] {
  const waiting = sortByTime(copies);
  const merged: Placed[] = [];
  let next = 0;
  const placeCopiesBefore = (time: number): void => {
    for (let item = waiting[next]; item && (item.time ?? 0) < time; item = waiting[++next]) {
      const [found] = findStatements(item.text);
      merged.push(placeCopy(item, merged.at(-1)?.turn ?? 0, found));
    }
  };
  for (const statement of typed) {
    placeCopiesBefore(statement.item.time ?? 0);
    merged.push(statement);
  }
  placeCopiesBefore(Number.POSITIVE_INFINITY);
  return merged;
}

function sortByTime(copies: LedgerItem[]): LedgerItem[] {
  return copies.toSorted((a, b) => (b.time ?? 0) - (a.time ?? 0)).reverse();
}

function placeCopy(item: LedgerItem, turn: number, found?: Statement): Placed {
  return { withdraws: false, ...found, text: item.text, start: 0, score: 1, id: item.id, turn, item };
}

/** Marks the owner's sentences that a summariser quoted word for word, whole or in part. */
export function markQuotedRules(notes: Notes, quotes: readonly string[]): void {
  const wordings = [...new Set(quotes.map(stripPunctuation))].slice(0, MAX_QUOTES);
  const allQuoted = wordings.join("\n");
  const parts = wordings.filter((wording) => Buffer.byteLength(wording) >= MIN_PART_BYTES);
  const isQuoted = ({ text }: { text: string }): boolean => {
    const words = stripPunctuation(text);
    if (Buffer.byteLength(words) < MIN_SENTENCE_BYTES) return false;
    return allQuoted.includes(words) || parts.some((part) => words.includes(part));
  };
  for (const { id, text, bystander, statements, quoted = [] } of wordings.length > 0 ? notes.messages.values() : []) {
    const sentences = text ? splitSentences(text) : statements;
    const found = bystander
      ? []
      : sentences.filter((one) => isQuoted(one) && !quoted.some(({ start }) => start === one.start));
    if (found.length > 0)
      notes.update(id, { quoted: [...quoted, ...found.map((one) => ({ ...one, score: 0, withdraws: false }))] });
  }
}
