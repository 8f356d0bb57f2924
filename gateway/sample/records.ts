/** The bulk that fills real contexts: logs and tables, the same on every run. */

export interface SeededRandom {
  between(min: number, max: number): number;
  pick<Item>(items: readonly Item[]): Item;
  hex(length: number): string;
}

export function seededDice(seed: number): SeededRandom {
  let state = Math.round(seed * 7919);
  function between(min: number, max: number): number {
    state = (state * 48_271) % 2_147_483_647;
    return min + (state % (max - min + 1));
  }
  return {
    between,
    pick: <Item>(items: readonly Item[]) => items[between(0, items.length - 1)] as Item,
    hex: (length) => Array.from({ length }, () => between(0, 15).toString(16)).join(""),
  };
}

export function lines(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => line(index)).join("\n");
}

/** "14:05:09" for a number of seconds since midnight. */
export function clock(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(11, 19);
}
