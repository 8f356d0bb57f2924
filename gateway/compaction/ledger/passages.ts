import { type LedgerItem, normalised } from "./item.ts";

/**
 * Ranks the user's words when they do not all fit. It uses no list of words, so it treats every language alike:
 * it prefers what a summariser quoted as a rule, then what is short and unlike everything else that was said.
 */

/** A message up to this long is kept or dropped whole. */
const WHOLE_CHARS = 240;
/** Of a longer message, the sentences at either end; the middle of a long paste is rarely the user's own. */
const MAX_SENTENCES = 120;
/** A passage says about all that it can with this many unusual words. */
const ENOUGH_TERMS = 8;
const MIN_QUOTE_CHARS = 8;
const MAX_REVISIONS = 2;
const UNSPACED =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]/u;

export interface Passage {
  item: LedgerItem;
  text: string;
  /** Its place among the passages of its message, and their number. */
  place: number;
  of: number;
  score: number;
  /** Later passages on the same subject, which may withdraw it. It is never kept without them. */
  revisions: Passage[];
}

export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?؟।])[ \t]+|(?<=[。！？])|\n+/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** Marks the sentences of each message that occur word for word in what a summariser wrote. */
export function markQuotedRules(items: readonly LedgerItem[], quoted: string): LedgerItem[] {
  const haystack = normalised(quoted);
  if (!haystack) return [...items];
  return items.map((item) => {
    if (item.kind !== "request") return item;
    const found = sentencesOf(item.text)
      .slice(0, 5000)
      .filter((sentence) => {
        const core = normalised(sentence).replace(/[\p{P}]{1,4}$/u, "");
        return Buffer.byteLength(core) >= MIN_QUOTE_CHARS && haystack.includes(core);
      });
    return found.length > 0 ? { ...item, rules: [...new Set([...(item.rules ?? []), ...found])] } : item;
  });
}

/** The passages of these messages, given oldest first, with the most worth keeping first. */
export function rankPassages(messages: readonly LedgerItem[]): Passage[] {
  const passages = messages.flatMap(passagesOf);
  const terms = passages.map(({ text }) => termsOf(text));
  const holders = new Map<string, number[]>();
  terms.forEach((own, at) => {
    for (const term of own) holders.get(term)?.push(at) ?? holders.set(term, [at]);
  });
  const rareUpTo = Math.max(3, Math.min(12, passages.length / 20));
  passages.forEach((passage, at) => {
    const own = terms[at] as string[];
    const novelty = own.reduce((sum, term) => sum + 1 / Math.sqrt(holders.get(term)?.length ?? 1), 0);
    const atAnEnd = passage.place === 0 || passage.place === passage.of - 1;
    const worth =
      (Math.min(novelty, ENOUGH_TERMS) * Math.sqrt(novelty / (own.length || 1)) * (atAnEnd ? 1 : 0.6)) /
      (own.length + ENOUGH_TERMS);
    // The opening message sets a conversation's terms.
    passage.score = worth + (isRule(passage) ? 4 : 0) + (passage.item === messages[0] && atAnEnd ? 2 : 0);
    const shared = new Map<number, number>();
    for (const term of own) {
      const others = holders.get(term) ?? [];
      if (others.length <= rareUpTo)
        for (const other of others) shared.set(other, (shared.get(other) ?? 0) + 1 / (others.length - 1));
    }
    const later = [...shared].filter(
      ([other, weight]) =>
        other > at &&
        passages[other]?.item !== passage.item &&
        weight >= Math.max(1, Math.min(own.length, terms[other]?.length ?? 0) / 5),
    );
    passage.revisions = later
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_REVISIONS)
      .map(([other]) => passages[other] as Passage);
  });
  return passages.toSorted((a, b) => b.score - a.score);
}

function isRule({ item, text }: Passage): boolean {
  return item.rules?.some((rule) => text.includes(rule)) ?? false;
}

function passagesOf(item: LedgerItem): Passage[] {
  const texts = item.text.length <= WHOLE_CHARS ? [item.text] : sentencesOf(item.text);
  const all = texts.map((text, place): Passage => ({ item, text, place, of: texts.length, score: 0, revisions: [] }));
  return all.filter(
    (passage) => Math.min(passage.place, passage.of - 1 - passage.place) < MAX_SENTENCES / 2 || isRule(passage),
  );
}

/** Word stems, or pairs of characters in scripts that are written without spaces. Numbers say nothing of the subject. */
export function termsOf(text: string): string[] {
  const words =
    text
      .slice(0, 2000)
      .toLowerCase()
      .match(/[\p{L}\p{M}]{2,}/gu) ?? [];
  const pairs = (word: string): string[] => Array.from({ length: word.length - 1 }, (_, at) => word.slice(at, at + 2));
  return [...new Set(words.flatMap((word) => (UNSPACED.test(word) ? pairs(word) : word.slice(0, 5))))];
}
