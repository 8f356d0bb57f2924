import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createSampleHome } from "../gateway/sample/sample-home.ts";
import { App, expect as expectSoon } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";

const expect = expectSoon.configure({ timeout: 30_000 });
const SIZE = { width: 1360, height: 860 };
const app = await App.create();

async function save(name: string, theme: "light" | "dark"): Promise<void> {
  await app.page.emulateMedia({ colorScheme: theme, reducedMotion: "reduce" });
  await app.page.mouse.move(0, 0);
  await expect(app.page.getByRole("progressbar")).toHaveCount(0);
  await expect(app.page.locator("body")).not.toContainText(app.folder);
  await app.page.evaluate(() => document.fonts.ready);
  const devTools = await app.page.context().newCDPSession(app.page);
  const { data } = await devTools.send("Page.captureScreenshot", { clip: { x: 0, y: 0, ...SIZE, scale: 2 } });
  await writeFile(`docs/images/${name}.png`, data, "base64");
}

try {
  const home = join(app.folder, "Sample");
  await createSampleHome(home, Date.now());
  const window = new MainWindow(await app.launch({ home }));
  await app.resize(SIZE.width, SIZE.height);

  await window.open("Checkout timeouts");
  await expect(window.chart).toBeVisible();
  await window.showTab("Tree");
  await window.inspector.getByRole("option", { name: /Compaction/ }).click();
  await expect(window.selectedEntry).toBeInViewport();
  await window.transcript.press("Escape");
  await window.showTab("Context");
  await expect(window.inspector.getByText("Next reset")).toBeVisible();
  await save("main", "light");

  await window.open("Portugal by train");
  await window.showTab("Tree");
  await window.inspector.getByRole("option", { name: /Compaction/ }).click();
  await expect(window.selectedEntry).toBeInViewport();
  await save("tree", "dark");
} finally {
  await app.dispose();
}
