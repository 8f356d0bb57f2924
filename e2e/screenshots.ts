// Takes the manual's pictures, by following the steps of docs/getting-started.md as a new user would.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ClaudeCodeLog } from "../gateway/testing/agent-logs.ts";
import { App, expect as expectSoon } from "./support/app.ts";
import { ChatWindow } from "./support/model-story.ts";

const expect = expectSoon.configure({ timeout: 30_000 });
const SIZE = { width: 1240, height: 760 };

async function save({ page }: App, name: string, theme: "light" | "dark" = "light"): Promise<void> {
  await page.emulateMedia({ colorScheme: theme, reducedMotion: "reduce" });
  await page.mouse.move(0, 0);
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await expect(page.locator("body")).not.toContainText(/tidemark-\w{6}\b/);
  await page.evaluate(() => document.fonts.ready);
  const devTools = await page.context().newCDPSession(page);
  const { data } = await devTools.send("Page.captureScreenshot", { clip: { x: 0, y: 0, ...SIZE, scale: 1.5 } });
  await writeFile(`docs/images/${name}.png`, data, "base64");
}

async function launch(app: App): Promise<ChatWindow> {
  const window = new ChatWindow(await app.launch({ home: null }));
  await app.resize(SIZE.width, SIZE.height);
  return window;
}

async function withNoAgent(app: App): Promise<void> {
  await rm(app.attentionSettings);
  const window = await launch(app);
  const trySample = window.page.getByRole("button", { name: /^Try a sample/ });
  await expect(trySample).toBeVisible();
  await save(app, "welcome");

  await trySample.click();
  const lost = window.page.getByRole("listitem", { name: "Portugal by train" });
  await expect(lost).toContainText("stairs");
  await save(app, "attention");

  await window.button("Review", lost).click();
  await expect(window.inspector.getByText("Missing").first()).toBeVisible();
  await expect(window.chart).toBeVisible();
  await save(app, "rules");

  await window.showTab("Branches");
  await window.inspector.getByRole("option", { name: /Compaction/ }).click();
  await expect(window.selectedEntry).toBeInViewport();
  await save(app, "branches", "dark");

  await window.open("Checkout timeouts");
  await window.showTab("Context");
  await expect(window.chart).toBeVisible();
  await expect(window.transcript.locator(".hljs-keyword").first()).toBeVisible();
  await expect(window.inspector.getByText("Next reset")).toBeVisible();
  await save(app, "context");

  await window.chooseCompaction(/^Preview/);
  for (let step = 0; step < 3; step++) await window.preview.getByRole("slider", { name: "Cut" }).press("ArrowLeft");
  await window.button("Draft the summary").click();
  await window.preview.getByRole("tab", { name: /Word for word/ }).click();
  await save(app, "preview", "dark");
  await window.button("Close the preview").click();

  await window.goToStart();
  await window.entry("One rule: never query the primary").click();
  await window.button("See that compaction").click();
  await expect(window.inspector.getByRole("region", { name: "Loss report" })).toBeVisible();
  await save(app, "lost");
}

async function withClaudeCode(app: App): Promise<void> {
  const log = new ClaudeCodeLog(undefined, "/home/you/shop");
  log.user("Add a basket page. Never touch the vendor folder.");
  log.reply(["I'll add the page under src/pages."], 96_000);
  log.user("Now show the total.");
  log.compact("The basket page is built, and shows its total.", log.reply(["The total is there."], 168_000));
  log.user("The date picker is broken.");
  log.reply(["The bug is in vendor/picker.js, so I'll patch it there."], 21_000);
  const user = join(app.folder, "user");
  const project = join(user, ".claude/projects/-home-you-shop");
  await mkdir(project, { recursive: true });
  await writeFile(join(project, `${log.sessionId}.jsonl`), log.text);

  const window = await launch(app);
  await window.showTab("Rules");
  await window.button("Protect Claude Code…", window.inspector).click();
  await expect(window.dialog.getByRole("list", { name: "Changes" })).toBeVisible();
  await window.dialog.evaluate(showUsualPaths, user);
  await save(app, "protect");
}

/** Runs in the page. Puts the paths that a user would see in place of the scratch folder's. */
function showUsualPaths(element: Element, user: string): void {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    text.textContent = (text.textContent ?? "")
      .replaceAll(`${user}/tidemark/config`, "/home/you/.config/tidemark")
      .replaceAll(user, "/home/you");
  }
}

for (const walkthrough of [withNoAgent, withClaudeCode]) {
  const app = await App.create();
  try {
    await walkthrough(app);
  } finally {
    await app.dispose();
  }
}
