import { join } from "node:path";
import { expect, test } from "vitest";
import { ClaudeCodeLog } from "../../testing/agent-logs.ts";
import { assistant, filler, toolCalls, toolResult, usage, user, withId } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";
import { findSubject } from "./tool-subject.ts";

const KEY = "agent:main:main";
const lines = (count) => Array.from({ length: count }, (_, at) => filler(8, at)).join("\n");
const use = (id, name, args, output, fields) => [
  toolCalls([id, name, args]),
  withId(id, toolResult(id, output, fields)),
];

test("tool use is broken down by file, command and tool, and adds up to the gauge's figure", async () => {
  const home = new TestHome();
  home.addSession(KEY, [
    user("Look."),
    ...use("part", "read", { path: "/workspace/src/a.ts", offset: 10, limit: 20 }, lines(20)),
    ...use("beyond", "read", { path: "src/a.ts", offset: 90, limit: 30 }, lines(30)),
    ...use("first", "read", { path: "./src/a.ts" }, lines(100)),
    ...use("edit", "edit", { path: "src/a.ts" }, "Edited."),
    ...use("cut", "bash", { command: "cat src/a.ts" }, lines(100)),
    ...use("stub", "read", { path: "src/a.ts" }, "The file is unchanged."),
    ...use("failed", "read", { path: "src/a.ts" }, lines(200), { isError: true }),
    ...use("old", "read", { path: "b.md" }, lines(40)),
    ...use("written", "write", { path: "b.md", content: "New." }, "Written."),
    ...use("test", "bash", { command: "cd /workspace && npm run test -- a" }, lines(5)),
    ...use("retest", "bash", { command: "CI=1 npm run test" }, lines(5)),
    assistant("Done."),
  ]);
  const gateway = await home.open();

  const { subjects, tools } = await gateway.call("context.fill", { key: KEY });
  expect(subjects).toMatchObject([
    { kind: "file", name: "src/a.ts", count: 7, reads: { count: 6 }, superseded: { count: 2 } },
    { kind: "file", name: "b.md", count: 2, superseded: { count: 1 } },
    { kind: "command", name: "npm run test", count: 2 },
  ]);
  const superseded = subjects.flatMap(({ uses }) => uses.filter((one) => one.superseded).map(({ entryId }) => entryId));
  expect(superseded).toEqual(["part", "first", "old"]);
  expect(tools.slice(0, 2)).toMatchObject([
    { name: "read", count: 6 },
    { name: "bash", count: 3 },
  ]);
  const { categories } = await gateway.call("context.gauge", { key: KEY });
  for (const items of [subjects, tools])
    expect(Math.abs(items.reduce((sum, { tokens }) => sum + tokens, 0) - categories.tools)).toBeLessThan(3);
  const earlier = await gateway.call("context.fill", { key: KEY, at: "beyond" });
  expect(earlier.subjects).toMatchObject([{ count: 2, superseded: { count: 0 } }]);
});

test.each([
  ["Read", { file_path: "C:\\work\\a.ts" }, "read", "a.ts"],
  ["exec_command", { cmd: "sed -n '5,9p' a.ts", workdir: "C:/work/src" }, "read", "src/a.ts"],
  ["shell", { command: ["bash", "-lc", "git diff --stat"] }, "run", "git diff"],
  ["exec", { input: 'text(await tools.exec_command({"cmd":"cat \\"a b.js\\""}))' }, "read", "a b.js"],
  ["exec", { input: 'tools.apply_patch("*** Begin Patch\\n*** Update File: a.js\\n@@")' }, "edit", "a.js"],
  ["bash", { command: "cd src\n# Tidy up\nsed -i s/a/b/ *.ts" }, "run", "sed"],
  ["bash", { command: "cat a.ts | wc -l" }, "run", "cat"],
  ["web_fetch", { url: "https://example.com" }, "call", "web_fetch"],
])("%s %j is a %s of %s", (name, args, action, subject) => {
  expect(findSubject({ type: "toolCall", id: "c", name, arguments: args }, "C:\\work")).toMatchObject({
    action,
    name: subject,
  });
});

test("the system prompt is itemised as pi, Claude Code and OpenClaw record it", async () => {
  const home = new TestHome();
  const system = (fields) => ({ type: "message", message: { role: "system", content: "", ...fields } });
  const tool = (name, size) => ({ name, description: filler(size) });
  const pi = transcriptText([
    system({ sections: { rules: filler(400), cwd: "/work" }, toolsAdded: [tool("read", 200), tool("bash", 90)] }),
    user("Hello."),
    withId("early", assistant("Hello.", usage(3000))),
    system({ sections: { rules: filler(50), cwd: null }, toolsRemoved: [{ name: "bash" }] }),
    user("Again."),
    assistant("Hello.", usage(3020)),
  ]);
  const claude = new ClaudeCodeLog();
  claude.user("Hello.");
  const systemPrompt = [`# Tone\n${filler(300)}`, filler(30)];
  claude.add("attachment", { attachment: { type: "prompt_snapshot", systemPrompt, tools: [tool("Bash", 100)] } });
  claude.add("attachment", { attachment: { type: "skill_listing" }, rendered: [{ content: filler(70) }] });
  claude.reply(["Hello."], 3000);
  const systemPromptReport = {
    systemPrompt: { chars: 5000 },
    injectedWorkspaceFiles: [{ name: "SOUL.md", injectedChars: 3000 }],
    tools: { entries: [{ name: "read", summaryChars: 100, schemaChars: 300 }] },
  };
  home.addSession(KEY, [user("Hello."), assistant("Hello.", usage(3000))], { systemPromptReport });
  const gateway = await home.open();
  const names = ({ prompt }) => prompt.map(({ name }) => name);

  const file = home.write(join("--work--", "pi.jsonl"), pi);
  expect(names(await gateway.call("context.fillOfFile", { file }))).toEqual(["read", "rules"]);
  expect(names(await gateway.call("context.fillOfFile", { file, at: "early" }))).toEqual([
    "rules",
    "read",
    "bash",
    "cwd",
  ]);
  const ofClaude = await gateway.call("context.fillOfFile", { file: home.write("claude.jsonl", claude.text) });
  expect(names(ofClaude)).toEqual(["Tone", "Bash", "instructions"]);
  expect(ofClaude.notes).toMatchObject([{ name: "skill listing", count: 1 }]);
  const { prompt, promptRest } = await gateway.call("context.fill", { key: KEY });
  expect(prompt).toEqual([
    { kind: "file", name: "SOUL.md", tokens: 750 },
    { kind: "section", name: "instructions", tokens: 500 },
    { kind: "tool", name: "read", tokens: 100 },
  ]);
  expect(1350 + promptRest).toBe((await gateway.call("context.gauge", { key: KEY })).categories.system);
});
