/** Only a term's latest statements are compared, which keeps the whole linear. */
const MAX_PER_TERM = 24;

export interface Overlap {
  /** The earlier statement's position. */
  index: number;
  /** From 0 to 1: the share of the earlier statement's subject that the later one names, and the reverse. */
  ofEarlier: number;
  ofLater: number;
  /** How many statements have the rarest term that the two share. A single character is no name, and does not count. */
  rarest: number;
}

/** Finds earlier statements on the same subject. A term counts for more the rarer it is in the conversation. */
export class SubjectIndex {
  readonly #terms: string[][];
  readonly #entries = new Map<string, { weight: number; count: number; holders: number[] }>();
  readonly #totals: number[];

  constructor(terms: string[][]) {
    this.#terms = terms;
    const counts = new Map<string, number>();
    for (const list of terms) for (const term of list) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const [term, count] of counts) {
      this.#entries.set(term, { weight: Math.log(1 + (terms.length + 20) / Math.max(2, count)), count, holders: [] });
    }
    this.#totals = terms.map((list) => list.reduce((total, term) => total + (this.#entries.get(term)?.weight ?? 0), 0));
  }

  add(index: number): void {
    for (const term of this.#terms[index] ?? []) {
      const holders = this.#entries.get(term)?.holders;
      if (holders && holders.push(index) > MAX_PER_TERM) holders.shift();
    }
  }

  findOverlaps(later: number): Overlap[] {
    const shared = new Map<number, { weight: number; rarest: number }>();
    for (const term of this.#terms[later] ?? []) {
      const { weight = 0, count = 0, holders = [] } = this.#entries.get(term) ?? {};
      for (const index of holders) {
        const sum = shared.get(index) ?? { weight: 0, rarest: Number.POSITIVE_INFINITY };
        shared.set(index, {
          weight: sum.weight + weight,
          rarest: term.length > 1 ? Math.min(sum.rarest, count) : sum.rarest,
        });
      }
    }
    return Array.from(shared, ([index, { weight, rarest }]) => ({
      rarest,
      index,
      ofEarlier: weight / (this.#totals[index] ?? weight),
      ofLater: weight / (this.#totals[later] ?? weight),
    }));
  }
}
