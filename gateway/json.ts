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
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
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
