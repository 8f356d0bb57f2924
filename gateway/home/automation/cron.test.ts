import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeSchedule } from "../../shared/schedule-words.ts";
import { KEY, openChat } from "../../testing/chat.ts";
import { TestHome } from "../../testing/home.ts";
import { comingTimes } from "./schedule.ts";

const HOUR = 3_600_000;
const PATIENT = { timeout: 15_000 };
const hourly = { name: "Inbox", message: "Look at the inbox.", schedule: { kind: "every", everyMs: HOUR } } as const;

/** A resident gateway with a clock that the test sets. */
async function openResident(options: Parameters<typeof openChat>[0] = {}) {
  const clock = { time: Date.UTC(2027, 0, 5, 8, 10), reads: 0 };
  const now = () => {
    clock.reads++;
    return clock.time;
  };
  const chat = await openChat(options);
  const open = (home = chat.home) => home.open({ resident: true, now });
  const gateway = await open();
  const statuses = async (id: string) => (await gateway.call("automation.runs", { id })).map(({ status }) => status);
  /** Resolves once a scheduler has looked at the clock in two more rounds. */
  async function rounds() {
    for (let round = 0; round < 2; round++) {
      const before = clock.reads;
      await expect.poll(() => clock.reads, PATIENT).toBeGreaterThan(before);
    }
  }
  return { ...chat, gateway, open, clock, statuses, rounds };
}

test("a job runs when due, once however long the machine slept, and not while paused", async () => {
  const { gateway, server, clock, statuses, rounds } = await openResident();
  const { id, nextRunAt } = await gateway.call("cron.save", hourly);
  expect(nextRunAt).toBe(clock.time + HOUR);
  const paused = await gateway.call("cron.save", { ...hourly, message: "Paused." });
  await gateway.call("cron.enable", { id: paused.id, enabled: false });
  clock.time += 5.5 * HOUR;
  await expect.poll(() => statuses(id), PATIENT).toEqual(["ok"]);
  expect((await gateway.call("cron.enable", { id: paused.id, enabled: true })).nextRunAt).toBe(clock.time + HOUR / 2);
  await rounds();
  expect(server.requests.map(({ last }) => last)).toEqual([`[cron:${id} Inbox] Look at the inbox.`]);
});

test("a one-off that was missed runs once at the next start; a repeating job waits for its turn", async () => {
  const { gateway, open, server, clock, rounds } = await openResident();
  await gateway.call("cron.save", hourly);
  await gateway.call("cron.save", {
    name: "Once",
    message: "Remind me.",
    schedule: { kind: "at", at: clock.time + HOUR },
  });
  await gateway.close();
  clock.time += 2.5 * HOUR;
  const next = await open();
  const jobs = async () => (await next.call("automation.status", {})).jobs;
  await expect.poll(jobs, PATIENT).toMatchObject([{ enabled: true }, { enabled: false, lastRun: { status: "ok" } }]);
  await rounds();
  expect(server.requests).toHaveLength(1);
});

test("two gateways on one home take a turn of the schedule once", async () => {
  const { gateway, open, server, clock, statuses, rounds } = await openResident();
  const { id } = await gateway.call("cron.save", hourly);
  const second = await open();
  await second.call("automation.status", {});
  clock.time += HOUR;
  await expect.poll(() => statuses(id), PATIENT).toEqual(["ok"]);
  await rounds();
  await gateway.close();
  await second.call("cron.enable", { id, enabled: true });
  await rounds();
  expect(await second.call("automation.runs", { id })).toHaveLength(1);
  expect(server.requests).toHaveLength(1);
});

test("a copy of a home runs nothing, and writes nothing, until the user allows it", async () => {
  const config = { hooks: { enabled: true, token: "a-token-of-some-length", port: 0 } };
  const { home, gateway, open, server, clock, rounds } = await openResident({
    defaults: { heartbeat: { every: "30m" } },
    config,
  });
  await gateway.call("cron.save", hourly);
  await gateway.close();
  const copy = new TestHome();
  cpSync(home.path, copy.path, { recursive: true });
  const files = () => readdirSync(copy.path, { recursive: true });
  const before = files();
  const opened = await open(copy);
  await rounds();
  clock.time += 2 * HOUR;
  await rounds();
  const { jobs, heartbeats, webhook } = await opened.call("automation.status", {});
  expect([...jobs, ...heartbeats, webhook].map(({ needsApproval }) => needsApproval)).toEqual([true, true, true]);
  expect(webhook.url).toBeUndefined();
  expect([server.requests, files()]).toEqual([[], before]);

  server.respond("NO_REPLY");
  await opened.call("automation.allow", { id: "heartbeat:main" });
  clock.time += HOUR;
  const runs = () => opened.call("automation.runs", { id: "heartbeat:main" });
  await expect.poll(runs, PATIENT).toMatchObject([{ status: "silent", key: KEY }]);
  expect(server.requests).toHaveLength(1);
  expect(copy.rows()[KEY]).not.toHaveProperty("lastInteractionAt");
});

test("in a home that Tidemark created, a setting is enough", async () => {
  const gateway = await new TestHome().open({ create: true });
  await gateway.call("settings.set", {
    changes: [{ path: ["agents", "defaults", "heartbeat", "every"], value: "1h" }],
  });
  const { heartbeats } = await gateway.call("automation.status", {});
  expect(heartbeats).toMatchObject([{ everyMs: HOUR, needsApproval: false, nextRunAt: expect.any(Number) }]);
});

test("each isolated run gets a fresh row with the user's choices and none of the routing", async () => {
  const { gateway, server, row } = await openChat({ config: { cron: { runLog: { keepLines: 2 } } } });
  const { id } = await gateway.call("cron.save", hourly);
  const key = `agent:main:cron:${id}`;
  server.script("First report.");
  const first = await gateway.call("automation.run", { id });
  const choices = { thinkingLevel: "low", modelOverride: "model", authProfileOverride: "mock:work" };
  const kept = { label: "Mine", verboseLevel: "on", fastMode: true, ...choices };
  const dropped = { sendPolicy: "deny", lastTo: "x", elevatedLevel: "on", queueMode: "steer", origin: {}, acp: {} };
  await gateway.core.writer.update(key, () => ({ ...kept, ...dropped }));

  expect(await gateway.call("automation.run", { id })).toMatchObject({ status: "ok", detail: "OK", key });
  expect(server.requests[1]?.text).not.toContain("First report.");
  expect(row(key)).toMatchObject(kept);
  for (const field of Object.keys(dropped)) expect(row(key)).not.toHaveProperty(field);
  const [, earlier] = await gateway.call("automation.runs", { id });
  expect(earlier?.key).toBe(`${key}:run:${first.sessionId}`);
  expect(JSON.stringify(await gateway.call("transcript.page", { key: String(earlier?.key) }))).toContain(
    "First report.",
  );

  await gateway.call("automation.run", { id });
  expect((await gateway.call("automation.runs", { id })).map((run) => run.id)).toEqual([3, 2]);
});

test.each([
  ["2h", 1, 0],
  ["2h", 3, 1],
  ["3d", 48, 0],
  [false, 480, 0],
])(
  "with sessionRetention %j, a cleanup after %i hours removes %i earlier runs",
  async (sessionRetention, hours, removed) => {
    let ahead = 0;
    const cron = { sessionRetention, runLog: { maxBytes: "2mb" } };
    const { gateway, home } = await openChat({ config: { cron }, now: () => Date.now() + ahead });
    const { id } = await gateway.call("cron.save", hourly);
    const { key, sessionId } = await gateway.call("automation.run", { id });
    await gateway.call("automation.run", { id });
    ahead = hours * HOUR;
    await gateway.call("cleanup.run", { enforce: true });
    const earlier = [`${key}:run:${sessionId}`];
    expect(Object.keys(home.rows()).sort()).toEqual([key, ...earlier.slice(removed)]);
    expect((await gateway.call("trash.list", {})).map((item) => item.key)).toEqual(earlier.slice(0, removed));
  },
);

test("a job that would make the file too large to read is refused, and the others stay", { tags: "slow" }, async () => {
  const { call } = await new TestHome().open();
  const long = { ...hourly, message: "潮".repeat(100_000) };
  for (let saved = 0; saved < 13; saved++) await call("cron.save", long);
  await expect(call("cron.save", long)).rejects.toThrow("larger than 4 MB");
  const { jobs, problems } = await call("automation.status", {});
  expect([jobs.length, problems]).toEqual([13, []]);
});

test("a job does not overlap itself, and closing records that it was stopped", async () => {
  const { gateway, home, server } = await openChat({ server: { respond: { hang: true } } });
  const { id } = await gateway.call("cron.save", hourly);
  const running = gateway.call("automation.run", { id });
  await server.waitForRequest(1);
  await expect(gateway.call("automation.run", { id })).rejects.toThrow(/running already/);
  await Promise.all([gateway.close(), running]);
  expect(await (await home.open()).call("automation.runs", { id })).toMatchObject([{ status: "stopped" }]);
});

test("with no model a run fails with the reason, and makes no session", async () => {
  const home = new TestHome();
  const gateway = await home.open();
  const { id } = await gateway.call("cron.save", hourly);
  await expect(gateway.call("automation.run", { id })).rejects.toMatchObject({ code: "no-model" });
  expect(await gateway.call("automation.runs", { id })).toMatchObject([
    { status: "failed", detail: expect.stringMatching(/model/) },
  ]);
  expect(home.rows()).toEqual({});
});

test("damaged files are named and left as they are", async () => {
  const home = new TestHome();
  home.write("tidemark/cron/jobs.json", '{"jobs": [');
  home.write("tidemark/cron/runs.sqlite", "not a database, but long enough to be taken for one".repeat(9));
  const gateway = await home.open();
  const { problems } = await gateway.call("automation.status", {});
  expect(problems).toEqual([expect.stringContaining("jobs.json"), expect.stringContaining("runs.sqlite")]);
  await expect(gateway.call("cron.save", hourly)).rejects.toThrow(/jobs\.json/);
  expect(readFileSync(join(home.path, "tidemark/cron/jobs.json"), "utf8")).toBe('{"jobs": [');
});

test("a pattern keeps its local time when the clocks change", async () => {
  const schedule = { kind: "cron", pattern: "30 1 * * *", timeZone: "America/New_York" } as const;
  expect(await comingTimes(schedule, Date.parse("2027-11-06T00:00-04:00"))).toEqual(
    ["2027-11-06T01:30-04:00", "2027-11-07T01:30-04:00", "2027-11-08T01:30-05:00"].map(Date.parse),
  );
});

test.each([
  [{ kind: "cron", pattern: "* * * * * *" }, /five fields/],
  [{ kind: "cron", pattern: "61 * * * *" }, /minute: 61/],
  [{ kind: "cron", pattern: "" }, /not a cron pattern/],
  [{ kind: "cron", pattern: "0 9 30 2 *" }, /never comes/],
  [{ kind: "cron", pattern: "0 9 * * *", timeZone: "Mars" }, /not a time zone/],
  [{ kind: "every", everyMs: 1000 }, /once a minute at most/],
  [{ kind: "at", at: 5 }, /has passed/],
] as const)("the schedule %j is refused", async (schedule, message) => {
  await expect((await new TestHome().open()).call("cron.save", { ...hourly, schedule })).rejects.toThrow(message);
});

test("archiving a job's session keeps that run, and the job goes on", async () => {
  const { gateway } = await openResident();
  const { id } = await gateway.call("cron.save", hourly);
  const first = await gateway.call("automation.run", { id });
  await gateway.call("sessions.patch", { key: first.key, archived: true });
  expect(await gateway.call("automation.run", { id })).toMatchObject({ status: "ok", key: first.key });
  const { sessions } = await gateway.call("sessions.records", {});
  expect(sessions.filter(({ archived }) => archived).map(({ sessionId }) => sessionId)).toEqual([first.sessionId]);
});

test("a job says when schedules are off, and in which zone its time is", async () => {
  const { gateway } = await openResident();
  const daily = (timeZone) => ({ ...hourly, schedule: { kind: "cron", pattern: "0 9 * * *", timeZone } });
  await gateway.call("cron.save", daily("Asia/Tokyo"));
  await gateway.call("cron.save", daily());
  await gateway.call("settings.set", { changes: [{ path: ["cron", "enabled"], value: false }] });
  const { jobs } = await gateway.call("automation.status", {});
  expect(jobs.map(({ schedulesOff, nextRunAt }) => [schedulesOff, nextRunAt])).toEqual([
    [true, undefined],
    [true, undefined],
  ]);
  expect(jobs.map((job) => describeSchedule(job.schedule, String, job.timeZone))).toEqual([
    "Every day at 09:00 (Asia/Tokyo)",
    `Every day at 09:00 (${Intl.DateTimeFormat().resolvedOptions().timeZone})`,
  ]);
});

test("a failed run keeps its cure in the history", async () => {
  const { gateway, server } = await openResident();
  const { id } = await gateway.call("cron.save", hourly);
  server.script({ error: { status: 404, message: "No such model" } });
  await gateway.call("automation.run", { id });
  expect(await gateway.call("automation.runs", { id })).toMatchObject([
    {
      status: "failed",
      detail: expect.stringContaining("Choose another model."),
      remedies: [{ kind: "choose-model" }],
    },
  ]);
});
