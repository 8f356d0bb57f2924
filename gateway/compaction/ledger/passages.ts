import type { Pace } from "../../pace.ts";
import type { LedgerItem } from "./item.ts";
import { type Sentence, sentencesOf, termsOf } from "./wording.ts";

/** A message up to this long is kept or dropped whole. */
const WHOLE_CHARS = 240;
/** A passage says about all that it can with this many unusual words. */
const ENOUGH_TERMS = 8;
/** The middle of a long message is more often pasted than typed. */
const MIDDLE_WEIGHT = 0.6;
const MAX_REVISIONS = 2;

/** Why a passage comes before others, whatever it says. The opening message sets a conversation's terms. */
export const STANDING = { none: 0, opening: 1, quotedRule: 2, pinned: 3 };

/** What is kept or dropped as one: a short message, or a sentence of a long one. */
export interface Passage extends Sentence {
  item: LedgerItem;
  /** Its place among the passages of its message, and their number. */
  place: number;
  of: number;
  /** Its place among the passages of all messages. */
  position: number;
  terms: string[];
  standing: number;
  /** Later passages on the same subject, which may withdraw it. It is never kept without them. */
  revisions: Passage[];
}

/** For each term, the positions of the passages that hold it. */
type Holders = Map<string, number[]>;

/**
 * The passages of these messages, given oldest first, with the most worth keeping first:
 * by standing, then what is short and unlike everything else that was said. Of quoted rules, the later comes first.
 */
export async function rankPassages(messages: readonly LedgerItem[], pace: Pace): Promise<Passage[]> {
  const passages = (await pace.map(messages, (item, at) => passagesOf(item, at === 0))).flat();
  const holders: Holders = new Map();
  await pace.each(passages, (passage, at) => {
    passage.position = at;
    for (const term of passage.terms) {
      const positions = holders.get(term) ?? [];
      holders.set(term, positions);
      positions.push(at);
    }
  });
  await pace.each(passages, (passage, at) => {
    passage.revisions = revisionsOf(passage, at, passages, holders);
  });
  return (await pace.map(passages, (passage) => ({ passage, worth: worthOf(passage, holders) })))
    .sort((a, b) => b.passage.standing - a.passage.standing || b.worth - a.worth)
    .map(({ passage }) => passage);
}

function passagesOf(item: LedgerItem, isOpening: boolean): Passage[] {
  const isShort = item.text.length <= WHOLE_CHARS;
  const sentences = isShort ? [{ text: item.text, start: 0 }] : sentencesOf(item.text);
  const rules = new Set(item.rules);
  return sentences.map(({ text, start }, place) => {
    const position = { place, of: sentences.length };
    let standing = isOpening && isAtAnEnd(position) ? STANDING.opening : STANDING.none;
    if (isShort ? rules.size > 0 : rules.has(text)) standing = STANDING.quotedRule;
    if (item.pinned) standing = STANDING.pinned;
    return {
      text,
      start,
      place,
      of: sentences.length,
      position: 0,
      item,
      standing,
      terms: termsOf(text),
      revisions: [],
    };
  });
}

function isAtAnEnd({ place, of }: Pick<Passage, "place" | "of">): boolean {
  return place === 0 || place === of - 1;
}

/** How much that is said nowhere else a passage holds, for its length. */
function worthOf(passage: Passage, holders: Holders): number {
  const { terms, standing, position } = passage;
  if (standing === STANDING.quotedRule) return position;
  const novelty = terms.reduce((sum, term) => sum + 1 / Math.sqrt(holders.get(term)?.length ?? 1), 0);
  const density = novelty / (terms.length || 1);
  const worth = (Math.min(novelty, ENOUGH_TERMS) * Math.sqrt(density)) / (terms.length + ENOUGH_TERMS);
  return isAtAnEnd(passage) ? worth : worth * MIDDLE_WEIGHT;
}

/** The passages of later messages that share most of a passage's rare terms. */
function revisionsOf(passage: Passage, at: number, passages: Passage[], holders: Holders): Passage[] {
  const rareUpTo = Math.max(3, Math.min(12, passages.length / 20));
  const likeness = new Map<Passage, number>();
  for (const term of passage.terms) {
    const positions = holders.get(term) ?? [];
    if (positions.length > rareUpTo) continue;
    for (const position of positions) {
      const other = passages[position] as Passage;
      if (position <= at || other.item === passage.item) continue;
      likeness.set(other, (likeness.get(other) ?? 0) + 1 / (positions.length - 1));
    }
  }
  // What is sure to be kept does the most harm without its withdrawal, so there a fainter likeness is enough.
  const isAlike = ([other, weight]: [Passage, number]): boolean =>
    passage.standing > STANDING.none
      ? weight >= 0.5
      : weight >= Math.max(1, Math.min(passage.terms.length, other.terms.length) / 5);
  return [...likeness]
    .filter(isAlike)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_REVISIONS)
    .map(([other]) => other);
}
