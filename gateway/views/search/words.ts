import { fold, NON_ASCII } from "../../shared/text-match.ts";

/** Scripts that put no space around a word are indexed a character at a time, and a word is a phrase of them. */
const STANDS_ALONE =
  /(?=\p{L})[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]\p{M}*|\p{Extended_Pictographic}/gu;
const PUNCTUATION = /[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu;
const HUMP = /[a-z\d][A-Z][a-z]|[A-Z][A-Z][a-z][a-z]|[a-z][a-z][A-Z]/g;
const BETWEEN_HUMPS = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g;
const MAX_NAME_CHARS = 48;
/** Arabic joins its article, and some particles, to the front of a word. */
const ARABIC_STEM = /(?<![\u0621-\u064a])(?:[وف]?(?:[بك]?ال|لل)|[وفبل])([\u0621-\u064a]{2,})/g;

/** Folded text in which every word is set off by ASCII space or punctuation, as SQLite's plainest tokenizer needs. */
export function spaceWords(text: string): string {
  return fold(text).replace(NON_ASCII, (run) => run.replace(PUNCTUATION, " ").replace(STANDS_ALONE, " $& "));
}

export function splitWords(text: string): string[] {
  return spaceWords(text).match(/[a-z\d\u0080-\uffff]+/g) ?? [];
}

export function splitHumps(text: string): string {
  return text.replace(BETWEEN_HUMPS, " ");
}

/** Words that lie inside others: the parts of `camelCase` names, and Arabic stems. Each is given once. */
export function innerWords(text: string, spaced: string): string {
  const names = new Set<string>();
  let end = 0;
  for (const { index } of text.matchAll(HUMP)) {
    if (index < end) continue;
    let start = index;
    while (isAlphanumeric(text.charCodeAt(start - 1))) start--;
    for (end = index; isAlphanumeric(text.charCodeAt(end)); ) end++;
    if (end - start <= MAX_NAME_CHARS) names.add(text.slice(start, end));
  }
  const stems = new Set(Array.from(spaced.matchAll(ARABIC_STEM), (match) => match[1]));
  return `${splitHumps([...names].join(" "))} ${[...stems].join(" ")} ${[...stems].map((stem) => `ال${stem}`).join(" ")}`;
}

function isAlphanumeric(code: number): boolean {
  return (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122);
}
