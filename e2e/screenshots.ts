import { join } from "node:path";
import { createSampleHome } from "../gateway/sample/sample-home.ts";
import { App, expect as expectSoon } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";

const expect = expectSoon.configure({ timeout: 30_000 });
const app = await App.create();

async function save(name: string, theme: "light" | "dark"): Promise<void> {
  await app.setTheme(theme);
  await app.page.mouse.move(0, 0);
  await expect(app.page.getByRole("progressbar")).toHaveCount(0);
  await expect(app.page.locator("body")).not.toContainText(app.folder);
  await app.page.evaluate(() => document.fonts.ready);
  await app.page.screenshot({ path: `docs/images/${name}.png`, animations: "disabled" });
}

try {
  const home = join(app.folder, "Sample");
  await createSampleHome(home, Date.now());
  const window = new MainWindow(await app.launch({ home }));
  await app.resize(1360, 860);

  await window.open("Checkout timeouts");
  await expect(window.chart).toBeVisible();
  await expect(window.inspector.getByText("Largest entries")).toBeVisible();
  await save("main", "light");

  await window.open("Portugal by train");
  await window.showTab("Tree");
  await window.inspector.getByRole("option", { name: /Compaction/ }).click();
  await expect(window.selectedEntry).toBeInViewport();
  await save("tree", "dark");
} finally {
  await app.dispose();
}
