import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { chainLines, writePlainHome } from "./support/plain-home.ts";

test("a deleted session comes back with Undo, and a previewed cleanup from the Trash", async ({ app }) => {
  const longAgo = { updatedAt: Date.now() - 45 * 86_400_000 };
  await writePlainHome(app.home, [
    { label: "Today's notes", lines: chainLines(40), row: { updatedAt: Date.now() } },
    { label: "Old and pinned", lines: chainLines(300), row: { ...longAgo, pinnedAt: 1 } },
    { label: "Old recipes", lines: chainLines(120), row: longAgo },
    { label: "Old errands", lines: chainLines(10), row: longAgo },
  ]);
  const window = new MainWindow(await app.launch());
  const { page } = window;
  const press = (name: string | RegExp) => page.getByRole("button", { name }).click();
  const rowsOf = (name: string) => page.getByRole("list", { name }).getByRole("listitem");

  await window.open("Today's notes");
  await window.choose(window.session("Today's notes"), "Delete");
  await expect(window.session("Today's notes")).toBeHidden();
  await window.notifications.getByRole("button", { name: "Undo" }).click();
  await expect(window.title).toHaveText("Today's notes");
  await expect(window.entry("Message 39.")).toBeVisible();

  await press("Storage");
  await expect(rowsOf("To be removed")).toHaveCount(2);
  await window.choose(window.session("Old errands"), "Pin");
  await expect(rowsOf("To be removed")).toHaveText([/Old recipes/]);
  await window.choose(window.session("Old errands"), "Unpin");
  await expect(rowsOf("Largest sessions").first()).toContainText("Old and pinned");
  await expect(rowsOf("To be removed")).toHaveText([/Old recipes.*Unused for 45 days/, /Old errands/]);
  await expect(page.getByRole("switch", { name: "Clean up automatically" })).not.toBeChecked();
  await expectAccessible(app);
  await press(/^Clean up 2 items/);
  await expect(rowsOf("In the Trash")).toHaveCount(2);
  await expect(window.session("Old recipes")).toBeHidden();

  await press("Restore Old recipes");
  await expect(window.session("Old recipes")).toBeVisible();
  await expect(page.getByText("Nothing to clean up.")).toBeVisible();
  await press("Empty the Trash");
  await page.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  await expect(page.getByText("The Trash is empty.")).toBeVisible();

  await page.getByRole("textbox", { name: "Most sessions for each agent" }).fill("1");
  await page.keyboard.press("Enter");
  await expect(rowsOf("To be removed")).toHaveText([/Over the limit of 1 session/]);

  const question = page.getByRole("dialog");
  const automatic = page.getByRole("switch", { name: "Clean up automatically" });
  await automatic.press("Space");
  await expect(question).toContainText("1 item");
  await page.keyboard.press("Enter");
  await expect(automatic).not.toBeChecked();
  await automatic.click();
  await question.getByRole("button", { name: "Change the setting" }).click();
  await expect(automatic).toBeChecked();

  const retention = page.getByRole("textbox", { name: /^Keep the Trash/ });
  await retention.fill("6m");
  await page.keyboard.press("Enter");
  await expect(question).toContainText("erased for good after 6 minutes");
  await question.getByRole("button", { name: "Cancel" }).click();
  await expect(question).toBeHidden();
  await expect(retention).toHaveValue("");
});
