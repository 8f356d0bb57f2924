import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { copySample } from "./support/sample.ts";

test("the keyboard alone finds, pins, renames, reads and archives a session", async ({ app }) => {
  await copySample(app.home);
  const window = new MainWindow(await app.launch());
  const { keyboard } = window.page;
  await expect(window.entries.last()).toBeVisible();

  await keyboard.press("F6");
  await expect(window.sessions).toBeFocused();
  await keyboard.press("ArrowDown");
  await expect(window.title).toHaveText("Portugal by train");

  await keyboard.press("ControlOrMeta+Shift+F");
  await keyboard.type("garden");
  await expect(window.sessions.getByRole("treeitem", { level: 2 })).toHaveCount(1);
  await keyboard.press("Enter");
  await expect(window.title).toHaveText("Community garden");
  await keyboard.press("ControlOrMeta+Shift+P");
  await expect(window.session("Community garden", "pinned")).toBeVisible();
  await keyboard.press("F2");
  await keyboard.type("Our garden\n");
  await expect(window.title).toHaveText("Our garden");
  await expect(window.sessions).toBeFocused();

  await expect(window.entry("Saturday the 17th")).toBeVisible();
  await keyboard.press("F6");
  await expect(window.transcript).toBeFocused();
  await keyboard.press("ArrowUp");
  await keyboard.press("ArrowUp");
  await expect(window.selectedEntry).toContainText("Where have we got to?");
  await keyboard.press("ControlOrMeta+Shift+K");
  await expect(window.selectedEntry).toContainText("Kept");
  await keyboard.press("ArrowUp");
  await keyboard.press("Enter");
  await expect(window.selectedEntry).toContainText("NO_REPLY");
  await keyboard.press("ControlOrMeta+5");
  await expect(window.inspector.getByRole("region", { name: "Agent message" })).toBeVisible();

  await keyboard.press("ControlOrMeta+Shift+A");
  await expect(window.session("Our garden", "archived")).toBeVisible();
  await window.notifications.getByRole("button", { name: "Undo" }).press("Enter");
  await expect(window.session("Our garden", "pinned")).toBeVisible();

  await window.sessions.focus();
  await keyboard.press("ControlOrMeta+/");
  await expect(window.page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Rename the session");
  await keyboard.press("Escape");
  await expect(window.sessions).toBeFocused();
});

test("pane sizes and hidden panes are remembered", async ({ app }) => {
  await copySample(app.home);
  let window = new MainWindow(await app.launch());
  const width = async () => (await window.page.getByRole("navigation").boundingBox())!.width;

  await window.page.getByRole("separator", { name: "Resize the session list" }).hover();
  await window.page.mouse.down();
  await window.page.mouse.move(330, 300);
  await window.page.mouse.up();
  await expect.poll(width).toBe(330);
  await expect(window.inspector).toBeVisible();
  await window.page.keyboard.press("ControlOrMeta+J");
  await expect(window.inspector).toBeHidden();

  window = new MainWindow(await app.restart());
  await expect(window.entries.last()).toBeVisible();
  expect(await width()).toBe(330);
  await expect(window.inspector).toBeHidden();
});
