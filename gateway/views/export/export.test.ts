import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { micromark } from "micromark";
import { expect, test } from "vitest";
import type { Params } from "../../contract/gateway.ts";
import type { Gateway } from "../../gateway.ts";
import { readExport } from "../../shared/export-stream.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";
import { appendTo, KEY, SECRET } from "../../testing/search.ts";
import { createShell } from "../../testing/shell.ts";
import { markdown } from "./markdown.ts";
import { makeInert, renderProse } from "./prose.ts";

async function piecesOf(gateway: Gateway, request: Omit<Params<"export.start">, "key">): Promise<string[]> {
  const { exportId } = await gateway.call("export.start", { key: KEY, ...request });
  const pieces = [];
  for await (const piece of readExport(gateway, exportId)) pieces.push(piece);
  return pieces;
}

const exported = async (...args: Parameters<typeof piecesOf>) => (await piecesOf(...args)).join("");

async function contextOf(gateway: Gateway, key: string, at?: string) {
  const { messages } = await gateway.core.meter.measure((await gateway.core.sessions.open({ key })).transcript, at);
  return messages.map(({ entryId, role, blocks }) => ({ entryId, role, blocks }));
}

const HOSTILE = [
  "<script>alert(1)</script>",
  '<img src="https://example.invalid/x" onerror=alert(1)>',
  "![a](https://example.invalid/x.png) [b](javascript:alert(1))",
  "![r][r]\n\n[r]: https://example.invalid/r.png",
  "```\nleft open",
  "</pre></details>````\n<iframe>",
  "<!-- left open",
];

test("untrusted text stays text in HTML and Markdown", async () => {
  const home = new TestHome();
  const images = [
    { type: "image", mimeType: "image/png", data: "AAAA" },
    { type: "image", mimeType: "image/png", data: '"><script>' },
    { type: "image", mimeType: "image/svg+xml", data: "AAAA" },
  ];
  const entries = HOSTILE.flatMap((text) => [
    user(text, { senderName: text }),
    assistant(text, { model: text }),
    toolCalls(["c", text, { [text]: text }]),
    toolResult("c", text, { toolName: text }),
  ]);
  const last = assistant("Use **`Array<T>`** as [here](https://example.invalid/doc).");
  home.addSession(KEY, [...entries, user("", { content: images }), last], { label: "</title><script>" });
  const gateway = await home.open();
  const page = await exported(gateway, { format: "html" });
  const rendered = micromark(await exported(gateway, { format: "md" }), {
    allowDangerousHtml: true,
    allowDangerousProtocol: true,
  });
  for (const document of [page, rendered]) {
    expect(document).not.toMatch(/<script|<iframe|<!--|href="javascript/);
    expect(document.match(/<img[^>]*>/g)).toEqual([expect.stringContaining('src="data:image/png;base64,AAAA"')]);
    expect(document).toContain("<strong><code>Array&lt;T&gt;</code></strong>");
    expect(document).toContain("&lt;script&gt;alert(1)");
  }
  expect(page).not.toContain("href=");
});

test("Markdown that is passed on cannot act, or swallow what follows", () => {
  const parts = [
    "```",
    "````",
    "~~~",
    "`",
    "\n",
    "\n",
    "\r",
    " ",
    "- ",
    "> ",
    "\\",
    "|",
    "a",
    "<b>",
    "![a](b)",
    "[a](",
  ];
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...parts), maxLength: 12 }), { seed: 1, numRuns: 1500 });
  const passed = texts.flatMap((text) => makeInert(text) ?? []);
  for (const text of passed) {
    expect(renderProse(`${text}\n\n# next`, true), text).toMatch(/^(?!.*(?:<b>|<img)).*<h1>next<\/h1>$/s);
  }
  expect(passed.length).toBeGreaterThan(300);
  const harmless = ["```ts\nlet a: { [b]: C<D> }\n```", "1. a\n   ```\n   <b>\n   ```", "a < b"];
  expect(harmless.map(makeInert)).toEqual(harmless);
});

test("secrets are masked in every format, and JSON stays JSON", async () => {
  const home = new TestHome();
  const data = `AAAA/AIza${"b".repeat(40)}/AA`;
  const content = [
    { type: "thinking", thinking: `use ${SECRET}`, thinkingSignature: "signed" },
    { type: "image", mimeType: "image/png", data },
  ];
  const entries = [
    user(`line\n${SECRET} "token": "abc123xyz\\"`),
    toolCalls(["c", "login", { password: "hunter22x", nested: { [SECRET]: [SECRET] } }]),
    assistant("", { content }),
  ];
  home.addSession(KEY, entries, { label: SECRET });
  const gateway = await home.open();
  for (const format of ["md", "html", "jsonl"] as const) {
    const text = await exported(gateway, { format });
    expect(text).not.toMatch(/a1b2c3|hunter22x|abc123xyz|signed/);
    expect(text).toContain(data);
  }
  const lines = (await exported(gateway, { format: "jsonl" })).trim().split("\n");
  expect(JSON.parse(lines[2] ?? "").message.content[0].arguments.password).toBe("[secret]");
  expect(lines.map((line) => JSON.parse(line).type)).toEqual(["session", "message", "message", "message"]);
});

test("JSONL imports to the same context, for the session and for any branch", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [
    withId("a", user("first")),
    withId("b", assistant("second")),
    withId("c", user("third")),
    withId("d", { type: "compaction", summary: "so far", firstKeptEntryId: "c" }),
    withId("left", assistant("abandoned")),
  ]);
  appendTo(file, "left", { type: "leaf", id: "move", targetId: "b" });
  appendTo(file, "move", withId("e", user("another way")));
  const gateway = await home.open();
  await gateway.call("transcript.pin", { key: KEY, entryId: "a", pinned: true });
  for (const leafId of [undefined, "left", "e", "b"]) {
    const copy = home.write(`${leafId}.jsonl`, await exported(gateway, { format: "jsonl", leafId }));
    const { key } = (await gateway.call("sessions.import", { file: copy })).session;
    expect(await contextOf(gateway, key)).toEqual(await contextOf(gateway, KEY, leafId));
    expect((await gateway.call("transcript.page", { key })).entries[0]?.pinned).toBe(true);
  }
  expect(await exported(gateway, { format: "md" })).not.toContain("abandoned");
  expect(await exported(gateway, { format: "md", leafId: "left" })).toMatch(/first.*Compaction summary.*abandoned/s);
  await expect(exported(gateway, { format: "md", leafId: "nowhere" })).rejects.toThrow("no entry nowhere");
});

test("a document runs through resets, and comes in pieces", async () => {
  const home = new TestHome();
  home.addSession(KEY, [user("before"), ...Array.from({ length: 40 }, (_, at) => toolResult("c", filler(10_000, at)))]);
  const gateway = await home.open();
  await gateway.call("sessions.reset", { key: KEY });
  await gateway.core.writer.append(KEY, [user("afterwards")]);
  const pieces = await piecesOf(gateway, { format: "md" });
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(700_000);
  expect(pieces.join("").match(/^before|^afterwards|The session was reset/gm)).toEqual([
    "before",
    "The session was reset",
    "afterwards",
  ]);
});

test("the command line searches and exports", { tags: "slow" }, async () => {
  const shell = createShell();
  shell.put("agents/main/sessions/sessions.json", { [KEY]: { sessionId: "s", updatedAt: 1 } });
  shell.put("agents/main/sessions/s.jsonl", transcriptText([withId("a", user("The door code is 4711."))]));
  expect(await shell.json("search", "door", "code")).toMatchObject({
    hits: [{ key: KEY, entryId: "a", snippet: "The door code is 4711." }],
  });
  expect((await shell.run("export", "main", "--format", "md")).stdout).toContain("\n\nThe door code is 4711.\n");
  expect((await shell.run("export", "main", "-o", "out.html")).code).toBe(0);
  expect((await shell.run("export", "main", "-o", "out.html")).stderr).toContain("exists already");
  expect(readFileSync(join(shell.folder, "out.html"), "utf8")).toMatch(/^<!doctype html>.*4711.*<\/html>\n$/s);
  expect((await shell.run("export", "nobody", "-o", "none.md")).stderr).toContain("no session nobody");
  expect(existsSync(join(shell.folder, "none.md"))).toBe(false);
});

test("a reply with a tag in it is still Markdown, and its code is untouched", async () => {
  const home = new TestHome();
  home.addSession(KEY, [assistant("Use a **List<String>**, not `Set<T>`:\n\n```java\nList<String> a;\n```")]);
  const rendered = renderProse(await exported(await home.open(), { format: "md" }), true);
  expect(rendered).toMatch(
    /<strong>List&lt;String&gt;<\/strong>, not <code>Set&lt;T&gt;<\/code>.*java">List&lt;String/s,
  );
});

test("what a person typed is drawn as it was typed", () => {
  const parts = [..."*_`#>-+=|~[]()!\\:& \n\na", "1. ", "amp;", "<b>", "---", "a_b"];
  const squeeze = (text: string) => text.trim().replace(/\s*\n\s*/g, "\n");
  const signs = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
  for (const text of fc.sample(fc.string({ unit: fc.constantFrom(...parts) }), { seed: 1, numRuns: 500 })) {
    const section = markdown.section({ kind: "user", title: "User", pieces: [{ type: "prose", text }] });
    const drawn = (renderProse(section, true) ?? "")
      .replace(/<h2>User<\/h2>|<\/?p>|<pre><code>|<\/code><\/pre>|<br \/>/g, "")
      .replace(/&(?:lt|gt|amp);/g, (sign) => signs[sign as keyof typeof signs]);
    expect(squeeze(drawn)).toBe(squeeze(text));
  }
});

test("everyday secrets are counted first, and masked also where they are only repeated", async () => {
  const home = new TestHome();
  home.addSession(KEY, [
    user("Try 7f3a9c2e51 there."),
    user("The API key for the weather is 7f3a9c2e51.\nSHOP_KEY=abcdefgh"),
    toolCalls(["c", "login", { Passwort: "blaue Tür 9" }]),
  ]);
  const gateway = await home.open();
  for (const format of ["md", "html", "jsonl"] as const) {
    const started = await gateway.call("export.start", { key: KEY, format });
    expect(started).toMatchObject({ secretCount: 3 });
    expect(await exported(gateway, { format })).not.toMatch(/7f3a9c|abcdefgh|blaue|Tür/);
  }
});

test("what a rewind or an undo left behind is marked, and nothing else is", async () => {
  const home = new TestHome({ agents: { defaults: { compaction: { truncateAfterCompaction: true } } } });
  const turns = ["one", "two", "three"].map((word) => withId(word, user(word)));
  const before = transcriptText(turns, "before");
  home.write("agents/main/sessions/before.jsonl", before);
  const rewound = `${before.replace("before", "after")}${JSON.stringify({ type: "leaf", id: "move", parentId: "three", targetId: "one" })}\n`;
  const file = home.addSession(KEY, rewound, { sessionId: "after", usageFamilySessionIds: ["before", "after"] });
  appendTo(file, "one", user("instead"), assistant(filler(4000, 1)));
  const gateway = await home.open();
  const typed = async () =>
    Array.from(
      (await exported(gateway, { format: "md" })).matchAll(/^## User(.*)\n\n.*\n\n(\w+)/gm),
      ([, mark, word]) => `${word}${mark}`,
    );
  const afterRewind = ["one", "two (rolled back)", "three (rolled back)", "instead"];
  expect(await typed()).toEqual(afterRewind);
  await gateway.call("compaction.run", { key: KEY });
  await gateway.core.writer.append(KEY, [user("later")]);
  expect(await typed()).toEqual([...afterRewind, "later"]);
  await gateway.call("compaction.undo", { key: KEY });
  expect(await typed()).toEqual([...afterRewind, "later (rolled back)"]);
});
