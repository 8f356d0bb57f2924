import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assistant, filler, toolCalls, user, withId } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";
import { randomTranscript } from "../../testing/random-transcript.ts";
import { applyHygiene } from "../../views/context/hygiene.ts";
import { findStatesIn } from "../../views/context/membership.ts";
import { rebuildContext } from "../../views/context/rebuild.ts";
import { readPage } from "../../views/transcript/page.ts";
import { layOutTree } from "../../views/transcript/tree-layout.ts";
import { FileSource } from "./file-source.ts";
import { Transcript } from "./transcript.ts";

const KEY = "agent:main:notes";
const chat = () => [
  withId("u1", user("one")),
  withId("a1", assistant("two")),
  withId("u2", user("three")),
  withId("a2", assistant("four")),
];
const line = (entry) => `${JSON.stringify(entry)}\n`;

async function opened(content, fields = {}) {
  const home = new TestHome();
  const file = home.addSession(KEY, content, fields);
  const gateway = await home.open();
  const texts = async () => (await gateway.call("context.messages", { key: KEY })).messages.map(({ text }) => text);
  const problems = async () => (await gateway.call("transcript.info", { key: KEY })).problems.join(" ");
  return { home, file, gateway, texts, problems };
}

const pageOf = (transcript, query) => readPage(transcript, query, (ids) => findStatesIn(transcript, ids));

test("a question that the tail answers does not wait for one that reads further back", async () => {
  const text = transcriptText(Array.from({ length: 400 }, (_, at) => user(`Message ${at}`)));
  const source = Object.assign(new FileSource(new TestHome().write("t.jsonl", text)), { firstReach: 1000 });
  const transcript = new Transcript(source);
  const askLeaf = () => transcript.query((tree) => tree.leafId);
  await askLeaf();
  const long = transcript.query((tree) => tree.find("none"));
  await setImmediate();
  expect(await Promise.race([askLeaf().then(() => transcript.nodeCount), long])).toBeLessThan(40);
  await long;
});

describe("random trees", () => {
  const home = () => new TestHome();

  test("a tail of any length gives the context and the page that the whole file gives", async () => {
    const folder = home();
    await fc.assert(
      fc.asyncProperty(randomTranscript, fc.integer({ min: 20, max: 3000 }), async (text, reach) => {
        const file = folder.write("t.jsonl", text);
        const whole = new Transcript(new FileSource(file));
        await whole.whole();
        const tail = () => new Transcript(Object.assign(new FileSource(file), { firstReach: reach }));
        const view = async (transcript) => (await rebuildContext(transcript)).messages.map(({ entryId }) => entryId);
        expect(await view(tail())).toEqual(await view(whole));
        expect((await pageOf(tail(), { limit: 5 })).entries).toEqual((await pageOf(whole, { limit: 5 })).entries);
        const sent = applyHygiene((await rebuildContext(whole)).messages).messages.map(({ entryId }) => entryId);
        for (const { id, state } of (await pageOf(tail(), { limit: 9 })).entries)
          expect(state === "context", id).toBe(sent.includes(id));
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test("following a file as it grows, byte by byte or not, ends in the same tree as reading it once", async () => {
    const folder = home();
    await fc.assert(
      fc.asyncProperty(
        randomTranscript,
        fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { maxLength: 6 }),
        async (text, stops) => {
          const file = folder.write("t.jsonl", "");
          const following = new Transcript(new FileSource(file));
          for (const stop of [...stops.sort(), 1]) {
            writeFileSync(file, text.slice(0, Math.round(text.length * stop)));
            await following.whole();
          }
          const fresh = new Transcript(new FileSource(file));
          expect((await following.whole()).nodes).toEqual((await fresh.whole()).nodes);
          expect(await following.problems()).toEqual(await fresh.problems());
        },
      ),
      { seed: 2, numRuns: 150 },
    );
  });

  test("paging back gives the branch once, and the drawn tree holds every entry once", async () => {
    const folder = home();
    await fc.assert(
      fc.asyncProperty(randomTranscript, async (text) => {
        const transcript = new Transcript(new FileSource(folder.write("t.jsonl", text)));
        let page = await pageOf(transcript, { limit: 4 });
        const ids = page.entries.map(({ id }) => id);
        while (page.hasEarlier) {
          page = await pageOf(transcript, { limit: 4, before: ids[0] });
          ids.unshift(...page.entries.map(({ id }) => id));
        }
        const tree = await transcript.whole();
        expect(ids).toEqual([...tree.ancestry(tree.leafId, true)].map(({ id }) => id).reverse());
        expect(layOutTree(tree, new Set()).reduce((sum, { count }) => sum + count, 0)).toBe(tree.nodes.length);
      }),
      { seed: 3, numRuns: 150 },
    );
  });
});

describe("files as they are found", () => {
  test.each([
    ["a byte order mark", (text) => `\uFEFF${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["blank lines", (text) => `\n${text.replaceAll("\n", "\n\n")}`],
    ["no last line break", (text) => text.trimEnd()],
  ])("%s reads like a clean file, and takes an append", async (_name, spoil) => {
    const { gateway, texts, problems } = await opened(spoil(transcriptText(chat())));
    await gateway.core.writer.append(KEY, [user("five")]);
    expect(await texts()).toEqual(["one", "two", "three", "four", "five"]);
    expect(await problems()).toBe("");
  });

  test("a line torn inside a character is skipped, and the next append starts a fresh line", async () => {
    const { file, gateway, texts, problems } = await opened(chat());
    appendFileSync(file, Buffer.from('{"type":"message","id":"x","message":{"content":"潮').subarray(0, -1));
    const before = readFileSync(file);
    expect(await problems()).toContain("last line is incomplete");
    await gateway.core.writer.append(KEY, [user("line\u2028separator")]);
    expect(await texts()).toEqual(["one", "two", "three", "four", "line\u2028separator"]);
    expect(await problems()).toBe("Skipped 1 unreadable line, starting at line 6.");
    expect(readFileSync(file).subarray(0, before.length)).toEqual(before);
  });

  test("an unreadable line leaves a gap: the context stops there, and the page goes on past it", async () => {
    const { gateway, texts, problems } = await opened(transcriptText(chat()).replace(/.*"id":"a1".*/, "{oops"));
    expect(await texts()).toEqual(["three", "four"]);
    expect(await problems()).toMatch(/starting at line 3.*parent of 1 entry is missing/);
    const { entries } = await gateway.call("transcript.page", { key: KEY });
    expect(entries.map(({ id, state, gapBefore }) => [id, state, gapBefore])).toEqual([
      ["u1", "outside", undefined],
      ["u2", "context", true],
      ["a2", "context", undefined],
    ]);
  });

  test("a cycle ends", async () => {
    const { gateway, texts, problems } = await opened(
      transcriptText(chat()).replace('"parentId":null', '"parentId":"a2"'),
    );
    expect(await texts()).toEqual(["one", "two", "three", "four"]);
    expect(await problems()).toContain("cycle");
    expect((await gateway.call("transcript.tree", { key: KEY })).total).toBe(4);
  });

  test("an unknown type is shown raw and gives the model nothing", async () => {
    const { gateway, texts } = await opened([user("one"), { type: "hologram", colour: "blue" }, assistant("two")]);
    expect(await texts()).toEqual(["one", "two"]);
    const { entries } = await gateway.call("transcript.page", { key: KEY });
    expect(entries[1]).toMatchObject({ kind: "unknown", blocks: [{ text: expect.stringContaining("blue") }] });
  });

  test("a 50 MB line is shown cut, and counted", { tags: "slow" }, async () => {
    const { gateway } = await opened([user("one"), assistant("x".repeat(50 * 2 ** 20)), user("three")]);
    const { entries } = await gateway.call("transcript.page", { key: KEY });
    expect(entries[1].blocks[0].text.length + entries[1].blocks[0].omittedChars).toBe(50 * 2 ** 20);
    expect(entries[1].blocks[0].text.length).toBeLessThan(20_000);
    expect((await gateway.call("context.gauge", { key: KEY })).tokens).toBeGreaterThan(2 ** 20);
  });

  test("a chain 100,000 deep opens, draws and compacts", { tags: "slow" }, async () => {
    const { gateway } = await opened(
      Array.from({ length: 100_000 }, (_, at) => (at % 2 ? assistant(`reply ${at}`) : user(`ask ${at}`))),
    );
    expect((await gateway.call("context.gauge", { key: KEY })).messageCount).toBe(100_000);
    expect((await gateway.call("transcript.tree", { key: KEY })).total).toBeLessThan(10);
    expect((await gateway.call("transcript.usage", { key: KEY })).length).toBeLessThan(500);
    expect((await gateway.call("compaction.run", { key: KEY })).tokensAfter).toBeLessThan(25_000);
  });

  test("JSON nested 50,000 deep is shown as far as is sane", async () => {
    const deep = `{"type":"hologram","id":"d","parentId":"a2","inner":${"[".repeat(50_000)}${"]".repeat(50_000)}}\n`;
    const { gateway } = await opened(transcriptText(chat()) + deep);
    expect((await gateway.call("transcript.entry", { key: KEY, entryId: "d" })).entry.kind).toBe("unknown");
  });

  test("an earlier rewrite is noticed even when the file also grew", async () => {
    const { file, gateway } = await opened([...chat(), user(filler(50))]);
    await gateway.call("transcript.info", { key: KEY });
    const rewritten = readFileSync(file, "utf8").replace('"id":"u2","parentId":"a1"', '"id":"u2","parentId":"u1"');
    writeFileSync(file, rewritten + line({ type: "label", id: "l", targetId: "u1", label: "x" }));
    const { entries } = await gateway.call("transcript.page", { key: KEY });
    expect(entries.map(({ id }) => id)).not.toContain("a1");
  });

  test("a version 1 file is left as it is, and the first write goes to a version 3 successor", async () => {
    const entries = [
      user("one"),
      assistant("two"),
      user("three"),
      { type: "compaction", summary: "S", firstKeptEntryIndex: 3 },
    ];
    const old = [{ type: "session", id: "old", timestamp: "2025-01-01T00:00:00Z" }, ...entries].map(line).join("");
    const { home, file, gateway, texts } = await opened(old);
    expect(await texts()).toEqual(["S", "three"]);
    await gateway.core.writer.append(KEY, [assistant("four")]);
    expect(await texts()).toEqual(["S", "three", "four"]);
    expect(readFileSync(file, "utf8")).toBe(old);
    expect(JSON.parse(readFileSync(home.rows()[KEY].sessionFile, "utf8").split("\n")[0])).toMatchObject({
      version: 3,
      parentSession: file,
    });
  });
});

test("the first page of a long transcript leaves the rest unread", async () => {
  const home = new TestHome();
  const file = home.write(
    "long.jsonl",
    transcriptText(Array.from({ length: 20_000 }, (_, at) => user(filler(30, at)))),
  );
  const transcript = new Transcript(new FileSource(file));
  expect((await pageOf(transcript, { limit: 60 })).entries).toHaveLength(60);
  expect(transcript.nodeCount).toBeLessThan(2000);
});

test("an entry that shares its id with a leaf row is still reached", async () => {
  const rows = [
    { type: "session", version: 3, id: "s" },
    { type: "leaf", id: "c", parentId: null, targetId: null },
    { type: "custom_message", id: "c", parentId: null, customType: "note", content: "still here" },
  ];
  const { texts } = await opened(rows.map(line).join(""));
  expect(await texts()).toEqual(["still here"]);
});

test("the tree follows appends and unfolding between two calls", async () => {
  const { file, gateway } = await opened(Array.from({ length: 30 }, (_, at) => withId(`m${at}`, user(`line ${at}`))));
  const tree = (expanded = []) => gateway.call("transcript.tree", { key: KEY, expanded });
  const folded = await tree();
  expect((await tree([folded.rows.find(({ count }) => count > 1).id])).total).toBe(30);
  expect((await tree()).rows).toEqual(folded.rows);
  appendFileSync(file, line({ type: "leaf", id: "back", parentId: "m29", targetId: "m28" }));
  expect((await tree()).rows.find(({ isLeaf }) => isLeaf).id).toBe("m28");
});

test("entries are the same whether they are read right after the scan or later, and share nothing", async () => {
  const file = new TestHome().addSession(KEY, [...chat(), toolCalls(["t", "read", { path: "a.md" }])]);
  const transcript = new Transcript(new FileSource(file));
  const first = await rebuildContext(transcript);
  const expected = structuredClone(first);
  first.messages.at(-1).blocks[0].arguments.path = "b.md";
  expect(await rebuildContext(transcript)).toEqual(expected);
  expect(expected.messages).toHaveLength(5);
});

test.skipIf(process.platform === "win32")("a named pipe in a transcript's place holds nothing up", async () => {
  const pipe = join(new TestHome().root, "pipe.jsonl");
  execFileSync("mkfifo", [pipe]);
  await expect(new FileSource(pipe).firstLine()).rejects.toThrow("ESPIPE");
});
