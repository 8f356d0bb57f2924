import { maskSecrets } from "./secrets.ts";

/** Reaches past a cut, so that a secret lying across it is still recognised. */
const SECRET_REACH = 400;
const HEAD_SHARE = 0.7;

/** The start of a text, never ending inside a surrogate pair. */
export function headOf(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const last = text.charCodeAt(maxChars - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? maxChars - 1 : maxChars);
}

export function tailOf(text: string, maxChars: number): string {
  return text.slice(headOf(text, Math.max(0, text.length - maxChars)).length);
}

/** Head and tail around a marker that says how much is missing. */
export function elide(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const head = headOf(text, Math.ceil(maxChars * HEAD_SHARE));
  const tail = tailOf(text, maxChars - head.length);
  return `${head}\n[… ${text.length - head.length - tail.length} characters left out …]\n${tail}`;
}

/** Like `elide`, but masked first: half a secret is no longer recognisable. */
export function maskedEnds(text: string, maxChars: number): string {
  return elide(maskSecrets(text), maxChars);
}

/** Like `elide`, but it cuts at a separator, such as a space or a line break, where one is near. */
export function elideAt(separator: string, text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const head = headOf(text, Math.ceil(maxChars * HEAD_SHARE));
  const tail = tailOf(text, maxChars - head.length);
  const [headEnd, tailStart] = [head.lastIndexOf(separator), tail.indexOf(separator)];
  const wholeHead = headEnd > head.length / 2 ? head.slice(0, headEnd) : head;
  const wholeTail = tailStart >= 0 && tailStart < tail.length / 2 ? tail.slice(tailStart + separator.length) : tail;
  return [wholeHead, "[…]", wholeTail].join(separator);
}

/** Text that is safe to show: masked, and cut to size. */
export function excerptOf(text: string, maxChars: number): { text: string; omittedChars?: number } {
  const read = throughReach(text, maxChars);
  const masked = maskSecrets(read);
  const shown = headOf(masked, maxChars);
  const omittedChars = text.length - read.length + masked.length - shown.length;
  return omittedChars > 0 ? { text: shown, omittedChars } : { text: shown };
}

/** It ends between words: masking shortens a text, which could bring a halved secret at its end into view. */
function throughReach(text: string, maxChars: number): string {
  if (text.length <= maxChars + SECRET_REACH) return text;
  const reach = text.slice(maxChars, maxChars + SECRET_REACH);
  const lastBreak = Math.max(...[" ", "\n", "\\n"].map((separator) => reach.lastIndexOf(separator)));
  return text.slice(0, maxChars + (lastBreak < 0 ? SECRET_REACH : lastBreak));
}

/** One masked line. */
export function previewOf(text: string, maxChars = 120): string {
  const line = excerptOf(text, maxChars * 8)
    .text.replace(/\s+/g, " ")
    .trim();
  return line.length > maxChars ? `${headOf(line, maxChars - 1).trimEnd()}…` : line;
}
