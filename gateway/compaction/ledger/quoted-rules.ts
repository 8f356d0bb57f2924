import type { Pace } from "../../pace.ts";
import type { LedgerItem } from "./item.ts";
import { sentencesOf, wordsOnly } from "./wording.ts";

/** Anything shorter turns up by chance. */
const MIN_SENTENCE_BYTES = 8;
const MIN_PART_BYTES = 16;
/** A summariser that quotes more has not chosen. */
const MAX_QUOTES = 1000;

/** Marks the sentences of each message that a summariser quoted word for word, whole or in part. */
export function markQuotedRules(
  items: readonly LedgerItem[],
  quotes: readonly string[],
  pace: Pace,
): Promise<LedgerItem[]> {
  const wordings = [...new Set(quotes.map(wordsOnly))].slice(0, MAX_QUOTES);
  const allQuoted = wordings.join("\n");
  const parts = wordings.filter((wording) => Buffer.byteLength(wording) >= MIN_PART_BYTES);
  const isQuoted = (sentence: string): boolean => {
    const words = wordsOnly(sentence);
    if (Buffer.byteLength(words) < MIN_SENTENCE_BYTES) return false;
    return allQuoted.includes(words) || parts.some((part) => words.includes(part));
  };
  return pace.map(items, (item) => {
    const sentences = item.kind === "request" ? sentencesOf(item.text).map(({ text }) => text) : [];
    const found = sentences.filter(isQuoted);
    return found.length > 0 ? { ...item, rules: [...new Set([...(item.rules ?? []), ...found])] } : item;
  });
}
