import { sumOf } from "../../shared/units.ts";
import type { LedgerItem } from "../item.ts";

/** Counts down the tokens or characters that a ledger has left. */
export class LedgerBudget {
  left: number;
  readonly costOf: (item: LedgerItem) => number;

  constructor(room: number, costOf: (item: LedgerItem) => number) {
    this.left = room;
    this.costOf = costOf;
  }

  totalCost(items: readonly LedgerItem[]): number {
    return sumOf(items.map(this.costOf));
  }

  spend(items: readonly LedgerItem[]): void {
    this.left -= this.totalCost(items);
  }

  takeWhatFits(wanted: readonly LedgerItem[], allowance = this.left): LedgerItem[] {
    const floor = Math.max(0, this.left - allowance);
    return wanted.filter((item) => {
      const fits = this.left - this.costOf(item) >= floor;
      if (fits) this.spend([item]);
      return fits;
    });
  }
}
