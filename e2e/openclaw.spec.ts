import { assistant, user } from "../gateway/testing/entries.ts";
import { TestDatabase } from "../gateway/testing/openclaw-database.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";

test("browses OpenClaw's database as it changes, and continues a deleted session", async ({ app }) => {
  const database = new TestDatabase(app.home);
  database.addSession("agent:main:recipe", "gone", [user("How long do I bake it?"), assistant("Forty minutes.")]);
  database.delete("agent:main:recipe", "gone");
  database.addSession("agent:main:weekend", "live", [user("Before the reset."), { type: "reset" }, user("After it.")]);
  const page = await app.launch();
  const window = new MainWindow(page);

  await expect(window.entry("Before the reset.")).toBeVisible();
  await expect(window.home).toHaveAccessibleName(/Read-only/);
  await expect(page.getByRole("button", { name: "Compact", exact: true })).toBeDisabled();
  database.append("live", [assistant("Written by OpenClaw just now.")]);
  await expect(window.entry("Written by OpenClaw just now.")).toBeVisible();
  database.sql.close();
  await expectAccessible(app);

  await page.getByRole("button", { name: "Deleted sessions" }).click();
  await expectAccessible(app);
  await page.getByRole("button", { name: /Recipe/ }).click();
  await expect(window.entry("Forty minutes.")).toBeVisible();

  await page.getByRole("button", { name: "Continue in Tidemark" }).click();
  await expect(window.home).toHaveAccessibleName("Data folder: Tidemark. Data folder");
  await expect(window.title).toHaveText("Recipe");
  await expect(window.entry("Forty minutes.")).toBeVisible();
});

test("the command line reads the database on the machine's own Node, and says why it cannot write", async ({ app }) => {
  const database = new TestDatabase(app.home);
  database.addSession("agent:main:weekend", "live", [user("Any plans?")]);
  database.sql.close();
  expect((await app.cli("context", "weekend")).stdout).toContain("Any plans?");
  expect(await app.cli("sessions", "pin", "weekend")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Only OpenClaw writes its database"),
  });
});
