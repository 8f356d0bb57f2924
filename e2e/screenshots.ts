import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createSampleHome } from "../gateway/sample/sample-home.ts";
import { App, expect as expectSoon } from "./support/app.ts";
import { ChatWindow } from "./support/model-story.ts";

const expect = expectSoon.configure({ timeout: 30_000 });
const SIZE = { width: 1240, height: 760 };
const app = await App.create();

async function save(name: string, theme: "light" | "dark"): Promise<void> {
  await app.page.emulateMedia({ colorScheme: theme, reducedMotion: "reduce" });
  await app.page.mouse.move(0, 0);
  await expect(app.page.getByRole("progressbar")).toHaveCount(0);
  await expect(app.page.locator("body")).not.toContainText(app.folder);
  await app.page.evaluate(() => document.fonts.ready);
  const devTools = await app.page.context().newCDPSession(app.page);
  const { data } = await devTools.send("Page.captureScreenshot", { clip: { x: 0, y: 0, ...SIZE, scale: 1.5 } });
  await writeFile(`docs/images/${name}.png`, data, "base64");
}

try {
  const home = join(app.folder, "Sample");
  await createSampleHome(home, Date.now());
  const window = new ChatWindow(await app.launch({ home }));
  await app.resize(SIZE.width, SIZE.height);

  await window.open("Checkout timeouts");
  await expect(window.chart).toBeVisible();
  await expect(window.transcript.locator(".hljs-keyword").first()).toBeVisible();
  await expect(window.inspector.getByText("Next reset")).toBeVisible();
  await save("context", "light");

  await window.chooseCompaction(/^Preview/);
  for (let step = 0; step < 3; step++) await window.preview.getByRole("slider", { name: "Cut" }).press("ArrowLeft");
  await window.button("Draft the summary").click();
  await window.preview.getByRole("tab", { name: /Word for word/ }).click();
  await save("preview", "dark");
  await window.button("Close the preview").click();

  await window.goToStart();
  await window.entry("One rule: never query the primary").click();
  await window.button("See that compaction").click();
  await expect(window.inspector.getByRole("region", { name: "Loss report" })).toBeVisible();
  await save("main", "light");

  await window.open("Portugal by train");
  await window.showTab("Branches");
  await window.inspector.getByRole("option", { name: /Compaction/ }).click();
  await expect(window.selectedEntry).toBeInViewport();
  await save("tree", "dark");
} finally {
  await app.dispose();
}
