import type { Schedule } from "../../contract/automation.ts";
import { GatewayError, messageOf } from "../../contract/errors.ts";

/** The first time after `after`. Intervals count from `anchor`, so a restart does not put them off. */
export async function nextTime(schedule: Schedule, after: number, anchor: number): Promise<number | undefined> {
  if (schedule.kind === "at") return schedule.at > after ? schedule.at : undefined;
  if (schedule.kind === "every")
    return anchor + (Math.floor((after - anchor) / schedule.everyMs) + 1) * schedule.everyMs;
  const { pattern, timeZone } = schedule;
  const { Cron } = await import("croner");
  try {
    return new Cron(pattern, { timezone: timeZone, mode: "5-part" }).nextRun(new Date(after))?.getTime();
  } catch (error) {
    const cause = messageOf(error);
    if (cause.includes("timezone")) {
      throw new GatewayError("invalid", `"${timeZone}" is not a time zone such as Europe/Paris.`);
    }
    const hint = cause.includes("parts")
      ? "It needs five fields: minute, hour, day, month and weekday."
      : cause.replace(/^Cron\w+: /, "");
    throw new GatewayError("invalid", `"${pattern}" is not a cron pattern. ${hint}`);
  }
}

/** Up to three coming times, and at least one. */
export async function comingTimes(schedule: Schedule, now: number): Promise<number[]> {
  const times: number[] = [];
  while (times.length < 3) {
    const next = await nextTime(schedule, times.at(-1) ?? now, now);
    if (next === undefined) break;
    times.push(next);
  }
  if (times.length > 0) return times;
  throw new GatewayError(
    "invalid",
    schedule.kind === "at"
      ? "That time has passed. Choose a later one."
      : "That date never comes. Check the day and the month.",
  );
}
