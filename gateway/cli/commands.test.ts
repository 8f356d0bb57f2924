// @module-tag slow
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../../e2e/support/model-server.ts";
import { logFile } from "../host/log.ts";
import { userFolders } from "../host/user-folders.ts";
import { createShell } from "../testing/shell.ts";

const STORE = "agents/main/sessions/sessions.json";
const KEY = "agent:main:s0";
const posix = test.skipIf(process.platform === "win32");

function transcript(turns = 12) {
  const messages = Array.from({ length: 2 * turns }, (_, index) => ({
    type: "message",
    id: `e${index}`,
    parentId: index ? `e${index - 1}` : null,
    timestamp: "2026-05-01T10:00:00.000Z",
    message:
      index % 2
        ? {
            role: "assistant",
            stopReason: "stop",
            content: [{ type: "text", text: `Step ${index} went well. `.repeat(200) }],
          }
        : { role: "user", content: `Please do step ${index}.` },
  }));
  return [{ type: "session", version: 3, id: "s0" }, ...messages].map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** Sessions s0, s1, …, each an hour older than the one before. Only the first has a transcript. */
function shellWithSessions(count = 3, fields = {}): any {
  const shell = createShell();
  const rows = Array.from({ length: count }, (_, index) => [
    `agent:main:s${index}`,
    { sessionId: `s${index}`, updatedAt: Date.now() - index * 3_600_000, ...fields },
  ]);
  shell.put(STORE, Object.fromEntries(rows));
  shell.put("agents/main/sessions/s0.jsonl", transcript());
  return shell;
}

async function shellWithModel(options = {}) {
  const server = await startModelServer(options);
  onTestFinished(server.close);
  const shell = shellWithSessions();
  shell.put("tidemark.json", server.config());
  return { shell, server };
}

async function serve(shell, ...args) {
  const server = shell.start("serve", "--port", "0", "--json", ...args);
  await expect.poll(() => server.output.stdout || server.output.stderr, { timeout: 45_000 }).toContain("}");
  return server;
}

const keysOf = ({ sessions }) => sessions.map(({ key }) => key.split(":").at(-1));
const storeOf = (shell): any[] => Object.values(JSON.parse(readFileSync(join(shell.home, STORE), "utf8")));

test("sessions takes OpenClaw's flags, prints its JSON, and changes nothing", async () => {
  const shell = shellWithSessions();
  const work = shell.put("agents/work/sessions/sessions.json", { "agent:work:w": { sessionId: "w", updatedAt: 5000 } });
  expect(await shell.json("sessions", "--limit", "2")).toEqual({
    path: join(shell.home, STORE),
    count: 2,
    totalCount: 3,
    limitApplied: 2,
    hasMore: true,
    activeMinutes: null,
    sessions: ["s0", "s1"].map((sessionId) => expect.objectContaining({ sessionId, pinned: false, archived: false })),
  });
  const all = await shell.json("sessions", "--all-agents", "--limit", "all");
  expect(all).toMatchObject({
    path: null,
    allAgents: true,
    limitApplied: null,
    stores: [{}, { path: work }],
    count: 4,
  });
  expect(keysOf(await shell.json("sessions", "list", "--active", "90"))).toEqual(["s0", "s1"]);
  expect(await shell.json("sessions", "--store", work)).toMatchObject({ path: work, count: 1 });
  expect((await shell.json("sessions", "--agent", "work", "--codex")).sessions).toMatchObject([
    { id: "w", updatedAt: 5, archivedAt: null },
  ]);
  expect(existsSync(join(shell.home, "tidemark"))).toBe(false);
});

test("pin, archive and rename last, and --home and --json work in any position", async () => {
  const shell = shellWithSessions();
  delete shell.env.TIDEMARK_HOME;
  await shell.run("--home", "home", "sessions", "pin", "agent:main:s2");
  await shell.run("sessions", "--home", "home", "archive", "agent:main:s1");
  await shell.run("sessions", "rename", KEY, "Plans", "--home=home");
  expect(JSON.parse((await shell.run("--json", "sessions", "--home", "home")).stdout).sessions).toMatchObject([
    { key: "agent:main:s2", pinned: true },
    { key: KEY, label: "Plans" },
    { key: "agent:main:s1", archived: true },
  ]);
});

test("after a compaction of OpenClaw's, the table counts the context again, and the JSON stays as stored", async () => {
  const shell = shellWithSessions(1, { totalTokens: 7, compactionCount: 1 });
  const compaction = { type: "compaction", id: "c", parentId: "e1", summary: "word ".repeat(500) };
  shell.put("agents/main/sessions/s0.jsonl", `${transcript(1)}${JSON.stringify(compaction)}\n`);
  expect((await shell.run("sessions")).stdout).toMatch(/~5\d\d\b/);
  expect((await shell.json("sessions")).sessions).toMatchObject([{ totalTokens: 7 }]);
});

test("--codex gives each time in seconds, and status names the host and the store", async () => {
  const shell = shellWithSessions(1, { sessionStartedAt: 2000, lastInteractionAt: 3000, pinnedAt: 4000 });
  expect((await shell.json("sessions", "--codex")).sessions).toMatchObject([
    { createdAt: 2, lastInteractionAt: 3, pinnedAt: 4, pinned: true, archived: false },
  ]);
  const { stdout } = await shell.run("status");
  for (const part of [hostname(), join(shell.home, STORE)]) expect(stdout).toContain(part);
});

test.each([
  [["sessions", "pin", "agent:main:nope"], "agent:main:nope"],
  [["sessions", "pni", KEY], "unknown command 'sessions pni'"],
  [["sessions", "--limit", "0"], "1 or more"],
  [["sessions", "--agent", "nope"], "nope"],
  [["sessions", "--store", "nope.json"], "no session index at"],
  [["status", "--home", "nowhere"], "no data folder at"],
  [["status", "--home", ""], "--home is empty"],
  [["context", "missing.jsonl"], "missing.jsonl"],
  [["context", KEY, "--at", "e999"], "e999"],
  [["compact", KEY, "--keep", "lots"], "whole number"],
  [["undo", KEY], "compact"],
  [["serve", "--port", "0", "--token", "short"], "16 characters"],
])("%j fails on stderr and names the cause", async (args, cause) => {
  const result = await shellWithSessions().run(...args, "--json");
  expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});

test("bad config stops a command but not logs; a damaged store only warns", async () => {
  const shell = shellWithSessions();
  shell.put(STORE, '{"agent:main');
  expect(await shell.run("sessions")).toEqual({
    code: 0,
    stdout: expect.stringContaining("recovered:s0"),
    stderr: expect.stringContaining("sessions.json"),
  });
  shell.put("openclaw.json", { agents: { defaults: { compaction: { reserveTokens: "many" } } } });
  expect(await shell.run("sessions")).toMatchObject({ code: 1, stderr: expect.stringContaining("reserveTokens") });
  expect((await shell.run("logs")).code).toBe(0);
});

test("context reads a file with no home, and says what is wrong with it", async () => {
  const shell: any = createShell();
  writeFileSync(join(shell.folder, "a.jsonl"), `${transcript(2)}{"torn`);
  const { stdout, stderr } = await shell.run("context", "a.jsonl", "--at", "e2", "--json");
  const listing = JSON.parse(stdout);
  expect(Object.keys(listing).sort()).toEqual(["leafId", "messages", "tokens", "tokensSource", "window"]);
  expect(listing.messages.map(({ entryIndex }) => entryIndex)).toEqual([0, 1, 2]);
  expect([stderr.startsWith("Warning:"), existsSync(shell.home)]).toEqual([true, false]);
});

test("import, a dry run, compact and undo", async () => {
  const shell: any = createShell();
  writeFileSync(join(shell.folder, "a.jsonl"), transcript());
  expect(await shell.json("import", "a.jsonl", "--key", KEY)).toMatchObject({ key: KEY, entryCount: 24 });
  const before = await shell.json("context", KEY);
  expect((await shell.run("compact", KEY, "--dry-run")).stdout).toContain("Nothing was changed");
  expect(await shell.json("context", KEY)).toEqual(before);

  const result = await shell.json("compact", KEY, "--no-model");
  expect(result).toMatchObject({ summary: expect.stringContaining("Please do step 4."), dropped: [] });
  expect(result.tokensAfter).toBeLessThan(result.tokensBefore / 3);
  expect((await shell.json("context", KEY)).messages).toHaveLength(1);
  await shell.json("undo", KEY);
  expect((await shell.json("context", KEY)).messages).toEqual(before.messages);
});

test("stored text cannot drive the terminal, and JSON still carries it exactly", async () => {
  const label = "a\x1b]0;title\x07\x9b2Jb";
  const shell = shellWithSessions(1, { label });
  const [table, json] = [await shell.run("sessions"), await shell.run("sessions", "--json")];
  expect(`${table.stdout}${json.stdout}`.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(JSON.parse(json.stdout).sessions[0].label).toBe(label);
});

test("large output arrives whole, and a reader that leaves early is no error", async () => {
  const shell = shellWithSessions(5000);
  expect((await shell.json("sessions", "--limit", "all")).sessions).toHaveLength(5000);
  const { child, finished } = shell.start("sessions", "--limit", "all");
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await finished).toMatchObject({ code: 0, stderr: "" });
});

test.each(["alone", "while serve starts"])(
  "twenty commands at once all succeed, %s",
  { timeout: 180_000 },
  async (when) => {
    const shell = shellWithSessions(20);
    if (when !== "alone") shell.start("serve", "--port", "0");
    await Promise.all(Array.from({ length: 20 }, (_, index) => shell.json("sessions", "pin", `agent:main:s${index}`)));
    expect(storeOf(shell).filter(({ pinnedAt }) => pinnedAt)).toHaveLength(20);
  },
);

posix("commands go through serve, outlive its crash, and serve stops cleanly", async () => {
  const shell = shellWithSessions();
  const crashed = await serve(shell);
  await shell.json("sessions", "pin", KEY);
  expect(await shell.json("status")).toMatchObject({ running: true, pid: crashed.child.pid });
  expect(JSON.parse(crashed.output.stdout).url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  crashed.child.kill("SIGKILL");
  await crashed.finished;
  expect(await shell.json("sessions", "unpin", KEY)).toMatchObject({ pinned: false });

  shell.env.TIDEMARK_TOKEN = "a token of my own choosing";
  const stopped = await serve(shell);
  await shell.json("sessions", "pin", KEY);
  stopped.child.kill("SIGTERM");
  expect(await stopped.finished).toEqual({ code: 0, stdout: expect.not.stringContaining("token"), stderr: "" });
  expect(existsSync(join(shell.home, "tidemark/lock"))).toBe(false);
});

test("compact names its model, and offers --no-model when that fails", async () => {
  const { shell } = await shellWithModel({ respond: { error: { status: 401, message: "Incorrect API key" } } });
  const { code, stderr } = await shell.run("compact", KEY, "--trust");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/mock\/model.*--no-model/s)]);
  expect((await shell.json("context", KEY)).messages).toHaveLength(24);
});

test("a key of the user's goes to a home's own address only with --trust", async () => {
  const { shell, server } = await shellWithModel({ respond: "Twelve steps were done, and all went well." });
  const config = server.config();
  config.models.providers.mock.apiKey = ["$", "{MOCK_KEY}"].join("");
  shell.put("tidemark.json", config);
  shell.env.MOCK_KEY = "key-of-the-user";
  expect(await shell.run("compact", KEY)).toMatchObject({ code: 1, stderr: expect.stringContaining("pass --trust") });
  expect(server.requests).toEqual([]);
  expect((await shell.json("compact", KEY, "--trust")).summary).toContain("Twelve steps");
});

posix("a compaction answers other commands meanwhile, and Ctrl-C cancels it", async () => {
  const { shell, server } = await shellWithModel({ respond: { hang: true } });
  const compacting = shell.start("compact", KEY, "--trust");
  await Promise.race([server.waitForRequest(1), compacting.finished]);
  expect(await shell.json("status")).toMatchObject({ pid: compacting.child.pid, activities: [{ key: KEY }] });
  await shell.json("sessions", "pin", "agent:main:s1");
  compacting.child.kill("SIGINT");
  expect(await compacting.finished).toMatchObject({ code: 130, stdout: "" });
  expect((await shell.json("context", KEY)).messages).toHaveLength(24);
});

posix("Ctrl-C between a compaction's plan and its start cancels it too", async () => {
  const { shell } = await shellWithModel({ respond: { hang: true } });
  const { child, finished } = shell.start("compact", KEY, "--trust");
  child.stderr.on("data", (text) => text.includes("Summarising with") && !child.killed && child.kill("SIGINT"));
  expect(await finished).toMatchObject({ code: 130, stdout: "" });
});

test("logs --follow misses nothing across a rotation, and ends when its reader leaves", async () => {
  const shell = shellWithSessions();
  const path = logFile(userFolders(shell.env), shell.home);
  const line = (msg) => `${JSON.stringify({ msg })}\n`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.1`, line("too old") + line("one"));
  writeFileSync(path, line("two"));
  const { child, output, finished } = shell.start("logs", "--follow", "--json", "--limit", "2");
  await expect.poll(() => output.stdout).toBe(line("one") + line("two"));

  appendFileSync(path, line("three"));
  renameSync(path, `${path}.1`);
  writeFileSync(path, line("four"));
  await expect.poll(() => output.stdout).toBe(["one", "two", "three", "four"].map(line).join(""));
  child.stdout.destroy();
  appendFileSync(path, line("five"));
  expect(await finished).toMatchObject({ code: 0, stderr: "" });
});
