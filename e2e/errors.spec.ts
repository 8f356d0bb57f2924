import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/app.ts";
import { startModelServer } from "./support/model-server.ts";
import { openTrip } from "./support/model-story.ts";

test("each failure is cured by its own button, in chat, in jobs and in Settings", async ({ app }) => {
  const server = await startModelServer({ apiKey: "the-right-key", respond: "Here I am." });
  const slow = createServer();
  await once(slow.listen(0, "127.0.0.1"), "listening");
  try {
    const window = await openTrip(app, {
      configs: [
        {
          models: { providers: { office: { baseUrl: `${server.url}/wrong` } } },
          agents: { defaults: { model: { primary: "office/big", fallbacks: [] } } },
        },
      ],
    });
    const { page } = app;
    const saved = async () => JSON.parse(await readFile(join(app.home, "tidemark.json"), "utf8"));
    async function enterKey(key) {
      await window.dialog.getByLabel("API key").fill(key);
      await window.button("Save").click();
      await expect(window.dialog).toBeHidden();
    }

    await window.send("Anyone there?");
    await expect(window.entry("No model server was found")).toBeVisible();
    await window.button("Edit the server", window.composer).click();
    await window.dialog.getByLabel("Address").fill(server.url);
    await window.dialog.getByLabel("Images").selectOption("Its models see images");
    await expectAccessible(app);
    await window.button("Save").click();
    await window.button("Try again").click();
    await expect(window.button("Enter a key", window.composer)).toBeVisible();
    await window.button("Enter a key", window.composer).click();
    await enterKey("the-right-key");
    await window.button("Try again").click();
    await window.button("Allow").click();
    await expect(window.entry("Here I am.")).toBeVisible();
    expect((await saved()).models.providers.office).toEqual({ baseUrl: `${server.url}/v1`, input: ["text", "image"] });

    await window.button("Settings").click();
    await window.button("Test").click();
    await expect(page.getByText(/It answered in/)).toBeVisible();
    await window.button("Replace the key").click();
    await enterKey("the-wrong-key");
    await expect(page.getByText(/It answered in/)).toBeHidden();
    await window.button("Test").click();
    await expect(page.getByRole("alert")).toContainText("office refused the key");

    await window.button("Automation").click();
    await window.button("New job").click();
    await window.dialog.getByLabel("Name").fill("Briefing");
    await window.dialog.getByLabel("Message to the agent").fill("Sum up.");
    await window.dialog.getByLabel("Zone").selectOption("Asia/Tokyo");
    await window.button("Add job").click();
    const job = page.getByRole("article", { name: "Briefing" });
    await expect(job).toContainText("Every day at 09:00 (Asia/Tokyo)");
    await page.getByRole("switch", { name: "Run jobs on their schedules" }).click();
    await expect(job.getByRole("switch")).not.toBeChecked();
    await window.button("Run now").click();
    await expect(window.button("Enter a key", job)).toBeVisible();
    await expectAccessible(app);
    await window.button("Turn them on").click();
    await expect(job.getByRole("switch")).toBeChecked();

    await window.button("Settings").click();
    await window.button("Add a server").click();
    await window.dialog.getByLabel("Kind").selectOption("Another OpenAI-compatible server");
    await window.dialog.getByLabel("Name").fill("slow");
    await window.dialog.getByLabel("Address").fill(`127.0.0.1:${slow.address().port}`);
    const asked = once(slow, "request");
    await window.button("Add", window.dialog).click();
    const [, response] = await asked;
    await window.button("Cancel").click();
    slow.on("request", (_, later) => later.writeHead(404).end());
    response.end(JSON.stringify({ data: [{ id: "late", max_model_len: 8192 }] }));

    await window.button("Fallbacks").click();
    await page.getByRole("combobox", { name: "Search models" }).fill("office/small");
    await page.getByRole("option", { name: /office\/small/ }).click();
    await expect(page.getByRole("list", { name: "Fallback models" })).toContainText("office/small");
    await window.button("More for office").click();
    await page.getByRole("menuitem", { name: "Remove the server" }).click();
    await window.button("Remove").click();
    await expect.poll(saved).toEqual({ agents: { defaults: { model: { fallbacks: [] } } }, cron: { enabled: true } });

    await window.button("Back to the session").click();
    await page.keyboard.press("F2");
    await page.keyboard.press("ControlOrMeta+A");
    await page.keyboard.type("Garden");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert").filter({ hasText: "already called" })).toContainText("Session “Garden”");
  } finally {
    slow.close().closeAllConnections();
    await server.close();
  }
});
