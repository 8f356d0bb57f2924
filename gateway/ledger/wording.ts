import { isUnspaced, splitWords } from "./rules/words.ts";

/** Stands for what an excerpt leaves out. */
export const GAP = "[…]";
const STEM_CHARS = 5;
const STOP_WORDS = new Set(
  `the and for you your are was this that with have has had not but can could would should will just like want please
  from into all any out its our they them then than when what how about also make use user`.split(/\s+/),
);

/** The stems of the words that say what a text is about, or pairs of characters in scripts without spaces. */
export function listTerms(text: string): string[] {
  // The folders in a path say nothing of the subject.
  const words = splitWords(text.replace(/(?<!\S)[^\s/]{0,40}\/\S{1,300}\//g, ""));
  const terms = words.flatMap((word, at) => {
    if (!isUnspaced(word)) return word.length > 2 && !STOP_WORDS.has(word) ? word.slice(0, STEM_CHARS) : [];
    const next = words[at + 1];
    return next && isUnspaced(next) ? word + next : [];
  });
  return [...new Set(terms)];
}

/** From 0 to 1: how much of the shorter text's subject the other shares. A word or two of many is chance. */
export function measureSimilarity(terms: readonly string[], others: ReadonlySet<string>): number {
  const shared = terms.filter((term) => others.has(term)).length;
  return shared < Math.max(2, terms.length * 0.3) ? 0 : shared / Math.min(terms.length, others.size);
}

/** For comparing wording whatever its spacing and case. */
export function normaliseText(text: string): string {
  return text.replace(/\s+/g, " ").trim().toLowerCase();
}

/** For comparing wording whatever its punctuation, too. */
export function stripPunctuation(text: string): string {
  return normaliseText(text.replace(/[\p{P}\p{S}]/gu, " "));
}

/** A text without some of its sentences, with a mark where they stood. Empty if nothing else was said. */
export function cutSentences(text: string, sentences: readonly { text: string; start: number }[]): string {
  if (sentences.length === 0) return text;
  const pieces: string[] = [];
  let from = 0;
  for (const { start, text: cut } of sentences.toSorted((a, b) => a.start - b.start)) {
    pieces.push(text.slice(from, Math.max(from, start)));
    from = Math.max(from, start + cut.length);
  }
  pieces.push(text.slice(from));
  const said = pieces.map((piece) => (/[\p{L}\p{N}]/u.test(piece) ? piece.trim() : ""));
  const marked = said.filter((piece, at) => piece || at === 0 || at === said.length - 1);
  return said.some(Boolean) ? marked.join(` ${GAP} `).trim() : "";
}

/** A rough count for choosing what fits. Other scripts than Latin take about a token for each character. */
export function estimateTokens(text: string): number {
  const wide = text.length - text.replace(/[\u0900-\uffff]/g, "").length;
  return Math.ceil((text.length - wide) / 4.2 + wide * 0.85) + 1;
}
