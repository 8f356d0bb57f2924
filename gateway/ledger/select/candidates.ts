import { sumOf } from "../../shared/units.ts";
import type { Choices } from "../choices.ts";
import type { LedgerItem } from "../item.ts";
import type { Notes } from "../notes.ts";
import type { ListedRule } from "../rule-list.ts";

/** What a ledger is chosen from. */
export interface Candidates {
  /** Of the whole conversation, with the messages that stay in the context. */
  notes: Notes;
  rules: readonly ListedRule[];
  choices: Choices;
  /** The entries that the model is given anyway. */
  tail: ReadonlySet<string>;
  /** The requests that are quoted where things stand. */
  requests: ReadonlySet<string>;
  /** What is carried besides rules and what the user kept. */
  kinds: readonly ("request" | "file" | "identifier")[];
}

/** The room that is left. */
export class Allowance {
  left: number;
  readonly costOf: (item: LedgerItem) => number;

  constructor(room: number, costOf: (item: LedgerItem) => number) {
    this.left = room;
    this.costOf = costOf;
  }

  price(items: readonly LedgerItem[]): number {
    return sumOf(items.map(this.costOf));
  }

  pay(items: readonly LedgerItem[]): void {
    this.left -= this.price(items);
  }

  takeWhatFits(wanted: readonly LedgerItem[], allowance = this.left): LedgerItem[] {
    const floor = Math.max(0, this.left - allowance);
    return wanted.filter((item) => {
      const fits = this.left - this.costOf(item) >= floor;
      if (fits) this.pay([item]);
      return fits;
    });
  }
}
