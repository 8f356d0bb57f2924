/** Dictated text, and some scripts, run on without a full stop. */
const MAX_SENTENCE_CHARS = 500;
const SENTENCE_END = /[.!?؟۔।]["'”’)]?(?=[ \t])|[。！？]+[」』”）]?|\n|\[…\]/g;
/** A full stop after a list's number, a title or a common abbreviation ends no sentence. */
const ABBREVIATION =
  /(?:^\s*\d{1,2}|(?:^|[\s(])(?:e\.g|i\.e|z\. ?b|z|d\.h|bzw|ca|vs|mrs?|ms|dr|prof|sra?|mme|p\. ?ej))\.$/i;
/** "Do it by 9. Then…" ends a sentence; "Steps: 1. Do it. 2. Then…" numbers a list. */
const INLINE_NUMBER = /[:.;] \d{1,2}\.$/;
const CLAUSE_MARKS = [", ", "; ", "、", "，", "،"];

export interface Sentence {
  text: string;
  /** Where it starts in the whole. */
  start: number;
}

export function splitSentences(whole: string): Sentence[] {
  const sentences: Sentence[] = [];
  let start = 0;
  const takeUntil = (end: number): void => {
    const raw = whole.slice(start, end);
    const text = raw.trim();
    if (text) sentences.push({ text, start: end - raw.trimStart().length });
    start = end;
  };
  for (const { index, 0: mark } of `${whole}\n`.matchAll(SENTENCE_END)) {
    const isSeparator = mark === "\n" || mark === "[…]";
    const end = isSeparator ? index : index + mark.length;
    if (mark === ".") {
      const tail = whole.slice(Math.max(start, end - 12), end);
      if (ABBREVIATION.test(tail) || INLINE_NUMBER.test(tail)) continue;
    }
    while (end - start > MAX_SENTENCE_CHARS)
      takeUntil(start + measureClause(whole.slice(start, start + MAX_SENTENCE_CHARS)));
    takeUntil(end);
    start = index + mark.length;
  }
  return sentences;
}

/** Up to the last comma, else the last space, and never into a surrogate pair. */
function measureClause(runOn: string): number {
  const comma = Math.max(...CLAUSE_MARKS.map((mark) => runOn.lastIndexOf(mark)));
  const end = [comma, runOn.lastIndexOf(" ")].find((at) => at > runOn.length / 4);
  if (end !== undefined) return end + 1;
  return /[\ud800-\udbff]$/.test(runOn) ? runOn.length - 1 : runOn.length;
}
