export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Node fires a timer that is any longer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function sumOf(counts: readonly number[]): number {
  return counts.reduce((sum, count) => sum + count, 0);
}
