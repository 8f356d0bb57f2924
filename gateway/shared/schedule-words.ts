import ms from "ms";
import type { Schedule } from "../contract/automation.ts";

const DAYS: Record<string, string> = {
  "*": "Every day",
  "1-5": "Weekdays",
  ...Object.fromEntries(
    ["Sun", "Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun"].map((day, number) => [number, `${day}days`]),
  ),
};
const UNITS = [ms("1d"), ms("1h"), ms("1m")];

/** In words where the pattern is a common one, and otherwise as it was written. */
export function describeSchedule(schedule: Schedule, formatTime: (time: number) => string, usualZone?: string): string {
  if (schedule.kind === "at") return `Once, ${formatTime(schedule.at)}`;
  if (schedule.kind === "every") return describeInterval(schedule.everyMs);
  const [, minute = "", hour = "", days = ""] = /^(\d+) +(\d+) +\* +\* +(\*|1-5|[0-7])$/.exec(schedule.pattern) ?? [];
  const words = days ? `${DAYS[days]} at ${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` : schedule.pattern;
  const zone = schedule.timeZone ?? usualZone;
  return zone ? `${words} (${zone})` : words;
}

/** The largest unit that loses nothing. */
export function chooseUnit(everyMs: number): number {
  return UNITS.find((unit) => everyMs % unit === 0) ?? ms("1s");
}

export function describeInterval(everyMs: number): string {
  const unit = chooseUnit(everyMs);
  const name = ms(unit, { long: true }).slice("1 ".length);
  return everyMs === unit ? `Every ${name}` : `Every ${everyMs / unit} ${name}s`;
}
