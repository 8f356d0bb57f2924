import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expectAccessible } from "./support/accessibility.ts";
import { type App, expect, test } from "./support/app.ts";
import { type ModelServer, startModelServer } from "./support/model-server.ts";
import { MainWindow } from "./support/pages.ts";

let server: ModelServer;
test.beforeEach(async () => {
  server = await startModelServer({ respond: "Two notes are new since yesterday." });
});
test.afterEach(() => server.close());

async function openAutomation(app: App, theirs: object = {}): Promise<MainWindow> {
  await mkdir(app.home);
  await writeFile(join(app.home, "tidemark.json"), JSON.stringify({ ...server.config(), hooks: { port: 0 } }));
  await writeFile(join(app.home, "openclaw.json"), JSON.stringify(theirs));
  const window = new MainWindow(await app.launch());
  await window.page.getByRole("button", { name: "Automation" }).click();
  return window;
}

test("a job is added, run, inspected and paused, and the command line agrees", async ({ app }) => {
  const window = await openAutomation(app);
  const { page } = window;
  await expect(page.getByText("No jobs yet")).toBeVisible();
  await page.getByRole("button", { name: "New job" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Briefing");
  await dialog.getByLabel("Message to the agent").fill("Sum up the notes.");
  await dialog.getByLabel("When").selectOption("cron");
  await dialog.getByLabel("Pattern", { exact: true }).fill("61 9 * * *");
  await expect(dialog).toContainText("not a cron pattern");
  await dialog.getByLabel("Pattern", { exact: true }).fill("30 9 1 1 *");
  await expect(dialog).toContainText("Next:");
  await expectAccessible(app);
  await dialog.getByRole("button", { name: "Add job" }).click();

  const job = page.getByRole("article", { name: "Briefing" });
  await job.getByRole("button", { name: "Run now" }).click();
  await expect(job.getByRole("list", { name: "Runs" })).toContainText("Two notes are new");
  await job.getByRole("switch").click();
  await expect(job).toContainText("paused");
  await expectAccessible(app);
  const { jobs } = JSON.parse((await app.cli("cron", "--json")).stdout);
  expect(jobs).toMatchObject([{ name: "Briefing", enabled: false, lastRun: { status: "ok" } }]);

  await job.getByRole("button", { name: "Open session" }).click();
  await expect(window.title).toHaveText("Briefing");
  await expect(window.entry("Two notes are new")).toBeVisible();
});

test("another program's heartbeat waits to be allowed; the webhook answers once it is turned on", async ({ app }) => {
  const { page } = await openAutomation(app, { agents: { defaults: { heartbeat: { every: "12h" } } } });
  const heartbeat = page.getByRole("article", { name: "Heartbeat of main" });
  await expect(heartbeat).toContainText("stays off until you allow it");

  await page.getByRole("switch", { name: "Accept requests" }).click();
  const token = await page.getByRole("dialog").getByRole("code").innerText();
  await page.getByRole("button", { name: "Done" }).click();
  const requests = page.getByRole("article", { name: "Requests" });
  await expect(requests).toContainText("Listening at");
  const [url] = /http:\/\/127\.0\.0\.1:\d+\/hooks/.exec(await requests.innerText()) ?? [];
  const body = JSON.stringify({ message: "The build failed", wait: true });
  const response = await fetch(`${url}/agent`, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
  expect(await response.json()).toMatchObject({ reply: "Two notes are new since yesterday." });
  await requests.getByRole("button", { name: /Requests/ }).click();
  await expect(requests.getByRole("list", { name: "Runs" })).toContainText("Replied");
  await expectAccessible(app);

  expect(server.requests).toHaveLength(1);
  await heartbeat.getByRole("button", { name: "Allow it" }).click();
  await expect(heartbeat).toContainText(/Every 12 hours · next/);
});
