/** Narrowing for JSON that others wrote, where any field may be absent or of the wrong type. */

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asRecord(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Parsing takes up to 100 bytes a value, and running out of memory cannot be caught. */
export const MAX_VALUES = 5_000_000;

/** Whether JSON text holds more than about `most` values, told without parsing it. */
export function hasMoreValues(text: string, most: number): boolean {
  if (text.length <= 2 * most) return false;
  for (let at = 0, count = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if ((character === "," || character === "[" || character === "{") && ++count > most) return true;
  }
  return false;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    if (!isEscaped(text, end)) return end;
  }
  return text.length;
}

/** Undefined unless the text is a JSON object, of no more than `MAX_VALUES`. */
export function parseRecord(text: string): Record<string, unknown> | undefined {
  if (hasMoreValues(text, MAX_VALUES)) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A scalar as text, and anything else as none. `String()` throws on a stored object that has a `toString` key. */
export function textIn(value: unknown): string {
  return typeof value === "object" || value === undefined ? "" : String(value);
}

/** The whole objects at both ends of a text that is not one: records that were glued together, or to a torn one. */
export function splitRecords(text: string): { records: Record<string, unknown>[]; whole: boolean } {
  const [leading, trailing]: [Record<string, unknown>[], Record<string, unknown>[]] = [[], []];
  let [start, end] = [0, text.length - 1];
  for (const step of [1, -1]) {
    while (start <= end) {
      const from = step > 0 ? start : end;
      const to = matchBrace(text, from, step);
      // After one of these, an object is a piece of the torn record.
      const isInner = step < 0 && (to < start || /[:,[]/.test(text[to - 1] ?? ""));
      const record =
        to < 0 || isInner ? undefined : parseRecord(text.slice(Math.min(from, to), Math.max(from, to) + 1));
      if (!record) break;
      (step > 0 ? leading : trailing).push(record);
      if (step > 0) start = to + 1;
      else end = to - 1;
      while (start <= end && (text[start] as string) <= " ") start++;
    }
  }
  return { records: leading.concat(trailing.reverse()), whole: start > end };
}

/** Where the object that starts, or going backwards ends, at `from` has its other brace. -1 if nowhere. */
function matchBrace(text: string, from: number, step: number): number {
  const [opening, closing] = step > 0 ? "{}" : "}{";
  if (text[from] !== opening) return -1;
  for (let at = from, depth = 0, inString = false; at >= 0 && at < text.length; at += step) {
    const character = text[at];
    if (character === '"') inString = inString === isEscaped(text, at);
    else if (inString) continue;
    else if (character === opening) depth++;
    else if (character === closing && --depth === 0) return at;
  }
  return -1;
}

function isEscaped(text: string, at: number): boolean {
  let backslashes = 0;
  while (text[at - 1 - backslashes] === "\\") backslashes++;
  return backslashes % 2 === 1;
}
