import type { Pace } from "../../pace.ts";
import { headOf, tailOf } from "../../text.ts";
import type { LedgerItem } from "./item.ts";
import { type Passage, STANDING } from "./passages.ts";
import { GAP } from "./wording.ts";

/** The most of the room that the ordinary sentences of one message may take while others wait. */
const MESSAGE_SHARE = 0.15;

export type CostOf = (item: LedgerItem) => number;

/** An item, the form in which it is kept, whole or as an excerpt, and that form's cost. */
export interface Choice {
  item: LedgerItem;
  form: LedgerItem;
  cost: number;
}

/** Takes ranked passages while they fit. Those of messages that are `held` already cost nothing. */
export async function chooseWords(
  ranked: readonly Passage[],
  held: (item: LedgerItem) => boolean,
  budget: number,
  costOf: CostOf,
  pace: Pace,
): Promise<Choice[]> {
  const taken = new Set(ranked.filter(({ item }) => held(item)));
  const kept = new Map<LedgerItem, { passages: Passage[]; cost: number }>();
  let left = budget;
  /** Where the last quoted rule stands that found no room. It may withdraw anything before it, in any words. */
  let lostRuleAt = -1;

  const priceOf = ({ item, text, of }: Passage): number =>
    of === 1 ? costOf(item) : Math.ceil((costOf(item) * (text.length + GAP.length)) / item.text.length) + 1;

  /** A passage and all that revises it in turn, or nothing if they do not fit together. */
  const withRevisions = (passage: Passage): Passage[] => {
    const group = new Set([passage]);
    let price = 0;
    for (const member of group) {
      price += priceOf(member);
      if (price > left) return [];
      for (const revision of member.revisions) if (!taken.has(revision)) group.add(revision);
    }
    return [...group];
  };

  const offer = (passage: Passage): void => {
    if (passage.position < lostRuleAt || priceOf(passage) > left || taken.has(passage)) return;
    for (const member of withRevisions(passage)) {
      const own = kept.get(member.item) ?? { passages: [], cost: 0 };
      own.passages.push(member);
      own.cost += priceOf(member);
      left -= priceOf(member);
      kept.set(member.item, own);
      taken.add(member);
    }
  };

  const hoards = ({ item, standing }: Passage): boolean =>
    standing === STANDING.none && (kept.get(item)?.cost ?? 0) > budget * MESSAGE_SHARE;

  // First what may withdraw a message that is held, then a fair share of each message, then whatever still fits.
  for (const passage of [...taken].flatMap(({ revisions }) => revisions)) offer(passage);
  await pace.each(ranked, (passage) => {
    if (!hoards(passage)) offer(passage);
    if (passage.standing === STANDING.quotedRule && !taken.has(passage))
      lostRuleAt = Math.max(lostRuleAt, passage.position);
  });
  await pace.each(ranked, offer);

  return Array.from(kept, ([item, { passages, cost }]) => {
    const rest = costOf(item) - cost;
    if (rest > left) return { item, form: excerptOf(item, passages), cost };
    left -= rest;
    return { item, form: item, cost: costOf(item) };
  });
}

/** Neighbouring passages keep what stood between them, so that an excerpt is as exact as the whole. */
function excerptOf(item: LedgerItem, passages: Passage[]): LedgerItem {
  const sorted = passages.toSorted((a, b) => a.place - b.place);
  const pieces = sorted.map(({ text, place, start }, at) => {
    const before = sorted[at - 1];
    if (!before) return text;
    return (before.place === place - 1 ? item.text.slice(before.start + before.text.length, start) : GAP) + text;
  });
  const text = pieces.join("");
  return { ...item, text, partial: true, rules: item.rules?.filter((rule) => text.includes(rule)) };
}

/** A message's two ends in about `chars`, with any rules that were quoted from between them. */
export function endsOf(item: LedgerItem, chars: number): LedgerItem {
  const rules: string[] = [];
  let left = chars;
  for (const rule of item.rules ?? []) {
    if (left - rule.length < chars / 2) continue;
    rules.push(rule);
    left -= rule.length;
  }
  const [head, tail] = [headOf(item.text, Math.ceil(left / 2)), tailOf(item.text, Math.floor(left / 2))];
  const between = rules.filter((rule) => !head.includes(rule) && !tail.includes(rule));
  return { ...item, text: [head, ...between, tail].join(GAP), partial: true };
}
