import { previewOf } from "../../text.ts";
import { isKept } from "../choices.ts";
import type { LedgerItem } from "../item.ts";
import type { TypedMessage } from "../notes.ts";
import { isInForce, type ListedRule, withRevisions } from "../rule-list.ts";
import { chooseRules } from "../rules/choose-rules.ts";
import { isRule } from "../rules/resolve-rules.ts";
import type { LedgerBudget } from "./budget.ts";
import type { Candidates } from "./candidates.ts";

/** Decides which statements are carried, and knows which the model will have one way or another. */
export class RuleSelection {
  readonly all: readonly ListedRule[];
  readonly inForce: ListedRule[];
  readonly taken = new Set<ListedRule>();
  readonly #byId: Map<string, ListedRule>;
  readonly #byMessage = new Map<string, ListedRule[]>();
  readonly #candidates: Candidates;
  readonly #budget: LedgerBudget;

  constructor(candidates: Candidates, budget: LedgerBudget) {
    this.#candidates = candidates;
    this.#budget = budget;
    this.all = candidates.rules;
    this.inForce = this.all.filter(isInForce);
    this.#byId = new Map(this.all.map((rule) => [rule.id, rule]));
    for (const rule of this.all) {
      const { entryId = "" } = rule.item;
      if (!rule.id.startsWith(`${entryId}:`)) continue;
      const siblings = this.#byMessage.get(entryId) ?? [];
      this.#byMessage.set(entryId, siblings);
      siblings.push(rule);
    }
  }

  inMessage(message: TypedMessage): ListedRule[] {
    return this.#byMessage.get(message.id) ?? [];
  }

  revisionsOf({ revisedBy }: ListedRule): ListedRule[] {
    return revisedBy.flatMap((id) => this.#byId.get(id) ?? []);
  }

  /** In the tail, or in a message that is kept whole. */
  isGiven({ id, item }: ListedRule): boolean {
    const { tail, choices } = this.#candidates;
    const messageId = item.kind === "pin" ? id : id.replace(/:\d+$/, "");
    return tail.has(messageId) || (isKept(choices, messageId) && (item.kind === "pin" || messageId !== id));
  }

  isPresent(rule: ListedRule): boolean {
    return this.taken.has(rule) || this.isGiven(rule);
  }

  /** Also where things stand, which comes too late in a summary to be the place of a rule itself. */
  isSaid(rule: ListedRule): boolean {
    return this.isPresent(rule) || this.#candidates.requests.has(rule.item.entryId ?? "");
  }

  takeKept(): void {
    const { choices } = this.#candidates;
    const kept = this.all.filter(({ item }) => item.kept || isKept(choices, item.entryId ?? ""));
    const lasting = kept.filter((rule) => !rule.retired && isRule(rule));
    for (const rule of withRevisions(lasting, this.all)) this.#add(rule);
  }

  /** Takes the best of these that fit, each with its revisions. */
  take(wanted: readonly ListedRule[], allowance: number): void {
    const offered = withRevisions(wanted, this.all);
    const costOf = (rule: ListedRule): number => (this.isPresent(rule) ? 0 : this.#budget.costOf(rule.item));
    const inOrder = this.all.filter((rule) => offered.has(rule));
    for (const rule of chooseRules(inOrder, Math.max(0, allowance), costOf)) this.#add(rule);
  }

  #add(rule: ListedRule): void {
    if (this.isPresent(rule)) return;
    this.taken.add(rule);
    this.#budget.spend([rule.item]);
  }

  /** The rules taken so far and the owner's kept messages, oldest first. */
  listItems(kept: readonly LedgerItem[]): LedgerItem[] {
    const messages = new Map(kept.filter(({ kind, author }) => kind === "pin" && !author).map((one) => [one.id, one]));
    const revised = new Map<string, ListedRule>();
    const items: LedgerItem[] = [];
    for (const rule of this.all) {
      const message = messages.get(rule.item.entryId ?? rule.id) ?? messages.get(rule.id);
      if (message && messages.delete(message.id)) items.push(message);
      if (!this.isPresent(rule)) continue;
      for (const id of rule.revisedBy) revised.set(id, rule);
      if (!this.taken.has(rule)) continue;
      // "Don't do that any more" would be read as meaning the line above it.
      const target = rule.status === "withdrawal" ? revised.get(rule.id) : undefined;
      const isApart = target && target.text !== items.at(-1)?.text;
      items.push(isApart ? { ...rule.item, notes: [`may refer to "${previewOf(target.text, 40)}"`] } : rule.item);
    }
    return [...messages.values(), ...items];
  }

  /** What no longer holds, whose identifiers should not linger either. */
  withdrawnText(): string {
    const past = this.all.filter(({ retired, status }) => retired || status === "withdrawn" || status === "replaced");
    return past.map(({ text }) => `\n${text}`).join("");
  }
}
