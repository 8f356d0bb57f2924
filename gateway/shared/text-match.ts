/** How typed text is compared with stored text. The gateway finds by these rules, and the window highlights by them. */

export type Mark = [start: number, end: number];

export const NON_ASCII = /[\u0080-\uffff]+/g;
/** Accents, Hebrew and Arabic vowel points, the Arabic stretch, and what has no width. */
const IGNORED = /(?=\p{M})[\u0300-\u05c7\u0610-\u06ed]|\u0640|\p{Default_Ignorable_Code_Point}/gu;
const SPELLINGS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  ى: "ي",
  ة: "ه",
  "’": "'",
};
/** What belongs to the character before it: half a surrogate pair, marks, and the rest of a Korean syllable. */
const ATTACHED = /^[\udc00-\udfff]?[\p{M}\uff9e\uff9f\u1160-\u11ff]*/u;
const RESPELLED = new RegExp(`[${Object.keys(SPELLINGS).join("")}]`, "g");

/** Removes the differences that nobody means when searching: case, accents and character width. */
export function fold(text: string): string {
  return text.replace(NON_ASCII, foldRun).toLowerCase();
}

function foldRun(run: string): string {
  const bare = run.normalize("NFKD").toLowerCase().replace(IGNORED, "").normalize("NFC");
  return bare.replace(RESPELLED, (letter) => SPELLINGS[letter] ?? letter);
}

/** Matches `typed` in folded text, with any white space where it has some. */
export function literalPattern(typed: string): RegExp | undefined {
  const source = fold(typed)
    .trim()
    .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  return source ? new RegExp(source, "g") : undefined;
}

/** Where a global pattern for folded text matches, as offsets in the text itself. */
export function* findMatches(text: string, pattern: RegExp): Generator<Mark> {
  let [from, foldedFrom] = [0, 0];
  for (const { index, 0: found } of fold(text).matchAll(pattern)) {
    const start = advance(text, from, index - foldedFrom);
    from = advance(text, start, found.length);
    foldedFrom = index + found.length;
    yield [start, from];
  }
}

/** The furthest offset such that the text from `from` to it folds to at most `length` characters. */
export function advance(text: string, from: number, length: number): number {
  let [at, left] = [from, length];
  for (let step = Math.max(1, left); at < text.length; ) {
    const end = Math.min(
      text.length,
      at + step + (ATTACHED.exec(text.slice(at + step, at + step + 32))?.[0].length ?? 0),
    );
    const taken = fold(text.slice(at, end)).length;
    if (taken > left && step === 1) break;
    if (taken <= left) [at, left] = [end, left - taken];
    step = Math.max(1, taken > left ? Math.min(step >> 1, left) : left);
  }
  return at;
}
