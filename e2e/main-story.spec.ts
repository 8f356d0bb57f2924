import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { copySample } from "./support/sample.ts";

test("pin, archive, compact and undo are all as they were left after a restart @packaged", async ({ app }) => {
  await copySample(app.home);
  let window = new MainWindow(await app.launch());
  const compact = () => window.page.getByRole("button", { name: "Compact", exact: true }).click();

  await window.choose(window.session("Community garden"), /^Pin/);
  await expect(window.session("Community garden", "pinned")).toBeVisible();
  await window.choose(window.session("Museum signs 案内表示"), /^Archive/);
  await expect(window.session("Museum signs 案内表示")).toBeHidden();

  await window.open("Checkout timeouts");
  const full = await window.tokens();
  await compact();
  await expect.poll(() => window.tokens()).toBeLessThan(full / 5);
  await expect(window.entries.and(window.page.locator("[data-state=summarised]")).first()).toBeAttached();
  // The context shrinks a moment before the compaction ends, and until then Undo is refused.
  await expect(window.notifications).toContainText("Compacted");
  await expect(window.page.getByRole("button", { name: "Compact", exact: true })).toBeEnabled();
  await app.chooseMenu("undoCompaction");
  await window.page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await expect.poll(() => window.tokens()).toBe(full);
  await expect(window.notifications).toContainText("Compaction undone");
  expect(await window.notifications.textContent()).not.toContain("Compacted");

  await window.open("Portugal by train");
  const before = await window.tokens();
  await compact();
  await expect.poll(() => window.tokens()).toBeLessThan(before);
  const compacted = await window.tokens();

  window = new MainWindow(await app.restart());
  await expect(window.title).toHaveText("Portugal by train");
  await expect.poll(() => window.tokens()).toBe(compacted);
  await expect(window.session("Community garden", "pinned")).toBeVisible();
  await window.group("Archived").click();
  await expect(window.session("Museum signs 案内表示", "archived")).toBeVisible();
  await window.open("Checkout timeouts");
  await expect.poll(() => window.tokens()).toBe(full);
});
