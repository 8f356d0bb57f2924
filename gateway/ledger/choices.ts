import type { RuleScope } from "../contract/rules.ts";
import type { LedgerItem } from "./item.ts";

/** What the user decided about one item. */
export interface Choice {
  id: string;
  /** "release" undoes a keep, and "revive" a retirement. */
  action: "keep" | "release" | "retire" | "revive";
  /** A copy, so that the choice holds where the item's message is out of reach. */
  item?: LedgerItem;
  /** The session's, unless it says otherwise. */
  scope?: RuleScope;
  time?: number;
}

/** The choice that stands for each item, in the order in which they were made. */
export type Choices = ReadonlyMap<string, Choice>;

const UNDOES = { release: "keep", revive: "retire" };

/** Takes choices oldest first. Of a keep and a retirement of one item, the later wins. */
export function resolveChoices(made: Iterable<Choice>): Choices {
  const standing = new Map<string, Choice>();
  for (const choice of made) {
    const { id, action } = choice;
    const before = standing.get(id);
    if ((action === "release" || action === "revive") && before && before.action !== UNDOES[action]) continue;
    standing.delete(id);
    standing.set(id, { ...choice, item: choice.item ?? before?.item });
  }
  return standing;
}

export function isKept(choices: Choices, id: string): boolean {
  return choices.get(id)?.action === "keep";
}

export function isRetired(choices: Choices, id: string): boolean {
  return choices.get(id)?.action === "retire";
}

export function isKeptOrRetired(choices: Choices, id: string): boolean {
  return isKept(choices, id) || isRetired(choices, id);
}

export function listKept(choices: Choices): LedgerItem[] {
  return [...choices.values()].flatMap(({ action, item }) =>
    action === "keep" && item ? { ...item, kept: true } : [],
  );
}
