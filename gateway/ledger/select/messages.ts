import { elideAt } from "../../text.ts";
import { isKeptOrRetired, isRetired } from "../choices.ts";
import { BYSTANDER, type LedgerItem, remainderId } from "../item.ts";
import { isBareWord, type TypedMessage } from "../notes.ts";
import type { Unanswered } from "../progress.ts";
import { type ListedRule, listPossible } from "../rule-list.ts";
import { isRule } from "../rules/resolve-rules.ts";
import { cutSentences, GAP } from "../wording.ts";
import type { LedgerBudget } from "./budget.ts";
import type { Candidates } from "./candidates.ts";
import type { RuleSelection } from "./rules.ts";

/** Of the room that is left, when not everything fits. */
const SHARES = { faintRules: 0.95, possibleRules: 0.7, oneMessage: 0.5 };
const MIN_EXCERPT_TOKENS = 40;
const UNANSWERED: Record<Unanswered, string> = {
  waiting: "no reply",
  failed: "reply failed",
  stopped: "reply stopped",
};

/** The messages that the model is not given otherwise. Of one sent twice in a row, the second stays. */
export function listEarlierMessages({ notes, choices, tail, requests }: Candidates): TypedMessage[] {
  const messages = [...notes.messages.values()];
  return messages.filter(({ id, text, sender, question }, at) => {
    if (tail.has(id) || requests.has(id) || isKeptOrRetired(choices, id) || isRetired(choices, remainderId(id)))
      return false;
    const next = messages[at + 1];
    return !(text && next?.text === text && next.sender === sender && next.question === question);
  });
}

/** What may be rules, then whole messages, newest first, so that nothing is carried without what came to revise it. */
export function takeMessages(
  messages: readonly TypedMessage[],
  rules: RuleSelection,
  budget: LedgerBudget,
  allFit: boolean,
): { items: LedgerItem[]; isIncomplete: boolean } {
  const listed = new Set(rules.taken);
  const faint = messages
    .flatMap((message) => rules.inMessage(message))
    .filter((rule) => !rule.retired && !isRule(rule));
  if (!allFit) rules.take(faint, budget.left * SHARES.faintRules);
  const said = new Set<ListedRule>();
  const items: LedgerItem[] = [];
  let [isIncomplete, isFull] = [false, false];
  for (const message of messages.toReversed()) {
    const own = rules.inMessage(message);
    const alreadyTaken = own.filter((rule) => rules.taken.has(rule) && !listed.has(rule));
    const withheld = own.filter((rule) => !rules.taken.has(rule) && mustBeWithheld(rule, rules, said));
    const cut = new Set([...own.filter((rule) => listed.has(rule)), ...withheld]);
    const staying = own.filter((rule) => !cut.has(rule));
    const item = describeMessage(message, isFull ? "" : cutSentences(message.text, [...cut]), cut.size > 0, staying);
    const hasContent = !isFull && (item.text ? !isBareWord(message) : Boolean(message.attachments));
    const alreadySpent = budget.totalCost(alreadyTaken.map((rule) => rule.item));
    const cost = hasContent ? budget.costOf(item) : Number.POSITIVE_INFINITY;
    if (cost - alreadySpent <= budget.left) {
      budget.left -= cost - alreadySpent;
      items.push({ ...item, partial: withheld.length > 0 || undefined });
      for (const rule of staying) said.add(rule);
      continue;
    }
    isIncomplete ||= isFull || hasContent || (!message.text && !message.attachments);
    const share = budget.left * (message === messages[0] ? 0.9 : SHARES.oneMessage);
    const hasEnds = hasContent && share >= MIN_EXCERPT_TOKENS;
    const ends = hasEnds ? elideAt(" ", item.text, Math.floor((item.text.length * share) / cost)) : "";
    const sentences = alreadyTaken.map(({ text }) => text).filter((sentence) => !ends.includes(sentence));
    const text = [ends, ...sentences].filter(Boolean).join(` ${GAP} `);
    const excerpt = {
      ...item,
      text,
      notes: ends ? ["excerpt"] : item.notes?.slice(0, message.question ? 1 : 0),
      partial: true,
    };
    if (text) items.push(excerpt);
    if (ends) budget.left -= budget.costOf(excerpt) - alreadySpent;
    isFull ||= hasContent && !ends;
  }
  return { items: items.reverse(), isIncomplete };
}

/** Where no messages are carried: the sentences that may be rules or revise one, marked so that none is taken for a request. */
export function takePossibleRules(rules: RuleSelection, budget: LedgerBudget): LedgerItem[] {
  const listed = new Set(rules.taken);
  rules.take(listPossible(rules.all), budget.left * SHARES.possibleRules);
  const taken = rules.all.filter((rule) => rules.taken.has(rule) && !listed.has(rule));
  return taken.map(({ item }) => ({ ...item, kind: "request", notes: ["holds only if meant to last"], partial: true }));
}

/** A sentence stays out if it is retired, if it is a rule that is said again, or if what revises it is not said. */
function mustBeWithheld(rule: ListedRule, rules: RuleSelection, said: ReadonlySet<ListedRule>): boolean {
  const withholds = (next: ListedRule): boolean => {
    if (next.text === rule.text) return isRule(rule);
    return next.retired || !(said.has(next) || next.item.entryId === rule.item.entryId || rules.isSaid(next));
  };
  return rule.retired || rules.revisionsOf(rule).some(withholds);
}

function describeMessage(message: TypedMessage, text: string, isRest: boolean, statements: ListedRule[]): LedgerItem {
  const { id, transcriptId, time, sender, bystander, question, attachments, unanswered } = message;
  const isOutdated = statements.some(
    (rule) => isRule(rule) && (rule.status === "replaced" || rule.status === "withdrawn"),
  );
  const notes = [
    question && `in reply to "${question}"`,
    attachments && `with ${attachments.join(", ")}, no longer shown`,
    unanswered && UNANSWERED[unanswered],
    isOutdated && "changed or withdrawn later",
  ].filter((note) => typeof note === "string");
  return {
    ...{ id: isRest ? remainderId(id) : id, kind: "request", text, entryId: id, transcriptId, time, sender },
    author: bystander ? BYSTANDER : undefined,
    notes: notes.length > 0 ? notes : undefined,
  };
}
