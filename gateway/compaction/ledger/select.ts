import { elide } from "../../text.ts";
import { isMessage, type LedgerItem, normalised } from "./item.ts";
import { type Passage, rankPassages } from "./passages.ts";
import { renderItem, renderLedger } from "./text.ts";

/** Shares of the budget that each kind may take when not everything fits. */
const OPEN_SHARE = 0.5;
const FILE_SHARE = 0.5;
const EXCERPT_SHARE = 0.15;
const IDENTIFIER_SHARE = 0.2;
const MAX_IDENTIFIERS = 120;
const GAP = " […] ";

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
  candidates: readonly LedgerItem[],
  budget: number,
  count: CountTexts,
): Promise<Ledger> {
  const items = withoutRepeats(candidates);
  const counts = await count(items.map((item) => `${renderItem(item)}\n`));
  const costs = new Map(items.map((item, at) => [item, counts[at] ?? 0]));
  let room = budget;
  for (;;) {
    const chosen = choose(items, room, (item) => costs.get(item) ?? 0);
    const text = renderLedger(chosen, chosen.filter(isMessage).length < items.filter(isMessage).length);
    const [tokens = 0] = await count([text]);
    if (tokens <= budget || room <= 0) return { items: chosen, text, tokens };
    // Headings and rounding are known only once the text is counted.
    room -= Math.max(tokens - budget, Math.ceil((budget - room) / 4), 4);
  }
}

/** Of a message said twice, the later stays: it may bring back a rule that was withdrawn in between. */
function withoutRepeats(items: readonly LedgerItem[]): LedgerItem[] {
  const keyOf = ({ sender, text }: LedgerItem): string => `${sender}\n${text}`;
  const last = new Map(items.filter(isMessage).map((item) => [keyOf(item), item]));
  return items.filter((item) => item.kind !== "request" || last.get(keyOf(item)) === item);
}

function choose(items: readonly LedgerItem[], budget: number, costOf: (item: LedgerItem) => number): LedgerItem[] {
  const chosen = new Map<LedgerItem, LedgerItem>();
  let left = budget;
  const take = (item: LedgerItem, form = item, cost = costOf(item)): void => {
    chosen.set(item, form);
    left -= cost;
  };
  const takeWhileFits = (wanted: readonly LedgerItem[], allowance: number): void => {
    const floor = left - Math.min(left, allowance);
    for (const item of wanted) if (left - costOf(item) >= floor) take(item);
  };
  const total = (members: readonly LedgerItem[]): number => members.reduce((sum, item) => sum + costOf(item), 0);
  const ofKind = (kind: string): LedgerItem[] => items.filter((item) => item.kind === kind && !chosen.has(item));

  for (const item of items) if (item.pinned) take(item);
  if (total([...ofKind("request"), ...ofKind("file")]) <= left) {
    takeWhileFits([...ofKind("request"), ...ofKind("file")], left);
  } else {
    for (const item of ofKind("request")
      .filter(({ open }) => open)
      .reverse()) {
      const allowance = Math.floor(left - Math.min(left * (1 - OPEN_SHARE), total(items) - costOf(item)));
      const chars = Math.floor((item.text.length * allowance) / costOf(item));
      if (costOf(item) <= allowance) take(item);
      else if (chars > 0) take(item, { ...item, text: elide(item.text, chars), partial: true }, allowance);
    }
    const earlier = ofKind("request").filter(({ open }) => !open);
    takeWhileFits(ofKind("file").reverse(), Math.max(left * FILE_SHARE, left - total(earlier)));
    const reserved = Math.min(left * IDENTIFIER_SHARE, total(ofKind("identifier").filter(({ rank = 0 }) => rank <= 1)));
    for (const [item, form, cost] of chooseWords(earlier, left - reserved, costOf)) take(item, form, cost);
  }
  const said = normalised([...chosen.values()].map(({ text }) => text).join("\n"));
  const identifiers = byImportance(ofKind("identifier")).filter(({ text }) => !said.includes(text.toLowerCase()));
  takeWhileFits(identifiers.slice(0, MAX_IDENTIFIERS), left);
  return items.flatMap((item) => chosen.get(item) ?? []);
}

/** By who said them; then from both ends, since the first values set up a task and the last are in use. */
function byImportance(identifiers: LedgerItem[]): LedgerItem[] {
  return [0, 1, 2, 3].flatMap((wanted) => {
    const ofRank = identifiers.filter(({ rank = 0 }) => rank === wanted);
    const distance = new Map(ofRank.map((item, at) => [item, Math.min(at, ofRank.length - 1 - at)]));
    return ofRank.toSorted((a, b) => (distance.get(a) ?? 0) - (distance.get(b) ?? 0));
  });
}

/** Each chosen message with the form in which it is kept, whole or as an excerpt, and that form's cost. */
function chooseWords(
  messages: LedgerItem[],
  budget: number,
  costOf: (item: LedgerItem) => number,
): [LedgerItem, LedgerItem, number][] {
  const priceOf = ({ item, text, of }: Passage): number =>
    of === 1 ? costOf(item) : Math.ceil((costOf(item) * (text.length + GAP.length)) / item.text.length) + 1;
  const kept = new Map<LedgerItem, { passages: Set<Passage>; cost: number }>();
  let left = budget;
  for (const passage of rankPassages(messages)) {
    const group = new Set([passage]);
    for (const member of group)
      for (const revision of member.revisions)
        if (!kept.get(revision.item)?.passages.has(revision)) group.add(revision);
    const own = kept.get(passage.item);
    const price = [...group].reduce((sum, member) => sum + priceOf(member), 0);
    const hoards = own && own.cost > budget * EXCERPT_SHARE && passage.score < 1;
    if (price > left || hoards || own?.passages.has(passage)) continue;
    left -= price;
    for (const member of group) {
      const { passages = new Set<Passage>(), cost = 0 } = kept.get(member.item) ?? {};
      kept.set(member.item, { passages: passages.add(member), cost: cost + priceOf(member) });
    }
  }
  return Array.from(kept, ([item, { passages, cost }]) => {
    const sorted = [...passages].sort((a, b) => a.place - b.place);
    if (sorted.length === sorted[0]?.of || costOf(item) - cost <= left) {
      left -= costOf(item) - cost;
      return [item, item, costOf(item)];
    }
    const text = sorted
      .map(({ text, place }, at) => (at === 0 ? "" : joint(sorted[at - 1]?.place === place - 1)) + text)
      .join("");
    return [item, { ...item, text, partial: true }, cost];
  });
}

function joint(adjacent: boolean): string {
  return adjacent ? " " : GAP;
}
