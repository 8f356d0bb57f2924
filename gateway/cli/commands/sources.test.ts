// @module-tag slow
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ClaudeCodeLog } from "../../testing/agent-logs.ts";
import { createShell } from "../../testing/shell.ts";

test("a home that is named stands alone, unless a source is asked for; otherwise every source is there", async () => {
  const shell = createShell();
  const log = new ClaudeCodeLog();
  log.user("Never push to main.");
  const project = join(shell.env.HOME, ".claude", "projects", "-work");
  for (const folder of [project, shell.home]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(project, `${log.sessionId}.jsonl`), log.text);
  const session = { key: `claude-code:${log.sessionId}`, source: "claude-code", title: "Never push to main." };

  expect((await shell.json("sessions", "--source", "all")).sessions).toEqual([]);
  expect((await shell.json("sessions", "--source", "claude-code")).sessions).toMatchObject([session]);
  expect((await shell.run("sessions")).stdout).not.toContain("--source all");
  shell.env.TIDEMARK_HOME = "";
  expect((await shell.run("sessions")).stdout).toContain("add --source all");
  expect((await shell.json("sessions", "--source", "all")).sessions).toMatchObject([session]);
  expect((await shell.json("sources", "off", "claude-code")).sources).toMatchObject([
    { id: "openclaw" },
    { id: "claude-code", found: true, enabled: false },
    { id: "codex", found: false },
    { id: "pi", found: false },
  ]);
  expect((await shell.run("sessions", "--source", "claude-code")).stderr).toContain("tidemark sources on claude-code");
});
