import { assistant, filler, toolCalls, toolResult, user, withId } from "../gateway/testing/entries.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { writePlainHome } from "./support/plain-home.ts";

const DAY = 86_400_000;

function reply(text, time, cacheRead, total) {
  const usage = { input: 0, output: 20, cacheRead, cacheWrite: 50_000 - cacheRead, cost: { total } };
  return withId(text, assistant(text, { provider: "anthropic", model: "claude-sonnet-4-6", timestamp: time, usage }));
}

function toLines(entries) {
  return entries.map((entry, at) => `${JSON.stringify({ id: `e${at}`, ...entry })}\n`).join("");
}

test("Usage leads from a day to the session and the turn, where the miss and the repeated read are shown", async ({
  app,
}) => {
  const now = Date.now();
  const read = (id) => [toolCalls([id, "read", { path: "src/cart.ts" }]), toolResult(id, filler(500))];
  const shop = [user("Look."), ...read("a"), ...read("b"), reply("Looked.", now - 3 * DAY, 0, 1)];
  await writePlainHome(app.home, [
    { label: "Errands", lines: toLines([user("Hello."), reply("Hello.", now - DAY, 0, 0.5)]) },
    { label: "Shop", lines: toLines([...shop, user("Go on."), reply("Back again.", now, 0, 2)]) },
  ]);
  const window = new MainWindow(await app.launch());
  const { page } = window;
  const totals = page.getByRole("region", { name: "Totals" });
  const sessions = page.getByRole("main").getByRole("region", { name: "Sessions" }).getByRole("listitem");

  await page.getByRole("button", { name: "Usage", exact: true }).click();
  await expect(totals).toContainText("$3.50");
  await expect(sessions).toHaveText([/Shop\$3\.00/, /Errands\$0\.50/]);
  await expectAccessible(app);
  await page
    .getByRole("toolbar", { name: "Days" })
    .getByRole("button", { name: /\$2\.00/ })
    .click();
  await expect(sessions).toHaveText([/Shop\$2\.00/]);
  await sessions.getByRole("button").click();

  await expect(window.selectedEntry).toContainText("Back again.");
  await expect(page.getByRole("button", { name: /^Cache miss: 50k tokens.*idle for 3 days/ })).toBeVisible();
  await page.getByRole("button", { name: /cart\.ts.*read 2 times.*1 read superseded/i }).click();
  await expect(page.getByRole("list", { name: "Entries of src/cart.ts" }).getByRole("listitem")).toHaveText([
    /Out of date/,
    /whole file~/,
  ]);
  await expectAccessible(app);
});
