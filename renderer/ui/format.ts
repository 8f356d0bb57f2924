import type { TokenSource } from "../../gateway/contract/context.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** One decimal below ten, none above. */
function round(value: number): number {
  return value < 10 ? Math.round(value * 10) / 10 : Math.round(value);
}

/** "842", "1.2k", "142k", "1.05M". An estimate carries "~", and an unknown count is a dash, never zero. */
export function formatTokens(tokens: number | null | undefined, source?: TokenSource): string {
  if (tokens === null || tokens === undefined) return "–";
  const sign = source === "estimated" ? "~" : "";
  if (tokens < 999.5) return `${sign}${Math.round(tokens)}`;
  if (tokens < 999_500) return `${sign}${round(tokens / 1000)}k`;
  if (tokens < 9_995_000) return `${sign}${Math.round(tokens / 10_000) / 100}M`;
  return tokens < 999_500_000 ? `${sign}${round(tokens / 1e6)}M` : `${sign}${Math.round(tokens / 1e7) / 100}B`;
}

export function formatPercent(fraction: number): string {
  return fraction > 0 && fraction < 0.005 ? "<1%" : `${Math.round(fraction * 100)}%`;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  // The next unit starts where four digits would.
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes * (1024 / 999.5), 1)) / 10), units.length - 1);
  return `${round(bytes / 1024 ** power)} ${units[power]}`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < MINUTE) return `${round(milliseconds / 1000)} s`;
  if (milliseconds < HOUR) return `${round(milliseconds / MINUTE)} min`;
  return milliseconds < 2 * DAY ? `${round(milliseconds / HOUR)} h` : `${round(milliseconds / DAY)} days`;
}

export function formatCost(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

const CLOCK = { hour: "numeric", minute: "2-digit" } as const;
const DATE = { month: "short", day: "numeric" } as const;

/** The time alone for today, with the date for another day, and with the year for another year. */
export function formatTime(time: number, now = Date.now()): string {
  const [date, today] = [new Date(time), new Date(now)];
  if (date.toDateString() === today.toDateString()) return date.toLocaleTimeString(undefined, CLOCK);
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { ...DATE, year, ...CLOCK });
}

/** "now", "5m", "3h", "12d", "4mo", "2y". */
export function formatAge(time: number, now = Date.now()): string {
  const age = now - time;
  if (age < MINUTE) return "now";
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m`;
  if (age < DAY) return `${Math.floor(age / HOUR)}h`;
  if (age < 60 * DAY) return `${Math.floor(age / DAY)}d`;
  return age < 365 * DAY ? `${Math.floor(age / (30 * DAY))}mo` : `${Math.floor(age / (365 * DAY))}y`;
}

/** The id in "provider/id". */
export function formatModel(model: string): string {
  return model.slice(model.indexOf("/") + 1);
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
