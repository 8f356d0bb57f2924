import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expectAccessible } from "./support/accessibility.ts";
import { type App, expect, test } from "./support/app.ts";
import { type ModelServer, startModelServer } from "./support/model-server.ts";
import { MainWindow } from "./support/pages.ts";
import { messageLine, writePlainHome } from "./support/plain-home.ts";

const lines = [
  messageLine("a", null, "user", "The door code is 4711. Plan the trip."),
  messageLine("b", "a", "assistant", "By train or by air?"),
  messageLine("c", "b", "user", "By air, please."),
  messageLine("d", "c", "assistant", "There are three flights."),
].join("");

let server: ModelServer;
test.beforeEach(async () => {
  server = await startModelServer({ alternate: true });
});
test.afterEach(async () => {
  await server.close();
  expect(server.rejections()).toEqual([]);
});

/** The session was begun long ago, so its daily reset is due. */
async function openTrip(app: App) {
  await writePlainHome(app.home, [{ label: "Trip", lines }]);
  await writeFile(join(app.home, "tidemark.json"), JSON.stringify(server.config()));
  const window = new MainWindow(await app.launch());
  await window.open("Trip");
  async function say(text: string, reply: string) {
    server.script(reply);
    const box = window.page.getByRole("region", { name: "Composer" }).locator("textarea");
    await box.fill(text);
    await box.press("Enter");
    await expect(window.entry(reply)).toBeVisible();
    return server.requests.at(-1)?.text;
  }
  return { window, say, timeline: window.inspector.getByRole("region", { name: "Timeline" }) };
}

test("a daily reset is foretold and explained, and the earlier conversation continues in one click", async ({
  app,
}) => {
  const { window, say, timeline } = await openTrip(app);
  await expect(timeline).toContainText("With your next message");
  await expect(window.page.getByPlaceholder("A reset is due")).toBeVisible();
  expect(await say("Good morning.", "Morning to you.")).not.toMatch(/Plan the trip|three flights/);
  const divider = window.transcript.getByRole("note", { name: "Daily reset" });
  await expect(divider).toContainText("no longer sees");
  await expect(timeline).toContainText(/Next reset.*4:00/);
  await expectAccessible(app);

  await divider.getByRole("button", { name: "Open the earlier conversation" }).click();
  await expect(window.entry("three flights")).toBeVisible();
  await timeline.getByRole("button", { name: /Daily reset/ }).click();
  await divider.getByRole("button", { name: "Continue it" }).click();
  await expect(window.transcript.getByRole("note", { name: "Continued" })).toBeVisible();
  expect(await say("What was the code?", "Four seven one one.")).toMatch(/4711.*three flights/s);

  await timeline.getByRole("button", { name: /Daily reset/ }).click();
  await expect(window.entry("Morning to you.")).toBeVisible();
});

test("a conversation continues from an earlier entry, and forks to a session of its own", async ({ app }) => {
  const { window, say, timeline } = await openTrip(app);
  await window.choose(window.entry("By train or by air?"), /^Continue from here/);
  await expect(window.notifications).toContainText("kept in the Branches tab");
  expect(await say("By train.", "The night train it is.")).toMatch(/4711.*left a branch of 2 messages.*By train\./s);
  await window.showTab("Branches");
  await expect(window.inspector).toContainText("three flights");

  await window.showTab("Context");
  await window.choose(window.entry("By train or by air?"), /^Fork from here/);
  await expect(window.title).toHaveText("Fork of Trip");
  expect(await say("By boat.", "A ferry leaves daily.")).not.toContain("night train");
  await window.transcript.getByRole("note", { name: "Forked" }).getByRole("button", { name: "Open Trip" }).click();
  await expect(window.entry("night train")).toBeVisible();
  await expect(window.entry("ferry")).toBeHidden();
  await expect(timeline.getByRole("button", { name: /Fork of Trip/ })).toBeVisible();
});

test("a new session takes its title from its first message, and can be started afresh", async ({ app }) => {
  const { window, say } = await openTrip(app);
  await app.chooseMenu("newSession");
  await expect(window.transcript).toContainText("No messages yet");
  await say("Name a lighthouse.", "Fastnet.");
  await window.choose(window.session("Name a lighthouse."), /^Start afresh/);
  await expect(window.transcript.getByRole("note", { name: "Started afresh" })).toBeVisible();
  await expect(window.entries).toHaveCount(0);
  await expect(window.title).toHaveText("Name a lighthouse.");
});
