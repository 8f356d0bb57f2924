import { fold, literalPattern } from "../../shared/text-match.ts";
import { splitHumps, splitWords } from "./words.ts";

/** What was typed. "words" wants every word, in any order; "literal" wants the text as it is written or drawn. */
export interface Query {
  text: string;
  mode: "words" | "literal";
}

export interface Matcher {
  /** Global patterns for folded text, all of which must match. */
  patterns: RegExp[];
  /** False only if a stored line cannot match. It is far cheaper than parsing the line. */
  mayMatch(line: string): boolean;
  matches(folded: string): boolean;
}

const TERM = /["“”]([^"“”]*)["“”]?|[^\s"“”]+/g;
const BETWEEN_WORDS = "[^\\p{L}\\p{N}]{0,200}";
const LINK = /\[([^[\]\n]{1,300})\]\([^\s()]{1,2000}\)/g;
const EMPHASIS = /[*`]|~~|\b_{1,3}|_{1,3}\b/g;

/** A term is a run without spaces, such as a path, or anything in quotes. Its words must be neighbours. */
function parseTerms(text: string): { typed: string; words: string[]; closed: boolean }[] {
  const terms = Array.from(text.matchAll(TERM), ([whole, quoted]) => ({
    typed: quoted ?? whole,
    words: splitWords(quoted ?? whole),
    closed: quoted !== undefined && whole.length === quoted.length + 2,
  }));
  return terms.filter(({ words }) => words.length > 0);
}

export function createMatcher({ text, mode }: Query): Matcher {
  const terms = mode === "words" ? parseTerms(text) : [];
  const patterns = terms.map(({ words }) => new RegExp(words.join(BETWEEN_WORDS), "gu"));
  const literal = terms.length === 0 && literalPattern(text);
  if (literal) patterns.push(literal);
  const words = splitWords(text);
  const holdsWords = (folded: string): boolean => words.every((word) => folded.includes(word));
  const holdsPatterns = (folded: string): boolean => patterns.every((pattern) => folded.search(pattern) >= 0);
  return {
    patterns,
    mayMatch(line) {
      const folded = fold(line);
      return holdsWords(folded) || line.includes("\\u") || (mode === "literal" && holdsWords(removeMarkup(folded)));
    },
    matches: (folded) => holdsPatterns(folded) || (mode === "literal" && holdsPatterns(removeMarkup(folded))),
  };
}

/** A line of Markdown as it is drawn, which is what a reader will look for. */
function removeMarkup(text: string): string {
  return text.replace(LINK, "$1").replace(EMPHASIS, "");
}

/** One for each term, for FTS5. Only words reach it, in quotes, so nothing typed is ever syntax. */
export function toFtsExpressions(text: string): string[] {
  return parseTerms(text).map(({ typed, words, closed }) => {
    const spellings = new Set([words.join(" "), splitWords(splitHumps(typed)).join(" ")]);
    // A lone letter would begin half of all words.
    const isWhole = closed || (words.length === 1 && words[0]?.length === 1) || standsAlone(words.at(-1) ?? "");
    return `(${Array.from(spellings, (phrase) => `"${phrase}"${isWhole ? "" : "*"}`).join(" OR ")})`;
  });
}

function standsAlone(word: string): boolean {
  return splitWords(word + word).length === 2;
}
