const MOST_CHARACTERS = 30_000;
const MOST_MARKS = 2500;
const MOST_MARKS_IN_A_PARAGRAPH = 600;
const MOST_CELLS = 2000;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){16}/m;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Short rows of a table are padded to the width of its widest. */
function countCells(paragraph: string): number {
  return paragraph.split("\n").length * Math.max(...paragraph.split("\n").map((line) => count(line, /\|/g)));
}

/** Parsing is quadratic in a paragraph's brackets and emphasis marks and in a table's shape, and recurses on nesting. */
export function isCheapToParse(text: string): boolean {
  if (text.length > MOST_CHARACTERS || count(text, /[[*_~|\n]/g) > MOST_MARKS || DEEP_NESTING.test(text)) return false;
  const paragraphs = text.split(/\n[ \t\r]*\n/);
  if (paragraphs.reduce((cells, paragraph) => cells + countCells(paragraph), 0) > MOST_CELLS) return false;
  return paragraphs.every((paragraph) => count(paragraph, /[[\]*_~]/g) <= MOST_MARKS_IN_A_PARAGRAPH);
}
