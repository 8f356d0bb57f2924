import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chooseHome, rememberHome } from "../home/choose.ts";
import { assistant, filler, usage, user, withId } from "../testing/entries.ts";
import { TestHome, transcriptText } from "../testing/home.ts";
import { canonicalKey, parseKey } from "./keys.ts";

const KEY = "agent:main:notes";
const UUID = "0ad252cb-9f00-4b75-82a7-a2ec2a0c2e87";
const chat = () => [user("Plan the garden"), assistant(filler(800))];

function snapshot(folder) {
  return readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, name)).mtimeMs]);
}

test.each([
  ["agent:work:main", { agentId: "work", kind: "main" }],
  [
    "agent:main:telegram:group:-100:topic:42",
    { kind: "thread", channel: "telegram", chatId: "-100", thread: { type: "topic", id: "42" } },
  ],
  ["agent:main:slack:channel:c1", { kind: "group", chatType: "channel" }],
  ["agent:main:matrix:room:!Ab:example.org", { kind: "group", chatId: "!Ab:example.org" }],
  ["agent:main:discord:work:direct:7", { kind: "direct", channel: "discord", chatId: "7" }],
  ["cron:nightly", { agentId: undefined, kind: "cron" }],
  [`agent:main:hook:${UUID}`, { kind: "hook" }],
  [`agent:main:explicit:model-run-${UUID}`, { kind: "probe" }],
  ["agent:main:explicit:model-run-mine", { kind: "direct" }],
])("%s is understood", (key, parts) => {
  expect(parseKey(key)).toMatchObject(parts);
});

test("keys are stored in lower case, but for ids that need theirs, and never name a path", () => {
  expect(canonicalKey("Notes", "main")).toBe("agent:main:notes");
  expect(canonicalKey("agent:Work:Signal:group:AbC=", "main")).toBe("agent:work:signal:group:AbC=");
  expect(() => canonicalKey("agent:../up:x", "main")).toThrow("cannot name an agent");
});

describe("the list", () => {
  test("groups all agents' sessions, pinned first, with readable titles", async () => {
    const home = new TestHome();
    home.addSession("agent:main:main", chat(), { updatedAt: 5 });
    home.addSession("agent:work:trip-plans", chat(), { updatedAt: 1, pinnedAt: 2 });
    home.addSession(`agent:main:dashboard:${UUID}`, [user("/new"), ...chat()], { updatedAt: 4 });
    home.addSession(`agent:main:cron:${UUID}`, [user("[cron:x job] Injected prompt")], { updatedAt: 3 });
    home.addSession(KEY, chat(), { archivedAt: 1 });
    const gateway = await home.open();
    const { sessions, counts } = await gateway.call("sessions.list", {});
    expect(sessions.map(({ title, group }) => [title, group])).toEqual([
      ["Trip plans", "pinned"],
      ["Main", "recent"],
      ["Plan the garden", "recent"],
      ["Scheduled job", "automated"],
    ]);
    expect(counts.archived).toBe(1);
    expect(sessions[0].tokens).toBeUndefined();
    expect((await gateway.call("sessions.list", { filter: "GARDEN" })).sessions).toHaveLength(1);
    expect((await gateway.call("sessions.records", {})).totalCount).toBe(5);
  });

  test("reads a row's titles, channel and counters under each of their names", async () => {
    const home = new TestHome();
    const rows = [
      { subject: "Family", displayName: "g-1", provider: "whatsapp" },
      { room: "#ops", channel: "slack", totalTokens: 900, inputTokens: 900 },
      { groupChannel: "#dev", totalTokens: 900, inputTokens: 900, totalTokensFresh: false },
    ];
    for (const [at, row] of rows.entries()) home.addSession(`agent:main:s${at}`, [], { ...row, updatedAt: 9 - at });
    const { sessions } = await (await home.open()).call("sessions.list", {});
    expect(sessions.map(({ title, channel, tokensSource }) => [title, channel, tokensSource])).toEqual([
      ["Family", "whatsapp", undefined],
      ["#ops", "slack", "reported"],
      ["#dev", undefined, "estimated"],
    ]);
  });

  test.each([
    ["nothing", []],
    ["a reply", [user("More"), assistant("Yes", usage(9400, 10))]],
  ])("comes to the gauge's figure when %s follows a compaction of OpenClaw's", async (_name, later) => {
    const home = new TestHome();
    const compaction = { type: "compaction", summary: filler(300), firstKeptEntryId: "kept" };
    const entries = [user("Hi"), withId("kept", assistant("Hello", usage(9000))), compaction, ...later];
    home.addSession(KEY, entries, { totalTokens: 390, totalTokensFresh: true, compactionCount: 1 });
    const gateway = await home.open();
    const announced = new Promise((resolve) => gateway.subscribe(resolve));
    await gateway.call("sessions.list", {});
    expect(await announced).toEqual({ type: "sessions.changed" });

    const { tokens, tokensSource } = await gateway.call("context.gauge", { key: KEY });
    expect(tokens).toBeGreaterThan(9000);
    expect((await gateway.call("sessions.list", {})).sessions).toMatchObject([{ tokens, tokensSource }]);
    const printed = async (recount) => (await gateway.call("sessions.records", { recount })).sessions[0].totalTokens;
    expect([await printed(true), await printed(false), home.rows()[KEY].totalTokens]).toEqual([tokens, 390, 390]);

    await gateway.core.writer.append(KEY, [user("tide ".repeat(2000))]);
    await gateway.core.writer.update(KEY, () => ({ totalTokens: 2390 }));
    expect(await printed(true)).toBeGreaterThan(tokens + 1000);
  });

  test("counts the list's sessions even while a client calls without a pause", async () => {
    const home = new TestHome();
    home.addSession(KEY, [user("Hi"), assistant("Hello", usage(9000))], { totalTokens: 390 });
    const gateway = await home.open();
    const listed = async () => (await gateway.call("sessions.list", {})).sessions[0].tokens;
    expect(await listed()).toBe(390);
    await expect.poll(listed, { interval: 1, timeout: 10_000 }).toBeGreaterThanOrEqual(9000);
  });

  test("pins, archives and renames by the rules", async () => {
    const home = new TestHome();
    home.addSession("agent:main:main", chat(), { label: "Taken" });
    home.addSession(KEY, chat(), { theirs: { kept: true } });
    const gateway = await home.open({ now: () => 1234 });
    const patch = (change, key = KEY) => gateway.call("sessions.patch", { key, ...change });
    await patch({ pinned: true, label: "Garden" }, "Notes");
    expect(home.rows()[KEY]).toMatchObject({ pinnedAt: 1234, label: "Garden", theirs: { kept: true } });
    expect(await patch({ archived: true })).toMatchObject({ pinned: false, archived: true });
    expect(home.rows()[KEY].pinnedAt).toBeUndefined();
    await expect(patch({ pinned: true })).rejects.toThrow("archived session cannot be pinned");
    await expect(gateway.call("compaction.run", { key: KEY })).rejects.toThrow("is archived");
    await expect(gateway.core.writer.append(KEY, [user("more")])).rejects.toThrow("is archived");
    await expect(patch({ archived: true }, "main")).rejects.toThrow("main session cannot be archived");
    await expect(patch({ label: "Taken" })).rejects.toThrow("already called");
    await expect(patch({ pinned: true }, "nobody")).rejects.toMatchObject({ code: "not-found" });
  });
});

describe("a home", () => {
  test("is not changed by browsing", async () => {
    const home = new TestHome();
    home.addSession(KEY, chat(), { updatedAt: 1 });
    const before = snapshot(home.path);
    const gateway = await home.open({ resident: true });
    await gateway.call("sessions.list", {});
    for (const method of [
      "transcript.page",
      "transcript.tree",
      "transcript.usage",
      "context.gauge",
      "compaction.history",
      "compaction.draft",
    ]) {
      await gateway.call(method, { key: KEY });
    }
    await gateway.close();
    expect(snapshot(home.path)).toEqual(before);
  });

  test("that we created is not pruned by starting up, listing or counting", async () => {
    const home = new TestHome();
    await (await home.open({ create: true })).close();
    const compacted = [...chat(), { type: "compaction", summary: "Gardening." }];
    home.addSession(KEY, compacted, { totalTokens: 390, compactionCount: 1 });
    home.addSession("agent:main:hook:old", chat(), { updatedAt: 1 });
    const before = home.rows();
    const gateway = await home.open({ resident: true });
    await gateway.call("sessions.list", {});
    await gateway.call("sessions.records", { recount: true });
    await gateway.close();
    expect(home.rows()).toEqual(before);
  });

  test("that was copied never touches its original", async () => {
    const home = new TestHome();
    home.addSession(KEY, chat());
    home.write(
      "openclaw.json",
      JSON.stringify({ session: { store: join(home.path, "agents/{agentId}/sessions/sessions.json") } }),
    );
    const copy = join(home.root, "copy");
    cpSync(home.path, copy, { recursive: true });
    const before = snapshot(home.path);
    const gateway = await home.open({ home: copy });
    await gateway.call("compaction.run", { key: KEY });
    expect((await gateway.call("transcript.info", { key: KEY })).problems).toEqual([]);
    expect(snapshot(home.path)).toEqual(before);
  });

  test.each(["absolute", "relative", "link"])("does not follow a row out of itself by an %s path", async (way) => {
    const home = new TestHome();
    const outside = join(home.root, "outside.jsonl");
    writeFileSync(outside, transcriptText([user("private")]));
    const sessionFile = { absolute: outside, relative: "../../../../outside.jsonl", link: "link.jsonl" }[way];
    rmSync(home.addSession(KEY, [], { sessionFile }));
    if (way === "link") symlinkSync(outside, join(home.storePath(), "../link.jsonl"));
    const gateway = await home.open();
    const page = await gateway.call("transcript.page", { key: KEY });
    expect(page.entries).toEqual([]);
    expect(page.problems.join(" ")).toMatch(/not a transcript of this data folder|outside this data folder/);
    await gateway.core.writer.append(KEY, [user("new")]);
    expect(readFileSync(outside, "utf8")).not.toContain("new");
  });

  test("announces other programs' appends and edits", async () => {
    const home = new TestHome();
    const file = home.addSession(KEY, chat());
    const gateway = await home.open({ resident: true });
    await gateway.call("transcript.page", { key: KEY });
    const seen = new Set();
    gateway.subscribe(({ type }) => /^(home|sessions|transcript)\./.test(type) && seen.add(type));
    // The first round may be told by the watcher's first look; the later ones follow a file that was replaced.
    for (const id of ["one", "two", "three"]) {
      seen.clear();
      appendFileSync(file, `${JSON.stringify({ ...user(id), id })}\n`);
      renameSync(home.write("saved", JSON.stringify({ [KEY]: { ...home.rows()[KEY], label: id } })), home.storePath());
      home.write("tidemark.json", JSON.stringify({ id }));
      await expect.poll(() => [...seen].sort()).toEqual(["home.changed", "sessions.changed", "transcript.changed"]);
    }
  });

  test("is chosen in order: given, last opened, OpenClaw's, our own", async () => {
    const home = new TestHome();
    expect(chooseHome(undefined, home.env)).toMatchObject({ path: join(home.root, ".tidemark"), exists: false });
    cpSync(home.path, join(home.root, ".openclaw"), { recursive: true });
    expect(chooseHome(undefined, home.env).source).toBe("openclaw");
    await rememberHome(home.path, home.env);
    expect(chooseHome(undefined, home.env).path).toBe(home.path);
    expect(chooseHome(undefined, { ...home.env, TIDEMARK_HOME: home.root }).path).toBe(home.root);
  });
});

test("import copies every line, says what was wrong, and refuses a taken key or a file of another kind", async () => {
  const home = new TestHome();
  const file = join(home.root, "My chat.jsonl");
  writeFileSync(file, `${transcriptText(chat())}{torn`);
  const gateway = await home.open();
  const { session, problems } = await gateway.call("sessions.import", { file });
  expect([session.key, problems]).toEqual(["agent:main:my-chat", ["The last line is incomplete and was skipped."]]);
  expect(readFileSync(home.rows()[session.key].sessionFile, "utf8")).toContain("{torn");
  await expect(gateway.call("sessions.import", { file, key: session.key })).rejects.toMatchObject({ code: "conflict" });
  writeFileSync(file, "name,age\n");
  await expect(gateway.call("sessions.import", { file })).rejects.toThrow("is not a transcript");
});
