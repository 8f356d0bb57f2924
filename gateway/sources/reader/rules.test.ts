import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assistant, filler, usage, user, withId } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";

const KEY = "agent:main:notes";
const fileOf = (version, entries) =>
  [{ type: "session", version, id: "s" }, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
const linesIn = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const said = (id, parentId, fields = {}) => ({ ...user(id), id, parentId, ...fields });
const leaf = (targetId, fields = {}) => ({ type: "leaf", id: "leaf", parentId: "b", targetId, ...fields });
const after = (type, fields) => ({ type, id: "x", parentId: "b", ...fields });

test.each([
  ["a parent starts a branch", [said("c", "a")], "a c"],
  ["no parent at all means the leaf", [leaf("a"), said("c")], "a c"],
  ["a null parent starts afresh", [said("c", null)], "c"],
  ["a side entry leaves the leaf alone", [said("side", "b", { appendMode: "side" })], "a b"],
  [
    "what follows a side entry hangs from the leaf",
    [said("side", "b", { appendMode: "side" }), said("c", "side")],
    "a b c",
  ],
  ["a leaf row moves the leaf", [leaf("a")], "a"],
  ["a null target empties the branch", [leaf(null)], ""],
  ["an unknown target is ignored", [leaf("nowhere")], "a b"],
  ["a link to a leaf row means its target", [leaf("a"), said("c", "leaf")], "a c"],
  ["a link to appendParentId means the leaf", [leaf("a", { appendParentId: "b" }), said("c", "b")], "a c"],
  ["a custom entry gives nothing", [after("custom", { content: "no" })], "a b"],
  ["a custom message is given", [after("custom_message", { content: "note" })], "a b x"],
  ["a branch summary is given", [after("branch_summary", { summary: "left" })], "a b x"],
  ["an empty one is not", [after("branch_summary", { summary: "" })], "a b"],
  [
    "a compaction keeps from its first kept entry",
    [after("compaction", { summary: "S", firstKeptEntryId: "b" })],
    "x b",
  ],
  ["a hard checkpoint keeps nothing", [after("compaction", { summary: "S", firstKeptEntryId: "x" })], "x"],
  ["nor does an unknown first kept entry", [after("compaction", { summary: "S", firstKeptEntryId: "gone" })], "x"],
])("in the context, %s", async (_rule, entries, expected) => {
  const home = new TestHome();
  const file = home.write("t.jsonl", fileOf(3, [said("a", null), said("b", "a"), ...entries]));
  const { messages } = await (await home.open()).call("context.file", { file });
  expect(messages.map(({ entryId }) => entryId).join(" ")).toBe(expected);
});

test("a version 2 file is left as it is, and goes on in a version 3 successor", async () => {
  const home = new TestHome();
  const old = fileOf(2, [{ ...user("From a hook", { role: "hookMessage" }), id: "a", parentId: null }]);
  const file = home.addSession(KEY, old);
  await (await home.open()).core.writer.append(KEY, [user("More")]);
  expect(readFileSync(file, "utf8")).toBe(old);
  expect(linesIn(home.rows()[KEY].sessionFile)).toMatchObject([
    { version: 3, parentSession: file },
    { id: "a", message: { role: "custom" } },
    { parentId: "a" },
  ]);
});

test("import converts a version 1 file as it copies it, under a header of its own", async () => {
  const home = new TestHome();
  const compaction = { type: "compaction", summary: "S", firstKeptEntryIndex: 2 };
  const file = home.write("old.jsonl", fileOf(undefined, [user("one"), assistant("two"), compaction]));
  await (await home.open({ now: () => 1000 })).call("sessions.import", { file, key: KEY });
  const { sessionId, sessionFile } = home.rows()[KEY];
  const [header, one, two, last] = linesIn(sessionFile);
  expect(sessionFile).toBe(join(home.storePath(), `../${sessionId}.jsonl`));
  expect(header).toEqual({
    type: "session",
    version: 3,
    id: sessionId,
    timestamp: "1970-01-01T00:00:01.000Z",
    cwd: join(home.path, "workspace"),
  });
  expect([one.parentId, two.parentId, last.firstKeptEntryId]).toEqual([null, expect.any(String), two.id]);
});

test("a topic's transcript is found by its name when the row names no file", async () => {
  const home = new TestHome();
  const key = "agent:main:telegram:group:1:topic:7";
  home.write("agents/main/sessions/sessions.json", JSON.stringify({ [key]: { sessionId: "s" } }));
  home.write("agents/main/sessions/s-topic-7.jsonl", transcriptText([user("In the topic")]));
  expect((await (await home.open()).call("context.messages", { key })).messages).toMatchObject([
    { text: "In the topic" },
  ]);
});

test("the gauge and the check for an unfinished turn read only the tail, and whole scans share one index", async () => {
  const home = new TestHome();
  const exchanges = (count) => Array.from({ length: count }, (_, at) => [user(filler(30, at)), assistant("OK")]).flat();
  const checkpoint = (id) => withId(id, { type: "compaction", summary: "S", firstKeptEntryId: id });
  const entries = [...exchanges(10_000), checkpoint("one"), ...exchanges(2), checkpoint("two"), user("Well?")];
  home.addSession(KEY, entries, { status: "running" });
  const { call, core } = await home.open();
  const open = async () => (await core.sessions.open({ key: KEY })).transcript;
  expect((await call("context.gauge", { key: KEY })).messageCount).toBe(2);
  expect((await call("chat.state", { key: KEY })).resumable).toBe("interrupted");
  expect((await open()).nodeCount).toBeLessThan(2000);

  const [first, second] = await Promise.all([open(), open()].map(async (reader) => (await reader).whole()));
  expect(first === second).toBe(true);
});

test("a rewrite that leaves the size as it was is noticed", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, fileOf(3, [said("a", null), said("b", "a")]));
  utimesSync(file, 1, 1);
  const gateway = await home.open();
  await gateway.call("context.messages", { key: KEY });
  writeFileSync(file, fileOf(3, [said("a", null), said("c", "a")]));
  expect((await gateway.call("context.messages", { key: KEY })).leafId).toBe("c");
});

test.each([
  ["no report", []],
  ["a report", [user("Hi"), assistant("Hello", usage(5000))]],
  ["a compaction", [{ type: "compaction", summary: filler(100) }]],
])("after %s, the chart rises steadily to the gauge's figure", async (_name, start) => {
  const home = new TestHome();
  const prose = "Understanding internationalisation requirements thoroughly. ".repeat(30);
  home.addSession(KEY, [...start, ...Array.from({ length: 24 }, () => user(prose))]);
  const { call } = await home.open();
  const sizes = (await call("transcript.usage", { key: KEY })).map(({ tokens }) => tokens);
  expect(sizes).toEqual(sizes.toSorted((a, b) => a - b));
  expect(sizes.at(-1)).toBe((await call("context.gauge", { key: KEY })).tokens);
});
