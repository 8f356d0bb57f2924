import { appendFileSync, globSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { ClaudeCodeLog, CodexLog } from "../../testing/agent-logs.ts";
import { assistant, toolResult, user, withId } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";

const START = new Date(2027, 0, 10, 12).getTime();
const MINUTE = 60_000;
const COST = { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 };
const models = ["big", "other"].map((id) => ({ id, name: id, cost: COST }));
const CONFIG = { models: { providers: { shop: { baseUrl: "http://127.0.0.1:1/v1", models } } } };
const KEY = "agent:main:main";

/** A reply, so many minutes after the start. */
function call(minute, usage, fields = {}) {
  const timestamp = START + minute * MINUTE;
  return withId(`at${minute}`, assistant("Done.", { provider: "shop", model: "big", timestamp, usage, ...fields }));
}

function write(home, name, text) {
  const path = join(home.root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const report = (gateway, params = {}) => gateway.call("usage.report", { wait: true, ...params });

test("a recorded cost is taken, a listed price is an estimate, and an unknown price is never zero", async () => {
  const home = new TestHome(CONFIG);
  const counts = { input: 1000, output: 100, cacheRead: 10_000, cacheWrite: 2000 };
  home.addSession("agent:main:recorded", [call(1, { ...counts, cost: { total: 7 } })]);
  home.addSession("agent:main:listed", [call(2, { ...counts, cacheWrite1h: 1000, cost: { total: 0 } })]);
  home.addSession("agent:main:unknown", [call(3, { ...counts, cost: { total: 0 } }, { model: "new" })]);
  home.addSession("agent:main:own", [call(4, counts, { provider: "ollama", model: "small" })]);
  home.addSession("agent:main:stopped", [call(5, { input: 500_000 }, { stopReason: "aborted" })]);
  const gateway = await home.open();

  const { totals, unpricedModels } = await report(gateway);
  expect(Object.fromEntries(await gateway.core.usage.listCosts())).toEqual({
    "agent:main:recorded": { cost: 7, estimated: false, unpricedCalls: 0 },
    // 1000 × 2 + 100 × 10 + 10,000 × 0.2 + 1000 × 2.5 + 1000 × 4, in millionths.
    "agent:main:listed": { cost: 0.0115, estimated: true, unpricedCalls: 0 },
    "agent:main:unknown": { cost: null, estimated: false, unpricedCalls: 1 },
    "agent:main:own": { cost: 0, estimated: false, unpricedCalls: 0 },
    "agent:main:stopped": { cost: 1, estimated: true, unpricedCalls: 0 },
  });
  expect(totals).toMatchObject({ calls: 5, cost: 8.0115, estimated: true, unpricedCalls: 1 });
  expect(unpricedModels).toEqual(["shop/new"]);
});

test("a call counts once across split replies, forks and copies, and a sub-agent's go to its parent", async () => {
  const home = new TestHome();
  const parent = new ClaudeCodeLog();
  parent.user("Begin.");
  parent.reply(["One.", "Two.", "Three."], 1000);
  const fork = new ClaudeCodeLog("22222222-2222-4222-8222-222222222222");
  fork.records.push({ type: "queue-operation", sessionId: fork.sessionId, timestamp: "2027-01-02T00:00:00Z" });
  fork.records.push(...parent.records);
  fork.reply(["Forked."], 2000);
  const child = new ClaudeCodeLog();
  child.user("Count.", { isSidechain: true, agentId: "a1" });
  child.reply(["Counted."], 4000);
  write(home, `.claude/projects/-work/${parent.sessionId}.jsonl`, parent.text);
  write(home, `.claude/projects/-work/${fork.sessionId}.jsonl`, fork.text);
  write(home, `.claude/projects/-work/${parent.sessionId}/subagents/agent-a1.jsonl`, child.text);
  const codex = new CodexLog();
  codex.user("Begin.");
  codex.reply("Done.", 10_000);
  const branch = new CodexLog(
    "01a2d692-0000-7000-8000-000000000002",
    { history_base: codex.base, timestamp: "2027-01-02T00:00:00Z" },
    50,
  );
  branch.user("Again.");
  branch.reply("Done.", 20_000);
  for (const log of [codex, branch])
    write(home, `.codex/sessions/2027/01/01/rollout-2027-01-01T09-00-00-${log.id}.jsonl`, log.text);
  const gateway = await home.open({
    home: join(home.root, ".tidemark"),
    withPrograms: true,
    create: true,
    now: () => START,
  });
  const copy = await gateway.call("sources.continue", { key: `claude-code:${parent.sessionId}` });
  expect(copy.home).toBe(gateway.home);

  const { rows, totals } = await report(gateway, { by: ["session", "project", "agent"] });
  const prompts = (list) => Object.fromEntries(list.map((row) => [row.id, row.inputTokens + row.cacheReadTokens]));
  expect(prompts(rows.session)).toEqual({
    [`claude-code:${parent.sessionId}`]: 5000,
    [`claude-code:${fork.sessionId}`]: 2000,
    [`codex:${codex.id}`]: 10_000,
    [`codex:${branch.id}`]: 20_000,
  });
  expect(prompts(rows.project)).toEqual({ "/work/shop": 37_000 });
  expect(prompts(rows.agent)).toEqual({ "claude-code": 7000, codex: 30_000 });
  expect(totals).toMatchObject({ calls: 5, outputTokens: 250 });
  expect((await report(gateway)).totals).toEqual(totals);
  expect((await report(gateway, { source: "codex" })).totals.calls).toBe(2);
});

test("a successor's copies count once, a recurring short id does not hide a call, and an unlisted run counts", async () => {
  const home = new TestHome(CONFIG);
  const [first, second, third] = [1, 2, 3].map((minute) => call(minute, { input: 100 }, { responseId: "chatcmpl-1" }));
  home.write("agents/main/sessions/old.jsonl", transcriptText([first, second], "old"));
  home.write("agents/main/sessions/run.jsonl", transcriptText([call(24 * 60, { input: 7 })], "run"));
  home.addSession(KEY, [second, third], { usageFamilySessionIds: ["old"] });
  const gateway = await home.open();

  const { rows } = await report(gateway, { by: ["session", "day"] });
  expect(rows.session).toMatchObject([
    { id: KEY, inputTokens: 300 },
    { id: "", label: "Sessions no longer listed", inputTokens: 7 },
  ]);
  expect(rows.day).toMatchObject([
    { id: "2027-01-10", calls: 3 },
    { id: "2027-01-11", calls: 1 },
  ]);
  expect((await report(gateway, { only: { day: "2027-01-11" } })).totals.inputTokens).toBe(7);
  expect((await report(gateway, { since: START + 2 * MINUTE, until: START + 3 * MINUTE })).totals.calls).toBe(1);
});

test("cache misses get their likely cause and their extra cost, and a compaction its own", async () => {
  const home = new TestHome(CONFIG);
  const missed = { cacheWrite: 100_000 };
  const other = { model: "other" };
  const summary = { type: "compaction", summary: "So far.", firstKeptEntryId: "at25" };
  home.addSession(KEY, [
    call(0, missed),
    call(1, { cacheRead: 99_000, cacheWrite: 1000 }),
    call(20, missed),
    call(21, { cacheRead: 40_000, cacheWrite: 60_000 }),
    call(22, missed, other),
    call(23, { cacheRead: 90_000, cacheWrite: 10_000, cacheWrite1h: 10_000 }, other),
    call(50, missed, other),
    user("Go on."),
    { ...summary, details: { tidemark: { cost: 0.5, model: "shop/big" } } },
    call(51, { cacheWrite: 10_000 }, other),
  ]);
  home.addSession("agent:main:uncached", [call(60, { input: 50_000 }), call(90, { input: 51_000 })]);
  const gateway = await home.open();

  const { missList, compactions } = await gateway.call("usage.session", { key: KEY });
  expect(missList).toMatchObject([
    { entryId: "at20", cause: "idle", idleMs: 19 * MINUTE, tokens: 100_000, cost: expect.closeTo(0.23, 6) },
    { entryId: "at21", cause: "prompt", tokens: 60_000, cost: expect.closeTo(0.138, 6) },
    { entryId: "at22", cause: "model" },
    // The cache was to last for an hour.
    { entryId: "at50", cause: "prompt" },
  ]);
  expect(compactions).toMatchObject({ count: 1, cost: 0.523, unrecorded: { count: 0 } });
  const { misses, costliestMisses, rows } = await report(gateway, { missCount: 1, by: ["session"], limit: 1 });
  expect(misses).toMatchObject({ count: 4, cost: 0.828, byCause: { prompt: { count: 2 } } });
  expect(costliestMisses).toMatchObject([{ key: KEY, entryId: "at20" }]);
  expect(rows.session).toMatchObject([{ id: KEY, peak: { key: KEY } }]);
});

test("a summary of our own by a model with no price has its tokens, and is not taken as free", async () => {
  const home = new TestHome(CONFIG);
  const tidemark = { cost: 0, model: "shop/new", usage: { input: 9000, output: 400, cacheRead: 0, cacheWrite: 0 } };
  home.addSession(KEY, [user("Go on."), { type: "compaction", summary: "So far.", details: { tidemark } }]);
  const { totals } = await report(await home.open());
  expect(totals).toMatchObject({ inputTokens: 9000, outputTokens: 400, cost: null, unpricedCalls: 1 });
});

test("Codex's call for a summary is the compaction's, and Claude Code's, which is not recorded, is kept apart", async () => {
  const home = new TestHome();
  const codex = new CodexLog();
  codex.user("Begin.");
  codex.reply("Done.", 10_000);
  codex.reply("The work so far.", 11_000);
  codex.compact("Another model wrote this:\nThe work so far.");
  write(home, `.codex/sessions/2027/01/01/rollout-2027-01-01T09-00-00-${codex.id}.jsonl`, codex.text);
  const claude = new ClaudeCodeLog();
  claude.reply(["Done."], 100_000);
  claude.compact("So far.");
  write(home, `.claude/projects/-work/${claude.sessionId}.jsonl`, claude.text);
  const gateway = await home.open({ withPrograms: true });

  const ofCodex = await report(gateway, { source: "codex" });
  expect(ofCodex.compactions).toMatchObject({ count: 1, unrecorded: { count: 0 } });
  expect(ofCodex.compactions.cost / ofCodex.totals.cost).toBeCloseTo(0.52, 1);
  expect(await report(gateway, { source: "claude-code" })).toMatchObject({
    totals: { calls: 1, cacheReadTokens: 99_990 },
    compactions: { count: 1, cost: 0, unrecorded: { count: 1, cost: expect.closeTo(0.03, 3) } },
  });
});

test("a model that was consulted within a reply is a call of its own", async () => {
  const home = new TestHome();
  const log = new ClaudeCodeLog();
  log.reply(["One.", "Two."]);
  const advice = { type: "advisor_message", model: "claude-opus-4-6", input_tokens: 5000, output_tokens: 700 };
  for (const { message } of log.records) message.usage.iterations = [{ type: "message", input_tokens: 10 }, advice];
  log.compact("So far.");
  write(home, `.claude/projects/-work/${log.sessionId}.jsonl`, log.text);

  const { rows, compactions } = await report(await home.open({ withPrograms: true }), { by: ["model"] });
  expect(rows.model).toMatchObject([
    { id: "anthropic/claude-opus-4-6", calls: 1, inputTokens: 5000, outputTokens: 700 },
    { id: "anthropic/claude-sonnet-4-6", calls: 1, inputTokens: 10, outputTokens: 50 },
  ]);
  expect(compactions.cost).toBe(0);
});

test("the index follows any run of appends, torn lines and rewrites", async () => {
  const home = new TestHome(CONFIG);
  const path = home.addSession(KEY);
  const gateway = await home.open();
  const step = fc.record({
    input: fc.integer({ min: 100, max: 999 }),
    rewrites: fc.boolean(),
    torn: fc.integer({ min: 0, max: 3 }),
  });
  let version = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 6 }), async (steps) => {
      const inputs = [];
      for (const { input, rewrites, torn } of steps) {
        // The earlier lines keep their length, so only their content tells.
        if (rewrites && inputs.length > 0) inputs[0] = input;
        inputs.push(input);
        const lines = inputs.flatMap((one, at) => [toolResult("c", "é"), call(at, { input: one })]);
        const text = `\uFEFF{"type":"session","version":3}\r\n${lines.map((line, at) => JSON.stringify({ id: `e${at}`, ...line })).join("\n")}\n`;
        // A new file each time, as the clock may be too coarse to tell two writes of one size apart.
        writeFileSync(`${path}.${++version}`, text.slice(0, text.length - torn));
        renameSync(`${path}.${version}`, path);
        const whole = torn > 1 ? inputs.slice(0, -1) : inputs;
        expect((await report(gateway)).totals.inputTokens).toBe(whole.reduce((sum, one) => sum + one, 0));
      }
    }),
    { seed: 16, numRuns: 25 },
  );
});

test("the index is used again, is rebuilt when damaged, and forgets what is erased", async () => {
  const home = new TestHome(CONFIG);
  home.addSession(KEY, [toolResult("c", "x".repeat(5 * 2 ** 20)), call(1, { input: 1 })]);
  const removed = home.addSession("agent:main:removed", [call(2, { input: 20 })]);
  home.addSession("agent:main:secret", [user("The vault code."), call(3, { input: 300 })]);
  const files = () => globSync(join(home.root, "user/cache/usage/*/*"));
  const stored = () =>
    files()
      .map((file) => readFileSync(file, "latin1"))
      .join();
  async function count() {
    const gateway = await home.open();
    const { inputTokens } = (await report(gateway)).totals;
    await gateway.close();
    return inputTokens;
  }
  expect(await count()).toBe(321);
  expect(stored()).toContain("agent:main:secret");
  expect(stored()).not.toContain("vault");

  const again = await home.open();
  const secret = await again.core.sessions.get("agent:main:secret");
  expect(again.core.usage.findFacts(secret)?.facts).toMatchObject({ compactionCount: 0 });
  await again.close();

  for (const file of files()) writeFileSync(file, readFileSync(file).fill(7, 200, 260));
  expect(await count()).toBe(321);

  rmSync(removed);
  const gateway = await home.open();
  const { id } = await gateway.call("sessions.delete", { key: "agent:main:secret" });
  await gateway.call("trash.erase", { ids: [id] });
  expect((await report(gateway)).totals.inputTokens).toBe(1);
  expect(stored()).not.toContain("agent:main:secret");
});

test("an open gateway reads in the background, and announces a new call", async () => {
  const home = new TestHome(CONFIG);
  const path = home.addSession(KEY, [call(1, { input: 1 })]);
  const gateway = await home.open({ resident: true });
  let announced = {};
  const ask = () => gateway.call("usage.report", {});
  gateway.subscribe(async ({ type }) => {
    if (type === "usage.changed") announced = await ask().catch(() => announced);
  });
  await ask();
  await vi.waitFor(() => expect(announced).toMatchObject({ totals: { inputTokens: 1 }, reading: undefined }), 15_000);
  await gateway.call("home.watch", { key: KEY });
  appendFileSync(path, `${JSON.stringify(call(2, { input: 20 }))}\n`);
  await vi.waitFor(() => expect(announced.totals.inputTokens).toBe(21), 14_000);
}, 40_000);
