import stringWidth from "fast-string-width";
import type { TokenSource } from "../contract/context.ts";
import { formatNumber } from "../shared/format-number.ts";
import { DAY, HOUR, MINUTE } from "../shared/units.ts";
import { stripControls } from "./output.ts";

/** Marks that take no room, except the joiner within an emoji. */
const INVISIBLE = /[^\P{Cf}\u200d]/gu;

const AGE_UNITS = [
  ["d", DAY],
  ["h", HOUR],
  ["m", MINUTE],
] as const;

/** Aligned columns, each cell on one line. `alignRight` lists the columns that hold numbers. */
export function formatTable(rows: string[][], alignRight: number[] = []): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell)));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, measureWidth(cell));
  }
  function pad(cell: string, column: number): string {
    const gap = " ".repeat((widths[column] ?? 0) - measureWidth(cell));
    return alignRight.includes(column) ? gap + cell : cell + gap;
  }
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

export function oneLine(text: string, maxCharacters = 1024): string {
  const characters = Array.from(stripControls(text).replace(/\s+/g, " ").trim());
  return characters.length > maxCharacters
    ? `${characters.slice(0, maxCharacters - 1).join("")}…`
    : characters.join("");
}

/** Not `string-width`, whose start alone would add much to a short command. */
function measureWidth(text: string): number {
  return stringWidth(text.replace(INVISIBLE, ""));
}

/** "~14,200 / 200,000 (7%)". An estimate carries "~", and unknown is never shown as zero. */
export function formatContextUse(tokens: number | null, source: TokenSource, window: number | null): string {
  if (tokens === null) return "unknown";
  const used = `${source === "estimated" ? "~" : ""}${formatNumber(tokens)}`;
  return window ? `${used} / ${formatNumber(window)} (${Math.round((100 * tokens) / window)}%)` : used;
}

export function formatAge(milliseconds: number): string {
  const unit = AGE_UNITS.find(([, size]) => milliseconds >= size);
  return unit ? `${Math.floor(milliseconds / unit[1])}${unit[0]} ago` : "just now";
}

/** In local time, as "2027-03-14 09:00". */
export function formatTime(time: number): string {
  return new Date(time).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}
