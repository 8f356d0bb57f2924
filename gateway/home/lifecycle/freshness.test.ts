import { afterEach, expect, test, vi } from "vitest";
import { configSchema } from "../../config/schema.ts";
import { nextReset, resetPolicyFor } from "./freshness.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["before the hour", "America/New_York", 4, "2027-01-05T03:58-05:00", "2027-01-05T04:00-05:00"],
  ["on the hour", "America/New_York", 4, "2027-01-05T04:00-05:00", "2027-01-06T04:00-05:00"],
  ["a day of 23 hours", "America/New_York", 4, "2027-03-13T04:00-05:00", "2027-03-14T04:00-04:00"],
  ["a day of 25 hours", "America/New_York", 4, "2027-11-06T04:00-04:00", "2027-11-07T04:00-05:00"],
  ["an hour that is skipped", "America/New_York", 2, "2027-03-13T12:00-05:00", "2027-03-14T03:00-04:00"],
  ["the day after it", "America/New_York", 2, "2027-03-14T03:00-04:00", "2027-03-15T02:00-04:00"],
  ["an hour that comes twice", "America/New_York", 1, "2027-11-07T01:10-04:00", "2027-11-08T01:00-05:00"],
  ["a midnight that is skipped", "America/Santiago", 0, "2026-09-05T12:00-04:00", "2026-09-06T01:00-03:00"],
  ["a change of half an hour", "Australia/Lord_Howe", 4, "2026-10-03T12:00+10:30", "2026-10-04T04:00+11:00"],
])("the daily reset: %s", (_name, zone, atHour, started, expected) => {
  vi.stubEnv("TZ", zone);
  expect(nextReset({ atHour }, Date.parse(started))).toEqual({ at: Date.parse(expected), reason: "daily" });
});

test("the first rule to expire wins", () => {
  const at = (hour: number) => new Date(2027, 0, 5, hour).getTime();
  const policy = { atHour: 4, idleMinutes: 120 };
  expect(nextReset(policy, at(0), at(1))).toEqual({ at: at(3), reason: "idle" });
  expect(nextReset(policy, at(0), at(3))).toEqual({ at: at(4), reason: "daily" });
  expect(nextReset({}, at(0))).toBeUndefined();
});

const layered = {
  reset: { atHour: 6 },
  resetByType: { group: { idleMinutes: 30 }, thread: { mode: "idle", idleMinutes: 5 }, dm: { atHour: 7 } },
  resetByChannel: { Discord: { mode: "idle", idleMinutes: 600 } },
};

test.each([
  [{}, "main", { atHour: 4 }],
  [{ idleMinutes: 45 }, "main", { idleMinutes: 45 }],
  [{ idleMinutes: 45, reset: { atHour: 0 } }, "main", { atHour: 0, idleMinutes: 45 }],
  [{ reset: { mode: "idle" } }, "main", {}],
  [layered, "main", { atHour: 7 }],
  [layered, "slack:channel:c1", { atHour: 6, idleMinutes: 30 }],
  [layered, "slack:channel:c1:thread:2", { idleMinutes: 5 }],
  [layered, "discord:channel:c1", { idleMinutes: 600 }],
])("the policy of %j for %s", (session, rest, policy) => {
  expect(resetPolicyFor(configSchema.parse({ session }), `agent:main:${rest}`, { sessionId: "s" })).toEqual(policy);
});
