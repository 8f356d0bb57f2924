import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ClaudeCodeLog, CodexLog } from "../gateway/testing/agent-logs.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { type App, expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { writePlainHome } from "./support/plain-home.ts";

const RULE = "Never touch the vendor folder.";

async function write(app: App, name: string, text: string) {
  const path = join(app.folder, "user", name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
  return path;
}

/** A session that lost its rule to a compaction, and its sub-agent. */
async function writeClaudeCode(app: App) {
  const log = new ClaudeCodeLog();
  log.user(`${RULE}\n<system-reminder>The editor has lib.ts open.</system-reminder>`);
  log.compact("Work goes on.", log.reply(["Understood."]));
  log.user("Add the basket page.");
  log.add("hologram", { shape: "torus" });
  log.reply(["The basket is there."], 4000);
  const child = new ClaudeCodeLog();
  child.user("Count the zeppelins.", { isSidechain: true, agentId: "a1" });
  const stem = `.claude/projects/-work-shop/${log.sessionId}`;
  await write(app, `${stem}/subagents/agent-a1.jsonl`, child.text);
  await write(app, `${stem}/subagents/agent-a1.meta.json`, '{"description":"Count"}');
  return { log, path: await write(app, `${stem}.jsonl`, log.text) };
}

test("someone with only Claude Code sees its sessions at once, follows one, and continues a copy", async ({ app }) => {
  const { log, path } = await writeClaudeCode(app);
  const page = await app.launch({ home: null });
  const window = new MainWindow(page);
  await expect(window.session(RULE)).toContainText("Claude Code · shop");
  await expect(page.getByRole("region", { name: "Agents found" })).toContainText("Found Claude Code");
  await expect(page.getByText("Context window assumed")).toBeVisible();

  await expect(window.entry(RULE)).not.toContainText("lib.ts");
  await window
    .entry(RULE)
    .getByRole("button", { name: /^As sent/ })
    .click();
  await expect(window.entry(RULE)).toContainText("lib.ts");
  await window
    .entry("Unknown entry")
    .getByRole("button", { name: /^Unknown entry/ })
    .click();
  await expect(window.entry("Unknown entry")).toContainText("torus");
  await window.showTab("Rules");
  await expect(window.inspector).toContainText("The model lacks your rule.");

  const exported = join(app.folder, "export.md");
  await app.answerFileDialogs(exported);
  await window.choose(window.session(RULE), /^Export/);
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await expect(window.notifications).toContainText("Exported export.md.");
  expect(await readFile(exported, "utf8")).toMatch(/vendor folder\.\s+\W*As sent.*lib\.ts/s);

  const before = log.text;
  log.user("Now the checkout.");
  await appendFile(path, log.text.slice(before.length));
  await expect(window.entry("Now the checkout.")).toBeVisible();

  // A hit in a sub-agent unfolds its parent.
  const child = window.sessions.getByRole("treeitem", { name: "Count", level: 3 });
  await expect(child).toBeHidden();
  await page.getByRole("button", { name: /^Search/ }).click();
  await page.getByRole("combobox", { name: /^Search/ }).fill("zeppelins");
  await page.getByRole("option", { name: /zeppelins/ }).click();
  await expect(child).toHaveAttribute("aria-selected", "true");
  await expect(window.entry("Count the zeppelins.")).toContainText("Automated prompt");
  await expectAccessible(app);
  await window.choose(child, /^Archive/);
  await window.group("Archived").click();
  await expect(window.session("Count", "archived")).toBeVisible();
  await expect(child).toBeHidden();

  await window.open(RULE);
  await window.choose(window.session(RULE), /^Pin/);
  await expect(window.session(RULE, "pinned")).toBeVisible();
  const composer = page.getByRole("region", { name: "Composer" });
  await expect(composer).toContainText("Tidemark never writes its files.");
  await expect(page.getByRole("button", { name: "Compact", exact: true })).toBeDisabled();
  await composer.getByRole("button", { name: "Copy the resume command" }).click();
  await expect
    .poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText()))
    .toContain(`claude --resume ${log.sessionId}`);
  expect(existsSync(join(app.folder, "user/.tidemark"))).toBe(false);

  await composer.getByRole("button", { name: "Continue in Tidemark" }).click();
  await expect(composer.getByRole("textbox")).toBeVisible();
  await expect(window.entry("Now the checkout.")).toBeVisible();
  await expect(window.home).toHaveAccessibleName("Data folder: Tidemark. Data folder");
  expect(await readFile(path, "utf8")).toBe(log.text);
});

test("the list narrows by agent and project, an encrypted summary is said to be, and an agent can be switched off", async ({
  app,
}) => {
  await writeClaudeCode(app);
  const codex = new CodexLog(undefined, { cwd: "/work/api" });
  for (const text of ["Tidy the routes.", RULE]) {
    codex.user(text);
    codex.reply("Understood.");
  }
  codex.compact(undefined, ["Tidy the routes."]);
  await write(app, `.codex/sessions/2027/01/01/rollout-2027-01-01T09-00-00-${codex.id}.jsonl`, codex.text);
  await writePlainHome(app.home, [{ label: "Trip" }]);
  const page = await app.launch({ home: null });
  const window = new MainWindow(page);
  const rows = window.sessions.getByRole("treeitem", { level: 2 });
  await expect(rows).toHaveCount(2);
  await app.answerFileDialogs(app.home);
  await app.chooseMenu("openHome");
  await expect(rows).toHaveCount(3);

  await page.getByRole("combobox", { name: "Project" }).selectOption("/work/shop");
  await expect(rows).toHaveText([/^Never touch/]);
  await page.getByRole("group", { name: "Agents" }).getByRole("button", { name: "Codex" }).click();
  await expect(rows).toHaveText([/^Tidy the routes/]);
  await window.open("Tidy the routes.");
  await window.transcript.getByRole("button", { name: "What may be lost" }).click();
  const report = window.inspector.getByRole("region", { name: "Loss report" });
  await expect(report).toContainText("The summary is encrypted");
  await expect(report).toContainText("Not kept word for word: your rule.");
  await window.showTab("Rules");
  await expect(window.inspector).toContainText("The model may lack your rule.");

  await window.sessions.press("F2");
  await page.getByRole("textbox", { name: "Session name" }).fill("Routes");
  await page.keyboard.press("Enter");
  await expect(window.title).toHaveText("Routes");

  await page.getByRole("button", { name: "Choose agents" }).click();
  await page.getByRole("switch", { name: "Codex" }).click();
  await expect(window.session("Trip")).toBeVisible();
  await expect(window.session("Routes")).toBeHidden();
  await page.getByRole("button", { name: "Back to the session" }).click();
  await expect(window.title).toHaveText(/^(Trip|Never touch)/);

  const alone = new MainWindow(await app.restart({}));
  await expect(alone.sessions.getByRole("treeitem", { level: 2 })).toHaveText([/^Trip/]);
});
