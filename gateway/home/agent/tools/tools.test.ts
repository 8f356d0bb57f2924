import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { extractSections } from "../turn/system-prompt.ts";
import { fileTools } from "./files.ts";
import { dailyMemory, memoryTools } from "./memory.ts";
import { Workspace } from "./workspace.ts";

function setUp({ writable = true } = {}) {
  const base = mkdtempSync(join(tmpdir(), "tools-"));
  onTestFinished(() => rmSync(base, { recursive: true }));
  const [root, outside] = ["workspace", "outside"].map((name) => join(base, name));
  for (const folder of [root, outside]) mkdirSync(folder);
  const workspace = new Workspace(root, { writable, offLimits: [join(root, "tidemark.json"), base] });
  const tools = [...fileTools(workspace), ...memoryTools(workspace, () => 0)];
  const run = (name, input, maxChars = 10_000) =>
    tools.find((tool) => tool.name === name).run(input, { signal: new AbortController().signal, maxChars });
  return { root, outside, tools, run };
}

test("writes, lists, searches, edits and reads", async () => {
  const { run } = setUp();
  await run("write", { path: "notes/plan.md", content: "Fly to Lisbon\nPay $5\n" });
  expect(await run("list", {})).toBe("notes/");
  expect(await run("search", { query: "lisbon FLY" })).toBe("notes/plan.md:1: Fly to Lisbon");
  await run("edit", { path: "notes/plan.md", oldText: "$5", newText: "$& more" });
  expect(await run("read", { path: "notes/plan.md" })).toBe("Fly to Lisbon\nPay $& more\n");
  await expect(run("edit", { path: "notes/plan.md", oldText: "o", newText: "" })).rejects.toThrow("occurs 3 times");
  await expect(run("read", { file: 1 })).rejects.toThrow("Wrong arguments");
});

test("a long file comes in pages", async () => {
  const { run } = setUp();
  await run("write", { path: "a", content: "one\ntwo\nthree\nfour" });
  expect(await run("read", { path: "a" }, 8)).toBe("one\ntwo\n[Lines 1-2 of 4. Go on with offset 3.]");
  expect(await run("read", { path: "a", offset: 3 })).toBe("three\nfour");
});

test("an edit keeps a file's BOM and line ends, and leaves other encodings alone", async () => {
  const { root, run } = setUp();
  writeFileSync(join(root, "a"), "\uFEFFone\r\ntwo\r\n");
  await run("edit", { path: "a", oldText: "one\ntwo", newText: "1\n2" });
  expect(readFileSync(join(root, "a"), "utf8")).toBe("\uFEFF1\r\n2\r\n");
  writeFileSync(join(root, "b"), Buffer.from("café", "latin1"));
  await expect(run("edit", { path: "b", oldText: "caf", newText: "th" })).rejects.toThrow("not UTF-8");
});

test.skipIf(process.platform === "win32")("a replaced file keeps its mode, and the link that leads to it", async () => {
  const { root, run } = setUp();
  const modeOf = (name) => statSync(join(root, name)).mode & 0o777;
  writeFileSync(join(root, "run.sh"), "echo one");
  await run("write", { path: "new", content: "x" });
  expect(modeOf("new")).toBe(modeOf("run.sh"));
  chmodSync(join(root, "run.sh"), 0o775);
  symlinkSync("run.sh", join(root, "link"));
  await run("edit", { path: "link", oldText: "one", newText: "two" });
  expect([readFileSync(join(root, "run.sh"), "utf8"), modeOf("run.sh")]).toEqual(["echo two", 0o775]);
  expect(readdirSync(root).sort()).toEqual(["link", "new", "run.sh"]);
});

test("a file may have the longest name, and a folder is not replaced", async () => {
  const { run } = setUp();
  const path = `notes/${"潮".repeat(85)}`;
  await run("write", { path, content: "x" });
  expect(await run("read", { path })).toBe("x");
  await expect(run("write", { path: "notes", content: "x" })).rejects.toThrow("notes is not a file");
});

test("no path or link leads out of the workspace", async () => {
  const { root, outside, run } = setUp();
  writeFileSync(join(outside, "private"), "hidden words");
  symlinkSync(outside, join(root, "folder"));
  symlinkSync(join(outside, "private"), join(root, "file"));
  symlinkSync(join(outside, "new"), join(root, "dangling"));
  for (const path of ["../outside/private", join(outside, "private"), "folder/private", "file"]) {
    await expect(run("read", { path })).rejects.toThrow("outside the workspace");
  }
  for (const path of ["../outside/new", "folder/new", "file", "dangling", "dangling/below", "tidemark.json"]) {
    await expect(run("write", { path, content: "x" })).rejects.toThrow();
  }
  await expect(run("list", { path: "folder" })).rejects.toThrow("outside the workspace");
  expect(await run("search", { query: "hidden" })).toBe("Nothing found.");
  expect(readdirSync(outside)).toEqual(["private"]);
  expect(readFileSync(join(outside, "private"), "utf8")).toBe("hidden words");
});

test("a read-only workspace offers nothing that writes", () => {
  expect(setUp({ writable: false }).tools.map(({ name }) => name)).toEqual(["read", "list", "search", "memory_search"]);
});

test.each(["B", "# Day\nA\nB", "# Day\r\nA\r\n\r\nB\r\n", "A\nB", "B\n# Day\nA"])(
  "memory holding A, given %j, ends with A once and then B",
  async (content) => {
    const { root, run } = setUp();
    await run("write", { path: dailyMemory(0), content: "# Day\nA" });
    await run("memory_append", { content });
    expect(readFileSync(join(root, dailyMemory(0)), "utf8")).toBe("# Day\nA\nB\n");
    expect(await run("memory_search", { query: "b" })).toBe(`${dailyMemory(0)}:3: B`);
  },
);

test("a named section comes with its subsections, and a comment in code is no heading", () => {
  const markdown =
    "# Agent\r\n## Red Lines\r\nNever delete.\r\n```\r\n# note\r\n```\r\n### More\r\nAsk.\r\n## Style\r\nBrief.";
  expect(extractSections(markdown, ["red lines"])).toBe(
    "## Red Lines\nNever delete.\n```\n# note\n```\n### More\nAsk.",
  );
});
