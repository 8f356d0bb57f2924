import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expectAccessible } from "./support/accessibility.ts";
import type { App } from "./support/app.ts";
import { startModelServer } from "./support/model-server.ts";
import { expect, openTrip, test } from "./support/model-story.ts";

async function saved(app: App) {
  return JSON.parse(await readFile(join(app.home, "tidemark.json"), "utf8"));
}

test("a new user adds a server with its key, tests it and chats; the key never comes back", async ({ app }) => {
  const apiKey = "key-of-the-office";
  const server = await startModelServer({ apiKey, routes: { "/v1/models": { data: [{ id: "llama3.1:8b" }] } } });
  try {
    const window = await openTrip(app);
    const { page } = app;
    await window.send("Anyone there?");
    await expect(window.composer.getByRole("alert")).toContainText("No model is chosen");
    await window.button("Add a model").click();
    await window.button("Add a server").click();
    await window.dialog.getByLabel("Kind").selectOption("Another OpenAI-compatible server");
    await window.dialog.getByLabel("Name").fill("OpenAI");
    await window.dialog.getByLabel("Address").fill(`${server.url}/wrong`);
    await window.dialog.getByLabel("API key").fill(apiKey);
    await window.button("Add", window.dialog).click();
    await expect(window.dialog).toContainText("Another provider has this name.");
    await window.dialog.getByLabel("Name").fill("office");
    await window.button("Add", window.dialog).click();
    await expect(window.dialog.getByRole("alert")).toContainText("No model server was found");
    expect(await saved(app)).toEqual({});
    await expectAccessible(app);

    await window.dialog.getByLabel("Address").fill(server.url.replace("http://", ""));
    await window.button("Add", window.dialog).click();
    await expect(page.getByRole("group", { name: "office" })).toContainText("Key stored");
    await expect(window.button("Model")).toHaveText("office/llama3.1:8b");
    await window.button("Test").click();
    await window.button("Allow").click();
    await expect(page.getByText(/It answered in/)).toBeVisible();
    await expectAccessible(app);
    expect(await page.content()).not.toContain(apiKey);
    for (const file of await readdir(app.home, { recursive: true, withFileTypes: true })) {
      if (file.isFile()) expect(await readFile(join(file.parentPath, file.name), "utf8")).not.toContain(apiKey);
    }

    await window.button("Back to the session").click();
    await expect(window.message).toHaveValue("Anyone there?");
    await expect(window.composer.getByText(/No model is chosen/)).toHaveCount(0);
    server.script("Hello from the office.");
    await window.send("Anyone there?");
    await expect(window.entry("Hello from the office.")).toBeVisible();
  } finally {
    await server.close();
  }
});

test("a value shows its file, moves the gauge, is refused beside its field, and can be reset", async ({ app }) => {
  const window = await openTrip(app);
  const { page } = app;
  const base =
    '{ agents: { defaults: { model: "anthropic/claude-x", compaction: { reserveTokens: 30000 } } } } // mine';
  await writeFile(join(app.home, "openclaw.json"), base);
  await window.chooseCompaction(/^Compaction settings/);
  const row = page.locator("[data-setting=Reserve]");
  const reserve = row.getByRole("textbox");
  const effect = page.getByRole("region", { name: "In effect" });
  await expect(row).toContainText("openclaw.json");
  await expect(effect).toContainText("Compacts above 170,000");

  await reserve.fill("plenty");
  await reserve.press("Enter");
  await expect(reserve).toHaveAccessibleDescription(/This should be a whole number/);
  await expectAccessible(app);
  await reserve.fill("50k");
  await reserve.press("Enter");
  await expect(effect).toContainText("Compacts above 150,000");
  await expect(row).toContainText("tidemark.json");
  await window.button("Reset: Reserve").click();
  await expect(reserve).toHaveValue("30000");
  await effect.getByLabel("Context window").selectOption("8192");
  await expect(effect).toContainText("so they are scaled down");

  await page.getByLabel("Prune old tool results", { exact: true }).selectOption("cache-ttl");
  await page.getByLabel("Cache lifetime", { exact: true }).fill("60 minutes");
  await page.getByLabel("Never prune these tools", { exact: true }).fill("read\n\nweb_*");
  await page.getByRole("switch", { name: "Announce compactions" }).click();
  await expect(page.getByLabel("Cache lifetime", { exact: true })).toHaveValue("1h");

  await window.button("Models").click();
  await expect(page.getByText("Anthropic needs a key.")).toBeVisible();
  await window.button("Fallbacks").click();
  await page.getByRole("combobox", { name: "Search models" }).fill("openai gpt-4o-mini");
  await expect(page.getByRole("option").first()).toBeVisible();
  await expectAccessible(app);
  await page
    .getByRole("option")
    .filter({ has: page.getByText("openai/gpt-4o-mini", { exact: true }) })
    .first()
    .click();
  await window.button("Add the key").click();
  await window.dialog.getByLabel("API key").fill("not-a-real-key");
  await window.button("Save").click();
  await expect(page.getByRole("group", { name: "Anthropic", exact: true })).toContainText("Key stored");

  await window.button("More for Anthropic").click();
  await page.getByRole("menuitem", { name: /^Add a named key/ }).click();
  await window.dialog.getByLabel("Name").fill("Work");
  await window.dialog.getByLabel("API key").fill("nor-is-this");
  await window.button("Save").click();
  await window.button("More for Anthropic").click();
  await page.getByRole("menuitem", { name: "Remove the key anthropic:work" }).click();
  await window.button("Remove").click();
  await expect(page.getByText("anthropic:work")).toHaveCount(0);
  await expect(page.getByRole("group", { name: "Anthropic", exact: true })).toContainText("Key stored");

  await window.button("Sessions", page.getByRole("navigation", { name: "Settings sections" })).click();
  await page.getByLabel("Direct messages", { exact: true }).selectOption("per-peer");
  await expect
    .poll(() => saved(app))
    .toEqual({
      agents: {
        defaults: {
          model: { primary: "anthropic/claude-x", fallbacks: ["openai/gpt-4o-mini"] },
          compaction: { notifyUser: true },
          contextPruning: { mode: "cache-ttl", ttl: "60 minutes", tools: { deny: ["read", "web_*"] } },
        },
      },
      session: { dmScope: "per-peer" },
    });
  expect(await readFile(join(app.home, "openclaw.json"), "utf8")).toBe(base);
  await expectAccessible(app);

  await window.button("Appearance").click();
  await page.getByLabel("Theme").selectOption("dark");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});
