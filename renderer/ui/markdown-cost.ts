const MOST_CHARACTERS = 30_000;
const MOST_MARKS_IN_A_PARAGRAPH = 600;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){16}/m;

/** Parsing takes quadratic time in a paragraph's brackets and emphasis marks, and recurses on nesting. */
export function isCheapToParse(text: string): boolean {
  if (text.length > MOST_CHARACTERS || DEEP_NESTING.test(text)) return false;
  return text
    .split(/\n[ \t\r]*\n/)
    .every((part) => (part.match(/[[\]*_~]/g)?.length ?? 0) <= MOST_MARKS_IN_A_PARAGRAPH);
}
