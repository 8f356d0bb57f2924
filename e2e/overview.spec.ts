import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chainEntries } from "../gateway/sources/session-format/stored-entry.ts";
import { assistant, user } from "../gateway/testing/entries.ts";
import { expect, test } from "./support/app.ts";
import { copySample } from "./support/sample.ts";

/** As another program would: a rule, and a compaction that drops it. */
function loseRuleInMain(home) {
  const store = join(home, "agents/main/sessions/sessions.json");
  const rows = JSON.parse(readFileSync(store, "utf8"));
  const file = join(store, "..", `${rows["agent:main:main"].sessionId}.jsonl`);
  const leaf = JSON.parse(readFileSync(file, "utf8").trim().split("\n").at(-1)!).id;
  const compaction = { type: "compaction", id: "c", summary: "Household matters.", firstKeptEntryId: "c" };
  const entries = chainEntries([user("Never send mail for me."), assistant("OK."), compaction], leaf, Date.now());
  appendFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  rows["agent:main:main"].updatedAt = Date.now();
  writeFileSync(store, JSON.stringify(rows));
}

test("the window opens on what needs attention, and a user puts rules back, dismisses, sorts and hands off", async ({
  app,
}) => {
  await copySample(app.home);
  rmSync(app.attentionSettings);
  const page = await app.launch();
  const row = (section, title) => page.getByRole("region", { name: section }).getByRole("listitem", { name: title });
  const listed = (title) => page.getByRole("treeitem", { name: title });

  await expect(row("Rules missing", "Portugal by train")).toContainText("Don't book anything until I confirm.");
  await expect(listed(/Portugal/).getByRole("img", { name: "Rules missing" })).toBeVisible();
  await row("Rules missing", "Portugal by train").getByRole("button", { name: "Put back" }).click();
  await expect(listed(/Portugal/).getByRole("img", { name: "Rules missing" })).toBeHidden({ timeout: 20_000 });
  expect((await app.cli("context", "agent:main:portugal", "--json")).stdout).toContain("Don't book anything");

  await row("Failed turns", "Search ranking").getByRole("button", { name: "Dismiss" }).click();
  await expect(page.getByRole("button", { name: "Show 1 dismissed item" })).toBeVisible();
  const { stdout } = await app.cli("attention");
  expect(stdout).toContain("tidemark compact agent:work:checkout-timeouts");
  expect(stdout).not.toContain("Search ranking");

  // Neither focus nor a notification service can be counted on where tests run.
  const notified = await app.electron.evaluateHandle(({ BrowserWindow, Notification }) => {
    const titles: string[] = [];
    BrowserWindow.getAllWindows()[0]!.isFocused = () => false;
    Notification.isSupported = () => true;
    Notification.prototype.show = function () {
      titles.push(this.title);
    };
    return titles;
  });
  loseRuleInMain(app.home);
  await expect(row("Rules missing", "Main")).toContainText("Never send mail for me.");
  await expect.poll(() => notified.jsonValue()).toEqual(["Main"]);

  await page.getByRole("button", { name: /^Sort/ }).click();
  await page.getByText("Costliest first").click();
  await expect(page.getByRole("treeitem", { level: 2 }).nth(2)).toContainText(/Search ranking.*\$/);

  await row("Nearly full", "Checkout timeouts").getByRole("button", { name: "Hand off…" }).click();
  const brief = page.getByRole("textbox", { name: "Brief" });
  await expect(brief).toHaveValue(/never query the primary database/);
  await brief.fill(`${await brief.inputValue()}The ticket is closed.`);
  const saved = join(app.folder, "brief.md");
  await app.answerFileDialogs(saved);
  await page.getByRole("button", { name: "Save…" }).click();
  await expect(page.getByText("Saved brief.md.")).toBeVisible();
  expect(readFileSync(saved, "utf8")).toBe(await brief.inputValue());
  await page.getByRole("button", { name: "Start in" }).click();
  await page.getByRole("menuitem", { name: "Claude Code" }).click();
  await expect(page.getByRole("region", { name: "Command" })).toContainText("claude 'The file @");
  await page.getByRole("button", { name: "Start in" }).click();
  await page.getByRole("menuitem", { name: "Tidemark" }).click();
  await expect(page.getByRole("heading", { name: "Handoff: Checkout timeouts", level: 1 }).first()).toBeVisible();
  expect((await app.cli("context", "Handoff-Checkout-timeouts", "--json")).stdout).toContain("The ticket is closed.");
});
