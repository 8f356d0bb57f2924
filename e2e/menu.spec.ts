import { join } from "node:path";
import type { Locator } from "@playwright/test";
import manifest from "../package.json" with { type: "json" };
import { desktopState, recordShell } from "./support/desktop.ts";
import { expect, openTrip, test } from "./support/model-story.ts";
import { sessionsFolder } from "./support/plain-home.ts";

test("every item of the native menu does what it says", async ({ app }) => {
  const window = await openTrip(app, { messages: ["Plan a trip.", "By train, town by town. ".repeat(400)] });
  const { page } = app;
  const revealed = await recordShell(app);
  const transcript = join(sessionsFolder(app.home), "s0.jsonl");
  // Items with a role are Electron's own.
  const items = await app.electron.evaluateHandle(({ Menu }) => {
    const leavesOf = (menu?: Electron.Menu | null): Electron.MenuItem[] =>
      (menu?.items ?? []).flatMap((item) => (item.submenu ? leavesOf(item.submenu) : item));
    return () => leavesOf(Menu.getApplicationMenu()).filter(({ role, type }) => !role && type !== "separator");
  });
  const untried = new Set(await items.evaluate((list) => list().map(({ label }) => label)));

  async function choose(label: string) {
    const click = () =>
      items.evaluate((list, wanted) => {
        const item = list().find((each) => each.label === wanted && each.enabled);
        item?.click();
        return item !== undefined;
      }, label);
    await expect.poll(click, label).toBe(true);
    untried.delete(label);
  }
  const homeIs = (home: unknown) => expect.poll(() => desktopState(app)).toMatchObject({ home });

  const opened: Record<string, Locator> = {
    "Connect to a Server…": page.getByRole("dialog", { name: "Connect to a server" }),
    "Export Session…": page.getByRole("dialog", { name: "Export “Trip”" }),
    "Search Everything…": page.getByRole("dialog", { name: "Search" }),
    "Keyboard Shortcuts": page.getByRole("dialog", { name: "Keyboard shortcuts" }),
    "Find in Session…": page.getByRole("search"),
    "Rename…": page.locator("main header").filter({ has: page.getByLabel("Session name") }),
  };
  for (const [label, part] of Object.entries(opened)) {
    await choose(label);
    await expect(part.locator(":focus"), label).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(part, label).toBeHidden();
    // A dialog gives the focus back a task after it closes, and would take it from the next part.
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }

  await choose("Compact");
  await expect(window.notifications).toContainText("Compacted");
  await expect(window.button("Compact")).toBeEnabled();
  await choose("Undo Last Compaction");
  await window.button("Undo", window.dialog).click();
  await expect(window.notifications).toContainText("Compaction undone");

  const toggled: Record<string, Locator> = {
    "Toggle Session List": window.sessions,
    "Toggle Inspector": window.inspector,
    "Pin or Unpin": window.session("Trip", "recent"),
    "Archive or Unarchive": window.message,
  };
  for (const [label, part] of Object.entries(toggled)) {
    for (const visible of [false, true]) {
      await choose(label);
      await expect(part, label).toBeVisible({ visible });
    }
  }

  await choose("Reveal Transcript in Folder");
  await expect.poll(revealed).toEqual([transcript]);
  await choose("Reveal Data Folder");
  await expect.poll(revealed).toEqual([transcript, app.home]);

  await app.answerFileDialogs(transcript);
  await choose("Import Transcript…");
  await expect(window.notifications).toContainText("from s0.jsonl");
  for (const label of ["Automation", "Storage", "Settings…"]) {
    await choose(label);
    await expect(window.title).toHaveText(label.replace("…", ""));
  }
  await choose("Compact");
  await expect(window.notifications).toContainText("Open one first");
  await choose("New Session");
  await expect(window.transcript).toContainText("No messages yet");

  if (process.platform !== "darwin") {
    const said = await app.answerMessageBoxes("OK");
    await choose("About Tidemark");
    await expect.poll(said).toEqual([expect.stringContaining(`Tidemark ${manifest.version}\n`)]);
  }

  await choose("Try a Sample");
  await homeIs(expect.stringMatching(/Sample$/));
  await choose(app.home);
  await homeIs(app.home);
  await choose("Open Tidemark’s Data Folder");
  await homeIs(join(app.env.HOME!, ".tidemark"));
  await app.answerFileDialogs(app.home);
  await choose("Open Data Folder…");
  await homeIs(app.home);
  expect([...untried]).toEqual([]);
});
