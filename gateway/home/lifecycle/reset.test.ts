import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { KEY, openChat } from "../../testing/chat.ts";
import { assistant, user } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";

const at = (day: number, hour: number, minute = 0) => new Date(2027, 0, day, hour, minute).getTime();

async function chatBeforeFour(config = {}) {
  const clock = { time: at(5, 3, 58) };
  const chat = await openChat({ now: () => clock.time, config });
  await chat.say("Parcel 4711 came yesterday.");
  const timeline = () => chat.gateway.call("sessions.timeline", { key: KEY });
  return { ...chat, clock, timeline, first: chat.row(), sent: () => chat.server.requests.at(-1)?.text };
}

test("after /new twice, the conversation to continue is the last in which something was said", async () => {
  const { gateway, say, timeline, sent } = await chatBeforeFour();
  await say("/new");
  await say("/new");
  const current = (await timeline()).at(-1);
  const previous = await gateway.call("sessions.previous", { key: KEY, transcriptId: current.transcriptId });
  await gateway.call("sessions.continue", { key: KEY, ...previous });
  await say("What was it?");
  expect(sent()).toContain("4711");
});

test("a message after 04:00 starts afresh, and the earlier conversation can be continued with nothing lost", async () => {
  const { gateway, say, row, clock, timeline, first, sent } = await chatBeforeFour();
  const original = readFileSync(String(first.sessionFile), "utf8");
  expect((await gateway.call("sessions.lineage", { key: KEY })).next).toEqual({ at: at(5, 4), reason: "daily" });

  clock.time = at(5, 4, 2);
  await say("Good morning.");
  expect(sent()).not.toContain("4711");
  const [earlier, current] = await timeline();
  expect(current).toMatchObject({ current: true, began: "reset", reason: "daily", sessionId: row().sessionId });
  expect(earlier?.transcriptId).toMatch(/\.jsonl\.reset\.2027-/);
  expect(readFileSync(`${dirname(String(first.sessionFile))}/${earlier?.transcriptId}`, "utf8")).toBe(original);

  clock.time = at(8, 12);
  const continued = await gateway.call("sessions.continue", { key: KEY, transcriptId: String(earlier?.transcriptId) });
  expect(continued.tokens).toBe((await gateway.call("context.gauge", { key: KEY })).tokens);
  await say("Which parcel came?");
  expect(sent()).toContain("4711");
  expect(sent()).not.toContain("Good morning");
  const stops = await timeline();
  expect(stops.map(({ reason }) => reason)).toEqual([undefined, "daily", "continue"]);
  const left = await gateway.call("transcript.page", { key: KEY, transcriptId: stops[1]?.transcriptId });
  expect(JSON.stringify(left.entries)).toContain("Good morning");
});

test("a client that names the session keeps it for one send", async () => {
  const { say, row, clock, first } = await chatBeforeFour();
  clock.time = at(5, 9);
  await say("Still here.", { sessionId: first.sessionId });
  expect(row().sessionId).toBe(first.sessionId);
  await say("And again.");
  expect(row().sessionId).not.toBe(first.sessionId);
});

test("system events neither keep a session fresh nor roll it over", async () => {
  const config = { session: { reset: { mode: "idle", idleMinutes: 60 } } };
  const { gateway, say, row, clock, first, timeline } = await chatBeforeFour(config);
  const schedule = { kind: "every", everyMs: 60_000 } as const;
  const { id } = await gateway.call("cron.save", { name: "Check", message: "Look around.", schedule, target: "main" });
  for (const hour of [4, 6]) {
    clock.time = at(5, hour, 30);
    expect(await gateway.call("automation.run", { id })).toMatchObject({ status: "ok", sessionId: first.sessionId });
  }
  expect(row()).toMatchObject({ lastInteractionAt: first.lastInteractionAt, updatedAt: clock.time });
  await say("Back.");
  expect((await timeline()).at(-1)?.reason).toBe("idle");
});

test("an old row goes by its header's time, never by updatedAt; an empty session is just renewed", async () => {
  const now = Date.now() + 3 * 86_400_000;
  const { home, say, row } = await openChat({ now: () => now });
  home.addSession(KEY, [user("Old."), assistant("Yes.")], {
    sessionId: "old",
    sessionStartedAt: undefined,
    updatedAt: now,
  });
  home.addSession("agent:main:blank", [], { sessionId: "blank" });
  await say("Hello.");
  await say("Hello.", { key: "blank" });
  expect(row().sessionId).not.toBe("old");
  expect(row("agent:main:blank")).toMatchObject({ sessionId: "blank", sessionStartedAt: now });
});

test("a reset keeps the name, pin, choices and unknown fields, and drops what described the transcript", async () => {
  const home = new TestHome();
  const kept = {
    label: "Work",
    pinnedAt: 5,
    thinkingLevel: "high",
    modelOverride: "big",
    sendPolicy: "deny",
    theirs: 1,
  };
  const dropped = { totalTokens: 900, memoryFlushCompactionCount: 2, status: "running", cliSessionIds: { a: "b" } };
  const automatic = { authProfileOverride: "spare", authProfileOverrideSource: "auto" };
  const file = home.addSession(KEY, [user("Hi.")], { ...kept, ...dropped, ...automatic, compactionCount: 2 });
  await (await home.open()).call("sessions.reset", { key: "MAIN" });
  const row = home.rows()[KEY];
  expect(row).toMatchObject({ ...kept, compactionCount: 0 });
  for (const field of Object.keys({ ...dropped, ...automatic })) expect(row).not.toHaveProperty(field);
  expect(existsSync(file)).toBe(false);
});

test("the old transcript is on the timeline even if a crash came before it was renamed", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [user("Hi.")]);
  await (await home.open()).call("sessions.reset", { key: KEY });
  const renamed = readdirSync(dirname(file)).find((name) => name.includes(".reset."));
  renameSync(`${dirname(file)}/${renamed}`, file);
  const stops = await (await home.open()).call("sessions.timeline", { key: KEY });
  expect(stops.map(({ sessionId, current }) => [sessionId === "session-1", current])).toEqual([
    [true, false],
    [false, true],
  ]);
});

test("a file with a name of its own stays findable, and one that another row uses is not renamed", async () => {
  const home = new TestHome();
  home.addSession("agent:main:odd", [], { sessionId: "odd", sessionFile: "notes.jsonl" });
  home.write("agents/main/sessions/notes.jsonl", transcriptText([user("Kept.")], "odd"));
  const shared = home.addSession(KEY, [user("Hi.")], { sessionId: "both" });
  home.addSession("agent:main:alias", [user("Hi.")], { sessionId: "both" });
  const gateway = await home.open();
  for (const key of ["odd", KEY]) await gateway.call("sessions.reset", { key });
  expect(existsSync(shared)).toBe(true);
  const stops = await gateway.call("sessions.timeline", { key: "odd" });
  const transcriptId = stops.find((stop) => stop.transcriptId.includes(".reset."))?.transcriptId;
  expect(JSON.stringify(await gateway.call("transcript.page", { key: "odd", transcriptId }))).toContain("Kept.");
});

test("an archived session is not reset", async () => {
  const home = new TestHome();
  const file = home.addSession("agent:main:old", [user("Hi.")], { archivedAt: 1 });
  await expect((await home.open()).call("sessions.reset", { key: "old" })).rejects.toThrow(/archived/);
  expect(readdirSync(dirname(file))).toHaveLength(2);
});
