import { appendFileSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { readExport } from "../shared/export-stream.ts";
import { ClaudeCodeLog, CodexLog } from "../testing/agent-logs.ts";
import { assistant, user } from "../testing/entries.ts";
import { TestHome, transcriptText } from "../testing/home.ts";

const RULE = "Never touch the vendor folder.";
const CLAUDE = "claude-code:11111111-1111-4111-8111-111111111111";
const CODEX = "codex:01a2d692-0000-7000-8000-000000000001";
const PI = "pi:p1";

/** A user who has a session in each program, each compacted with the rule left out. */
function setUp() {
  const home = new TestHome();
  const write = (name, text) => {
    const path = join(home.root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  };
  home.addSession("agent:main:main", [user("About the vendor fair.")]);
  const claude = new ClaudeCodeLog(undefined, "/work/it's here");
  claude.user(RULE);
  claude.compact("Work goes on.", claude.reply(["Understood."]));
  claude.user("Next.");
  claude.reply(["Done."], 4000);
  const child = new ClaudeCodeLog();
  child.user("Count the lines.", { isSidechain: true, agentId: "a1" });
  const codex = new CodexLog();
  for (const text of [RULE, "Tidy up."]) {
    codex.user(text);
    codex.reply("Understood.");
  }
  codex.compact(undefined, ["Tidy up."]);
  codex.user("Next.");
  codex.reply("Done.", 3000);
  const compaction = { type: "compaction", id: "c", summary: "Work goes on.", firstKeptEntryId: "c" };
  const files = {
    claude: write(`.claude/projects/-work/${claude.sessionId}.jsonl`, claude.text),
    child: write(`.claude/projects/-work/${claude.sessionId}/subagents/agent-a1.jsonl`, child.text),
    meta: write(`.claude/projects/-work/${claude.sessionId}/subagents/agent-a1.meta.json`, '{"description":"Count"}'),
    codex: write(`.codex/sessions/2027/01/01/rollout-2027-01-01T09-00-00-${codex.id}.jsonl`, codex.text),
    names: write(".codex/session_index.jsonl", `${JSON.stringify({ id: codex.id, thread_name: "Shop work" })}\n`),
    pi: write(
      ".pi/agent/sessions/--work--/2027-01-01T09-00-00-000Z_p1.jsonl",
      transcriptText([user(RULE), assistant("Understood."), compaction, user("Next."), assistant("Done.")]),
    ),
  };
  const open = (options = {}) => home.open({ withPrograms: true, ...options });
  return { home, write, files, claude, codex, open };
}
const keysOf = async (gateway, query = {}) =>
  (await gateway.call("sessions.list", query)).sessions.map(({ key }) => key).sort();
const textsOf = async (gateway, key) =>
  (await gateway.call("context.messages", { key })).messages.map(({ text }) => text);

test("every program's sessions are listed beside the home's, by project and with sub-agents under their parent", async () => {
  const { home, open } = setUp();
  const gateway = await open();
  expect(await keysOf(gateway)).toEqual(["agent:main:main", CLAUDE, CODEX, PI]);
  expect(await gateway.call("sessions.get", { key: CLAUDE })).toMatchObject({
    source: "claude-code",
    title: RULE,
    tokens: 4050,
    tokensSource: "reported",
    childCount: 1,
    resumeCommand: `cd '/work/it'\\''s here' && claude --resume ${CLAUDE.slice(12)}`,
  });
  expect(await gateway.call("sessions.get", { key: CODEX })).toMatchObject({ title: "Shop work", window: 258_400 });
  expect((await gateway.call("sessions.list", { parentKey: CLAUDE })).sessions).toMatchObject([
    { title: "Count", kind: "subagent" },
  ]);
  expect(await keysOf(gateway, { source: "codex", project: "/work/shop" })).toEqual([CODEX]);
  expect((await gateway.call("sources.list", {}))[2]).toMatchObject({
    id: "codex",
    projects: [{ path: "/work/shop", sessionCount: 1 }],
  });
  expect((await gateway.call("sessions.records", {})).totalCount).toBe(1);
  expect((await gateway.call("sessions.records", { source: "all" })).totalCount).toBe(5);
  expect(await keysOf(await home.open())).toEqual(["agent:main:main"]);

  await gateway.call("sources.set", { id: "codex", enabled: false });
  expect(await keysOf(await open())).not.toContain(CODEX);
  await expect(gateway.call("transcript.page", { key: CODEX })).rejects.toThrow("no session");
});

test.each([CLAUDE, CODEX, PI])(
  "%s has every view, and nothing of ours is written into its files or the home",
  async (key) => {
    const { home, open } = setUp();
    const stamps = () =>
      globSync(join(home.root, "{.claude,.codex,.pi,home}/**")).map((path) => [path, statSync(path).mtimeMs]);
    const before = stamps();
    const gateway = await open();
    const { entries } = await gateway.call("transcript.page", { key });
    const rule = entries.find(({ blocks }) => blocks?.[0]?.text === RULE);
    expect([rule.state, entries.at(-1).state]).toEqual(["summarised", "context"]);
    expect(entries.filter(({ blocks }) => blocks?.[0]?.text === "Tidy up.").map(({ state }) => state)).toEqual(
      key === CODEX ? ["context"] : [],
    );
    expect((await gateway.call("transcript.entry", { key, entryId: rule.id })).json).toContain(RULE);
    expect((await gateway.call("transcript.tree", { key })).rows.length).toBeGreaterThan(0);
    expect((await gateway.call("transcript.usage", { key })).some(({ compaction }) => compaction)).toBe(true);
    expect((await gateway.call("context.messages", { key, at: rule.id })).messages).toMatchObject([{ text: RULE }]);
    const gauge = await gateway.call("context.gauge", { key });
    expect([gauge.budget, gauge.windowNote === undefined]).toEqual([null, key === CODEX]);

    const [compaction] = await gateway.call("compaction.history", { key });
    expect(compaction).toMatchObject({ by: key.split(":")[0], outcome: "done" });
    const { loss } = await gateway.call("compaction.detail", { key, entryId: compaction.entryId });
    expect([loss.items.map(({ text }) => text), loss.encrypted]).toEqual([[RULE], key === CODEX || undefined]);
    await gateway.call("compaction.keep", { key, entryId: compaction.entryId, factIds: [loss.items[0].id] });
    expect((await (await open()).call("rules.list", { key })).rules).toMatchObject([
      { text: RULE, kept: true, inContext: false },
    ]);

    const { hits } = await gateway.call("search.query", { text: "touch vendor" });
    expect(hits.filter((hit) => hit.key === key)).toMatchObject([{ entryId: rule.id }]);
    expect((await gateway.call("search.find", { key, text: "vendor" })).matches).toMatchObject([{ entryId: rule.id }]);
    expect(await gateway.call("search.query", { text: "vendor", source: "openclaw" })).toMatchObject({
      hits: [{ key: "agent:main:main" }],
    });

    const exported = async (format) =>
      (await Array.fromAsync(readExport(gateway, (await gateway.call("export.start", { key, format })).exportId))).join(
        "",
      );
    expect(await exported("md")).toContain("vendor folder");
    const file = join(home.root, "export.jsonl");
    writeFileSync(file, await exported("jsonl"));
    expect((await gateway.call("context.file", { file })).messages.map(({ text }) => text).sort()).toEqual(
      (await textsOf(gateway, key)).sort(),
    );

    await gateway.call("sessions.patch", { key, pinned: true, label: "Mine" });
    expect((await (await open()).call("sessions.list", {})).sessions[0]).toMatchObject({
      key,
      title: "Mine",
      pinned: true,
    });
    for (const [method, params] of [
      ["chat.send", { text: "Hi" }],
      ["compaction.run", {}],
      ["sessions.reset", {}],
    ]) {
      await expect(gateway.call(method, { key, ...params })).rejects.toMatchObject({
        code: "read-only",
        message: expect.stringContaining("Resume it there with"),
      });
    }
    await expect(gateway.core.writer.append(key, [user("Hi")])).rejects.toThrow("never writes");
    expect(stamps()).toEqual(before);
  },
);

test.each([false, true])(
  "Continue in Tidemark copies the context and the history behind it (own home open: %s)",
  async (isOwn) => {
    const { home, open } = setUp();
    const own = join(home.root, ".tidemark");
    const gateway = await open(isOwn ? { home: own } : {});
    const { key } = await gateway.call("sources.continue", { key: CLAUDE });
    const target = isOwn ? gateway : await home.open({ home: own });
    expect(await textsOf(target, key)).toEqual(await textsOf(gateway, CLAUDE));
    expect((await target.call("rules.list", { key })).rules).toMatchObject([{ text: RULE }]);
    expect((await target.call("sessions.get", { key })).title).toBe(RULE);
  },
);

test("a copy is not sent what told the model of another program's tools", async () => {
  const { home, files, codex, open } = setUp();
  codex.add("response_item", CodexLog.message("developer", "Edit with apply_patch."));
  writeFileSync(files.codex, codex.text);
  const gateway = await open({ home: join(home.root, ".tidemark") });
  const lastOf = async (key) => (await gateway.call("context.messages", { key })).messages.at(-1).omitted;
  const copy = await gateway.call("sources.continue", { key: CODEX });
  expect([await lastOf(CODEX), await lastOf(copy.key)]).toEqual([undefined, "marked as not for the model"]);
});

test("a pinned session outlives Claude Code's deleting it, and unpinning then does not destroy it", async () => {
  const { files, claude, open } = setUp();
  await (await open()).call("sessions.patch", { key: CLAUDE, pinned: true });
  claude.user("Later.");
  writeFileSync(files.claude, claude.text);
  await keysOf(await open({ now: () => Date.now() + 3_600_000 }));
  rmSync(files.claude);
  const gateway = await open();
  expect(await gateway.call("sessions.patch", { key: CLAUDE, pinned: false })).toMatchObject({
    isCopy: true,
    resumeCommand: undefined,
  });
  expect((await textsOf(await open(), CLAUDE)).at(-1)).toBe("Later.");
});

test("an open gateway lists from its cache at once, then follows new sessions and new lines", async () => {
  const { files, write, codex, open } = setUp();
  await keysOf(await open());
  const gateway = await open({ resident: true });
  expect(await keysOf(gateway)).toContain(CODEX);
  const events = [];
  gateway.subscribe((event) => events.push(event));
  const { length } = codex.text;
  codex.user("More.");
  codex.reply("Yes.", 5000);
  appendFileSync(files.codex, codex.text.slice(length));
  write(".pi/agent/sessions/--other--/2027-01-02T09-00-00-000Z_p2.jsonl", transcriptText([user("Hello.")]));
  await vi.waitFor(
    async () => {
      expect(events).toContainEqual({ type: "transcript.changed", key: CODEX });
      expect(await keysOf(gateway)).toContain("pi:p2");
      expect((await gateway.call("sessions.get", { key: CODEX })).tokens).toBe(5050);
    },
    { timeout: 15_000 },
  );
});

test("a session that cannot be read is listed and says why, and one that has not begun is not", async () => {
  const { write, open } = setUp();
  write(".pi/agent/sessions/--work--/2027-01-02T09-00-00-000Z_junk.jsonl", "not\nJSON\n");
  write(".pi/agent/sessions/--work--/2027-01-02T09-00-00-000Z_new.jsonl", '{"type":"sess');
  const gateway = await open();
  expect(await keysOf(gateway, { source: "pi" })).toEqual(["pi:junk", PI]);
  expect((await gateway.call("transcript.page", { key: "pi:junk" })).problems.join(" ")).toMatch("2 unreadable lines");
});

test("a file of any program can be given, compressed or torn; any other says what it should be", async () => {
  const { files, write, claude, codex, home } = setUp();
  const gateway = await home.open();
  const last = async (file) => (await gateway.call("context.file", { file })).messages.at(-1).text;
  const frames = [codex.text.slice(0, 500), codex.text.slice(500)].map((part) => zstdCompressSync(part));
  const packed = write(`rollout-1-${codex.id}.jsonl.zst`, Buffer.concat([...frames, Buffer.alloc(64)]));
  const torn = write("torn.txt", `\uFEFF${claude.text.slice(20).replaceAll("\n", "\r\n")}{"type":"us`);
  for (const file of [files.claude, files.codex, files.pi, packed, torn]) expect(await last(file)).toBe("Done.");
  expect((await gateway.call("context.file", { file: torn })).problems.join(" ")).toMatch(
    /1 unreadable line.*incomplete/,
  );
  expect((await gateway.call("rules.file", { file: files.claude })).rules).toMatchObject([{ text: RULE }]);
  await expect(last(write("notes.jsonl", '{"a":1}\n'))).rejects.toThrow(
    "not a transcript of OpenClaw, Claude Code, Codex or pi",
  );
  await expect(last(write(`rollout-2-${codex.id}.jsonl.zst`, "junk data"))).rejects.toThrow("cannot be unpacked");
});

test("damaged pins are reported and never overwritten", async () => {
  const { write, open } = setUp();
  const path = write("user/config/sources/pi.json", "{broken");
  const gateway = await open();
  await expect(gateway.call("sessions.patch", { key: PI, pinned: true })).rejects.toThrow("is damaged");
  expect([readFileSync(path, "utf8"), await keysOf(gateway, { source: "pi" })]).toEqual(["{broken", [PI]]);
});

test.each([
  [{ commands: { ownerAllowFrom: ["telegram:7"] } }, ["owner", "other"]],
  [{ channels: { telegram: { allowFrom: [7] } } }, ["owner", "other"]],
  [{ channels: { telegram: { allowFrom: [7, 8] } } }, ["other", "other"]],
])("in a group with no stored verdict, config %j tells the owner", async (config, origins) => {
  const home = new TestHome();
  const key = "agent:main:telegram:group:-1";
  home.write("openclaw.json", JSON.stringify(config));
  home.addSession(
    key,
    ["7", "8"].map((senderId) => user(`Never pay ${senderId}.`, { __openclaw: { senderId } })),
  );
  const gateway = await home.open();
  expect((await gateway.call("transcript.page", { key })).entries.map(({ origin }) => origin)).toEqual(origins);
  expect((await gateway.call("rules.list", { key })).rules).toHaveLength(origins[0] === "owner" ? 1 : 0);
});
