import type { FactKind } from "../../contract/compaction.ts";
import type { Pace } from "../../pace.ts";
import { type Choice, type CostOf, chooseWords, endsOf } from "./excerpts.ts";
import { charsOf, isMessage, type LedgerItem, RANK, withoutRepeats } from "./item.ts";
import { type Passage, rankPassages } from "./passages.ts";
import { renderItem, renderLedger } from "./text.ts";
import { normalised } from "./wording.ts";

/** Shares of the room that is left which each kind is sure of when not everything fits. */
const OPEN_SHARE = 0.5;
const FILE_SHARE = 0.5;
const IDENTIFIER_SHARE = 0.2;
const MAX_IDENTIFIERS = 120;
/** Text with more characters than this for each token of a budget will not fit it. */
export const MOST_CHARS_PER_TOKEN = 6;

export interface Ledger {
  items: LedgerItem[];
  text: string;
  tokens: number;
}

export type CountTexts = (texts: readonly string[]) => Promise<number[]>;

/**
 * Fits facts to a budget. First to give way are identifiers, then earlier messages, then the oldest changed files,
 * then the middle of the open request. Pins never do, even beyond the budget.
 */
export async function buildLedger(
  facts: readonly LedgerItem[],
  budget: number,
  count: CountTexts,
  pace: Pace,
): Promise<Ledger> {
  const items = withoutRepeats(facts);
  let passages: Promise<Passage[]> | undefined;
  const ranked = (): Promise<Passage[]> => {
    passages ??= rankPassages(
      items.filter((item) => isMessage(item) && !item.author),
      pace,
    );
    return passages;
  };
  const lines = await pace.map(items, (item) => `${renderItem(item)}\n`);
  // Tokens are counted on another thread, so a ranking that is sure to be needed is made meanwhile.
  const [counts] = await Promise.all([count(lines), charsOf(items) > budget * MOST_CHARS_PER_TOKEN && ranked()]);
  const costs = new Map<LedgerItem, number>();
  await pace.each(items, (item, at) => costs.set(item, counts[at] ?? 0));
  let room = budget;
  for (;;) {
    const chosen = await choose(new Selection(items, room, (item) => costs.get(item) ?? 0), ranked, pace);
    const text = renderLedger(chosen, items);
    const [tokens = 0] = await count([text]);
    if (tokens <= budget || room <= 0) return { items: chosen, text, tokens };
    // Headings and rounding are known only once the text is counted.
    room -= Math.max(tokens - budget, Math.ceil((budget - room) / 4), 4);
  }
}

/** The items that have been chosen so far, and the room that is left. */
class Selection {
  left: number;
  readonly costOf: CostOf;
  readonly #items: readonly LedgerItem[];
  readonly #forms = new Map<LedgerItem, LedgerItem>();

  constructor(items: readonly LedgerItem[], room: number, costOf: CostOf) {
    this.#items = items;
    this.left = room;
    this.costOf = costOf;
    for (const item of items) if (item.pinned) this.take({ item, form: item, cost: costOf(item) });
  }

  take({ item, form, cost }: Choice): void {
    this.#forms.set(item, form);
    this.left -= cost;
  }

  takeWhatFits(wanted: readonly LedgerItem[], allowance = this.left): void {
    const floor = Math.max(0, this.left - allowance);
    for (const item of wanted) {
      if (this.left - this.costOf(item) >= floor) this.take({ item, form: item, cost: this.costOf(item) });
    }
  }

  has(item: LedgerItem): boolean {
    return this.#forms.has(item);
  }

  waiting(...kinds: FactKind[]): LedgerItem[] {
    return this.#items.filter((item) => kinds.includes(item.kind) && !this.has(item));
  }

  total(items: readonly LedgerItem[]): number {
    return items.reduce((sum, item) => sum + this.costOf(item), 0);
  }

  /** In their original order. */
  chosen(): LedgerItem[] {
    return this.#items.flatMap((item) => this.#forms.get(item) ?? []);
  }
}

async function choose(selection: Selection, ranked: () => Promise<Passage[]>, pace: Pace): Promise<LedgerItem[]> {
  const wordsAndFiles = selection.waiting("request", "file");
  if (selection.total(wordsAndFiles) <= selection.left) selection.takeWhatFits(wordsAndFiles);
  else {
    takeOpenRequests(selection);
    await pace.rest();
    takeFiles(selection);
    await takeWords(selection, await ranked(), pace);
  }
  takeIdentifiers(selection);
  return selection.chosen();
}

/** The newest always has a place. Older ones that do not fit beside it compete with the user's other words. */
function takeOpenRequests(selection: Selection): void {
  const open = selection.waiting("request").filter((item) => item.open);
  const [item, ...older] = open.toReversed();
  if (!item) return;
  const others = selection.total(selection.waiting("request", "file", "identifier")) - selection.total(open);
  const allowance = Math.floor(Math.max(selection.left * OPEN_SHARE, selection.left - others));
  // Where many wait for an answer, as in a busy group, the newest are not all that matters.
  const share = older.length > 0 ? Math.min(allowance, Math.floor(selection.left * OPEN_SHARE)) : allowance;
  const cost = Math.min(selection.costOf(item), share);
  const chars = Math.floor((item.text.length * cost) / selection.costOf(item));
  if (chars <= 0) return;
  selection.take({ item, cost, form: chars < item.text.length ? endsOf(item, chars) : item });
  selection.takeWhatFits(older, share - cost);
}

function takeFiles(selection: Selection): void {
  const spare = selection.left - selection.total(selection.waiting("request"));
  selection.takeWhatFits(selection.waiting("file").reverse(), Math.max(selection.left * FILE_SHARE, spare));
}

async function takeWords(selection: Selection, ranked: Passage[], pace: Pace): Promise<void> {
  const spoken = selection.waiting("identifier").filter(({ rank = RANK.typed }) => rank <= RANK.said);
  const room = selection.left - Math.min(selection.left * IDENTIFIER_SHARE, selection.total(spoken));
  for (const choice of await chooseWords(ranked, (item) => selection.has(item), room, selection.costOf, pace))
    selection.take(choice);
}

function takeIdentifiers(selection: Selection): void {
  const present = normalised(
    selection
      .chosen()
      .map(({ text }) => text)
      .join("\n"),
  );
  const wanted: LedgerItem[] = [];
  for (const item of byImportance(selection.waiting("identifier"))) {
    if (wanted.length < MAX_IDENTIFIERS && !present.includes(item.text.toLowerCase())) wanted.push(item);
  }
  selection.takeWhatFits(wanted);
}

/** By who said them; then from both ends, since the first values set up a task and the last are in use. */
function byImportance(identifiers: LedgerItem[]): LedgerItem[] {
  return Object.values(RANK).flatMap((wanted) => {
    const ofRank = identifiers.filter(({ rank = RANK.typed }) => rank === wanted);
    const distance = new Map(ofRank.map((item, at) => [item, Math.min(at, ofRank.length - 1 - at)]));
    return ofRank.toSorted((a, b) => (distance.get(a) ?? 0) - (distance.get(b) ?? 0));
  });
}
