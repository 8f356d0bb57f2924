import { headOf } from "../../text.ts";

/** Stands for what an excerpt leaves out. */
export const GAP = " […] ";
/** A full stop after a list's number ends no sentence. */
const SENTENCE_END = /(?<=[.!?؟۔।])(?<!(?:^|\s)\d{1,2}\.)[ \t]|(?<=[。！？])|\n|\[…\]/g;
/** Dictated text, and some scripts, run on without a full stop. */
const MAX_SENTENCE_CHARS = 500;
const STEM_CHARS = 5;
const UNSPACED =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]/u;

export interface Sentence {
  text: string;
  /** Where it starts in the whole. */
  start: number;
}

export function sentencesOf(whole: string): Sentence[] {
  const sentences: Sentence[] = [];
  let start = 0;
  const takeUntil = (end: number): void => {
    const raw = whole.slice(start, end);
    const text = raw.trim();
    if (text) sentences.push({ text, start: end - raw.trimStart().length });
    start = end;
  };
  for (const { index, 0: separator } of `${whole}\n`.matchAll(SENTENCE_END)) {
    while (index - start > MAX_SENTENCE_CHARS) takeUntil(start + clauseLength(whole.slice(start, index)));
    takeUntil(index);
    start += separator.length;
  }
  return sentences;
}

/** Up to the last comma that fits in a sentence, else the last space. */
function clauseLength(runOn: string): number {
  const head = headOf(runOn, MAX_SENTENCE_CHARS);
  const comma = Math.max(...[", ", "; ", "、", "，", "،"].map((mark) => head.lastIndexOf(mark)));
  const end = [comma, head.lastIndexOf(" ")].find((at) => at > head.length / 4);
  return end === undefined ? head.length : end + 1;
}

/** Word stems, or pairs of characters in scripts that are written without spaces. Numbers say nothing of the subject. */
export function termsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{M}]{2,}/gu) ?? [];
  return [...new Set(words.flatMap((word) => (UNSPACED.test(word) ? pairsOf(word) : word.slice(0, STEM_CHARS))))];
}

function pairsOf(word: string): string[] {
  return Array.from({ length: word.length - 1 }, (_, at) => word.slice(at, at + 2));
}

/** For comparing wording whatever its spacing and case. */
export function normalised(text: string): string {
  return text.replace(/\s+/g, " ").trim().toLowerCase();
}

/** For comparing wording whatever its punctuation, too. */
export function wordsOnly(text: string): string {
  return normalised(text.replace(/[\p{P}\p{S}]/gu, " "));
}
