import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { DAY } from "../../shared/units.ts";
import { ClaudeCodeLog } from "../../testing/agent-logs.ts";
import { assistant, usage, user } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { checkJobs, checkProtection } from "./home-checks.ts";

const KEY = "agent:main:main";
const RULE = "Never touch the vendor folder.";
const compaction = (summary = "Work goes on.") => ({ type: "compaction", id: "c", summary, firstKeptEntryId: "c" });
const forgetful = (summary?) => [user(RULE), assistant("OK."), compaction(summary), user("Next."), assistant("Done.")];
const failed = [user("Hello."), assistant("", { stopReason: "error", errorMessage: "529 Overloaded" })];
const list = async (gateway) => (await gateway.call("attention.list", { wait: true })).items;

test("a healthy home shows nothing", async () => {
  const home = new TestHome();
  home.addSession(KEY, [user(RULE), assistant("OK.", usage(1000))], { contextTokens: 100_000 });
  home.addSession("agent:main:quoted", forgetful(`Work goes on. ${RULE}`));
  home.addSession("agent:main:idle", failed, { updatedAt: Date.now() - 5 * DAY });
  home.addSession("agent:main:archived", forgetful(), { archivedAt: Date.now() });
  home.addSession("agent:main:recovered", [...failed, user("Again."), assistant("Hello.")]);
  home.addSession("agent:main:stopped", [user("Hello."), assistant("", { stopReason: "aborted" })]);
  home.addSession("agent:main:subagent:1", failed);
  const attention = await (await home.open()).call("attention.list", {});
  expect(attention).toMatchObject({ items: [], problems: [], checking: false });
});

test("with no loss in a session in use, the newest idle session that lost a rule is shown, and only that", async () => {
  const home = new TestHome();
  const idle = (days) => ({ updatedAt: Date.now() - days * DAY });
  home.addSession("agent:main:today", [user("Hello."), assistant("Hi.")]);
  home.addSession("agent:main:whole", forgetful(RULE), idle(5));
  home.addSession("agent:main:older", forgetful(), idle(60));
  home.addSession("agent:main:old", forgetful(), idle(30));
  const gateway = await home.open();
  expect(await list(gateway)).toMatchObject([{ key: "agent:main:old", rules: [{ text: RULE }] }]);
  await gateway.call("attention.dismiss", { id: "rules:agent:main:old" });
  expect(await list(gateway)).toEqual([]);
  await gateway.close();
  home.addSession(KEY, forgetful());
  expect(await (await home.open()).call("attention.list", {})).toMatchObject({
    items: [{ key: KEY }],
    dismissedCount: 0,
  });
});

test("a lost rule, a failed turn and a nearly full session each say why, and the rule's remedy cures it", async () => {
  const home = new TestHome();
  home.addSession("agent:main:full", [user("Hello."), assistant("Hi.", usage(95_000))], { contextTokens: 100_000 });
  home.addSession("agent:main:failed", failed);
  home.addSession(KEY, forgetful());
  const gateway = await home.open();
  const items = await list(gateway);
  expect(items).toMatchObject([
    { kind: "rules", key: KEY, remedy: "keep", rules: [{ text: RULE }] },
    { kind: "turn", key: "agent:main:failed", reason: "The last turn failed: 529 Overloaded" },
    { kind: "full", key: "agent:main:full", reason: expect.stringContaining("95% full") },
  ]);
  await gateway.call("rules.keep", { key: KEY, id: items[0].rules[0].id });
  expect((await list(gateway)).map(({ kind }) => kind)).toEqual(["turn", "full"]);
});

function setUpClaude(home) {
  const claude = new ClaudeCodeLog();
  const folder = join(home.root, ".claude/projects/-work");
  const file = join(folder, `${claude.sessionId}.jsonl`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, "");
  function say(text, compacts = false) {
    claude.user(text);
    claude.reply(["Understood."]);
    if (compacts) claude.compact("Work goes on.");
    const timestamp = new Date().toISOString();
    for (const record of claude.records) record.timestamp = timestamp;
    appendFileSync(file, claude.takeText());
  }
  return { key: `claude-code:${claude.sessionId}`, say };
}

test("a dismissed item stays away after a restart, until another rule is lost", async () => {
  const home = new TestHome();
  const { key, say } = setUpClaude(home);
  say(RULE, true);
  const first = await home.open({ withPrograms: true });
  expect(await list(first)).toMatchObject([{ id: `rules:${key}`, source: "claude-code", remedy: "protect" }]);
  await first.call("attention.dismiss", { id: `rules:${key}` });
  await first.close();

  say("Next.", true);
  const gateway = await home.open({ withPrograms: true });
  expect(await gateway.call("attention.list", {})).toMatchObject({ items: [], dismissedCount: 1 });
  say("Always write the tests first.", true);
  expect(await list(gateway)).toMatchObject([{ rules: [{ text: RULE }, { text: "Always write the tests first." }] }]);
  await expect(gateway.call("attention.dismiss", { id: "nothing" })).rejects.toMatchObject({ code: "not-found" });
});

test("a rule lost while the gateway runs is announced once, and one lost before is not", async () => {
  const home = new TestHome();
  home.addSession(KEY, forgetful());
  const { key, say } = setUpClaude(home);
  say(RULE);
  const gateway = await home.open({ withPrograms: true, resident: true });
  const announced: string[] = [];
  gateway.subscribe((event) => event.type === "attention.rulesLost" && announced.push(event.key));
  expect(await list(gateway)).toMatchObject([{ key: KEY }]);
  say("Next.", true);
  await vi.waitFor(() => expect(announced).toEqual([key]), 25_000);
  say("And on.", true);
  expect(await list(gateway)).toHaveLength(2);
  expect(announced).toEqual([key]);
}, 60_000);

test("a job counts while its last run has failed, and protection while it is on and not working", () => {
  const job = (id, status, fields = {}) => ({
    ...{ id, name: id, enabled: true, schedule: { kind: "every" } },
    lastRun: { id: 1, status, startedAt: 10, detail: "No key." },
    ...fields,
  });
  const status = { jobs: [job("a", "failed"), job("b", "ok"), job("c", "failed", { enabled: false })], heartbeats: [] };
  expect(checkJobs(status as never, 0)).toMatchObject([{ jobId: "a", reason: "Its last run failed. No key." }]);
  expect(checkJobs(status as never, 11)).toEqual([]);
  const states = ["off", "waiting", "needs-action", "protected", "failing"] as const;
  const agents = states.map((state) => ({ id: state, name: state, found: true, state }));
  expect(checkProtection(agents).map(({ title }) => title)).toEqual(["needs-action", "failing"]);
});

test("the list sorts by fullness and by cost, with what is unknown last", async () => {
  const home = new TestHome();
  const add = (name, totalTokens, contextTokens, total, age) => {
    const counts = { ...(usage(totalTokens).usage as object), cost: total && { total } };
    const row = { totalTokens, contextTokens, updatedAt: Date.now() - age };
    home.addSession(`agent:main:${name}`, [user(name), assistant(name, { usage: counts })], row);
  };
  add("new", 5000, undefined, undefined, 0);
  add("dear", 20_000, 200_000, 3, 1000);
  add("full", 9000, 10_000, 1, 2000);
  const gateway = await home.open();
  const sorted = async (sort) => (await gateway.call("sessions.list", { sort })).sessions;
  expect((await sorted("recency")).map(({ title }) => title)).toEqual(["New", "Dear", "Full"]);
  expect((await sorted("fullness")).map(({ title }) => title)).toEqual(["Full", "Dear", "New"]);
  expect((await sorted("cost")).map(({ cost }) => cost?.cost)).toEqual([3, 1, null]);
});
