// @module-tag slow
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ClaudeCodeLog } from "../../testing/agent-logs.ts";
import { createShell } from "../../testing/shell.ts";

test("usage prints totals and rows, keeps to its days, and refuses a date or a source that is none", async () => {
  const shell = createShell();
  shell.env.TIDEMARK_HOME = "";
  const log = new ClaudeCodeLog();
  log.user("Tidy the shop.");
  log.reply(["Done."], 1_000_010);
  const project = join(shell.env.HOME, ".claude", "projects", "-work");
  mkdirSync(project, { recursive: true });
  writeFileSync(join(project, `${log.sessionId}.jsonl`), log.text);

  const totals = { inputTokens: 10, outputTokens: 50, cacheReadTokens: 1_000_000, cacheWriteTokens: 0, cost: 0.30078 };
  expect(await shell.json("usage", "--by", "model")).toMatchObject({
    totals,
    rows: [{ id: "anthropic/claude-sonnet-4-6" }],
  });
  expect((await shell.run("usage", "--by", "session")).stdout).toMatch(/Tidy the shop\..*~\$0\.30 +claude-code:1111/);
  expect((await shell.json("usage", "--since", "2027-01-03")).rows).toEqual([]);
  expect((await shell.run("usage", "--since", "2027-02-30")).stderr).toContain("a date such as 2027-03-14");
  expect((await shell.run("usage", "--source", "other")).stderr).toContain("There is no source other");
});
