import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { copySample } from "./support/sample.ts";

test("the example plugin runs once allowed, and writes the narrative @packaged", async ({ app }) => {
  await copySample(app.home);
  await copyFile(join(import.meta.dirname, "../docs/examples/outline-plugin.js"), join(app.home, "outline.js"));
  const config = {
    plugins: { modules: ["outline.js"] },
    agents: { defaults: { compaction: { provider: "outline" } } },
  };
  await writeFile(join(app.home, "tidemark.json"), JSON.stringify(config));
  const window = new MainWindow(await app.launch());

  await window.open("Checkout timeouts");
  await window.page.getByRole("button", { name: "Compact", exact: true }).click();
  await window.page.getByRole("button", { name: "Allow" }).click();
  await expect(window.notifications).toContainText("Compacted");
  await window.page.getByRole("button", { name: "Summary", exact: true }).last().click();
  // By key: a click would come in the frame after a long scroll, while the new rows are still being measured.
  await window.transcript.getByRole("button", { name: /more characters$/ }).press("Space");
  await expect(window.transcript.getByText(/## Outline/)).toBeVisible();
});
