import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expectAccessible } from "./support/accessibility.ts";
import type { App } from "./support/app.ts";
import { expect, FORMATS, openTrip, test } from "./support/model-story.ts";
import { sessionsFolder } from "./support/plain-home.ts";

const RULE = "Never book a night train.";
const SUMMARY = "## Goal\nPlan a trip through Portugal by train, one town at a time.";
const messages = Array.from({ length: 12 }, (_, day) => [
  day ? `What about day ${day}?` : RULE,
  `Day ${day}. ${"The line follows the river past vineyards and small stations. ".repeat(60)}`,
]).flat();

function transcriptText(app: App): Promise<string> {
  return readFile(join(sessionsFolder(app.home), "s0.jsonl"), "utf8");
}

async function compactions(app: App) {
  const lines = (await transcriptText(app)).trim().split("\n");
  return lines.map((line) => JSON.parse(line)).filter(({ type }) => type === "compaction");
}

for (const format of FORMATS) {
  test(`a preview is cut, drafted, edited and committed as shown (${format})`, async ({ app, server }) => {
    server.respond(SUMMARY);
    const window = await openTrip(app, { messages, configs: [server.config({ format })] });
    const { preview } = window;
    const untouched = await transcriptText(app);
    await expect(app.page.getByText("with model")).toBeVisible();
    await window.chooseCompaction(/^Preview/);
    await expect(window.transcript).toContainText("Everything above will be summarised");
    await preview.getByRole("slider", { name: "Cut" }).press("ArrowLeft");
    await preview.getByRole("slider", { name: "Cut" }).press("ArrowLeft");
    await expect(preview).toContainText("First kept: What about day 11?");
    await expect(window.transcript.getByText("Above will be summarised")).toBeInViewport();
    await preview.getByRole("textbox", { name: "Focus" }).fill("the vineyards");
    await expectAccessible(app);
    expect(server.requests).toEqual([]);

    await window.button("Draft the summary").click();
    const editor = preview.getByRole("textbox", { name: "Summary text" });
    await expect(editor).toHaveValue(/Never book a night train[\s\S]*one town at a time/);
    expect(server.requests[0]?.text).toContain("the vineyards");
    const calls = server.requests.length;
    await editor.fill((await editor.inputValue()).replace("one town at a time", "slowly"));
    await expectAccessible(app);

    await preview.getByRole("tab", { name: /Word for word/ }).click();
    const retired = preview.getByRole("listitem").filter({ hasText: "What about day 1?" });
    await window.button("Retire", retired).click();
    await expect(retired).toBeHidden();
    await expectAccessible(app);

    await window.open("Garden");
    await app.page.reload();
    await window.open("Trip");
    await window.chooseCompaction(/^Preview/);
    await expect(editor).toHaveValue(/by train, slowly/);
    const shown = await editor.inputValue();
    expect(shown).not.toContain("What about day 1?");
    expect(await transcriptText(app)).toBe(untouched);

    await window.button("Apply").click();
    await expect(window.notifications).toContainText("Compacted");
    await expect(preview).toBeHidden();
    expect(await compactions(app)).toMatchObject([{ summary: shown, firstKeptEntryId: "m22" }]);
    expect(server.requests).toHaveLength(calls);
  });

  test(`a compaction is cancelled, then fails, then is made locally (${format})`, async ({ app, server }) => {
    const window = await openTrip(app, { messages, configs: [server.config({ format })] });
    const full = await window.tokens();
    server.respond({ text: "The tri", hang: true });
    await window.button("Compact").click();
    const request = await server.waitForRequest(1);
    await expect(app.page.getByRole("progressbar", { name: "Compaction" })).toBeVisible();
    await expectAccessible(app);
    await window.button("Cancel").click();
    await expect.poll(() => request.aborted).toBe(true);

    server.respond({ error: { status: 400, message: "The tea is cold" } });
    await window.button("Compact").click();
    await expect(window.notifications.getByRole("alert")).toContainText("The tea is cold");
    expect(await compactions(app)).toEqual([]);
    await expectAccessible(app);
    const calls = server.requests.length;
    await window.button("Use an offline summary").click();
    await expect(window.notifications).toContainText("without a model");
    expect(server.requests).toHaveLength(calls);
    await expect.poll(() => window.tokens()).toBeLessThan(full);
    await window.button("Undo", window.notifications).click();
    await expect.poll(() => window.tokens()).toBe(full);

    await window.showTab("Compactions");
    await expect(window.history.first()).toContainText(/Undone.*offline summary/);
    await expect(window.history.nth(1)).toContainText(/Failed.*The tea is cold/);
    await expectAccessible(app);
  });
}

test("a lost rule is linked to its message and kept with a click, then corrected and kept everywhere", async ({
  app,
  server,
}) => {
  server.respond(`${SUMMARY}\nThe user said "always travel first class on every train".`);
  const window = await openTrip(app, { messages, configs: [server.config()] });
  await window.chooseCompaction(/^Preview/);
  await window.button("Draft the summary").click();
  const editor = window.preview.getByRole("textbox", { name: "Summary text" });
  await expect(window.preview.getByRole("note")).toContainText("always travel first class");
  await editor.fill((await editor.inputValue()).replace(RULE, ""));
  await window.preview.getByRole("tab", { name: "Lost (1)" }).click();
  const lost = app.page.getByRole("region", { name: "Loss report" }).getByRole("listitem").filter({ hasText: RULE });
  await window.button(RULE, lost).click();
  await expect(window.selectedEntry).toContainText(RULE);
  await expectAccessible(app);
  await window.button("Keep", lost).click();
  await expect(window.preview.getByRole("tab", { name: "Lost", exact: true })).toBeVisible();
  await window.button("Apply").click();

  await window.button("What was lost").click();
  await expect(window.history).toContainText("No rule is missing.");
  await window.history.getByRole("tab", { name: /Word for word/ }).click();
  await window.button("Retire").last().click();
  await window.button("Bring back").click();
  await expect(window.button("Bring back")).toBeHidden();

  await window.showTab("Rules");
  const rule = (text: string) => window.inspector.getByRole("listitem").filter({ hasText: text });
  await expect(rule(RULE)).toContainText(/The model has it.*Kept for this session/);
  await window.button("More for this rule", rule(RULE)).click();
  await app.page.getByRole("menuitem", { name: "Correct…" }).click();
  await window.dialog.getByRole("textbox").fill("Book a night train only with a cabin.");
  await window.dialog.getByRole("combobox").selectOption("everywhere");
  await expectAccessible(app);
  await window.button("Keep", window.dialog).click();
  await expect(rule("with a cabin")).toContainText(/The model has it.*Kept everywhere/);
  await expectAccessible(app);
  server.respond("Noted.");
  await window.send("Go on.");
  await expect(window.entry("Noted.")).toBeVisible();
  expect(server.requests.at(-1)?.text).toMatch(/no longer apply\.\n- Never book a night train[\s\S]*only with a cabin/);
  const { rules } = JSON.parse((await app.cli("rules", "agent:main:s1", "--json")).stdout);
  expect(rules).toContainEqual(
    expect.objectContaining({ text: "Book a night train only with a cabin.", scope: "everywhere" }),
  );
});

test("a history larger than the summariser's window shows its progress part by part", async ({ app, server }) => {
  const small = {
    models: { providers: { small: server.provider({ window: 4096 }) } },
    agents: { defaults: { compaction: { model: "small/model" } } },
  };
  const window = await openTrip(app, { messages, configs: [server.config(), small] });
  server.script(SUMMARY);
  server.respond({ hang: true });
  await window.button("Compact").press("Enter");
  await expect(app.page.getByRole("main").getByRole("status").filter({ hasText: "small/model" })).toContainText(
    /1 of \d+/,
  );
  await expect(window.button("Compact")).toBeFocused();
  await expectAccessible(app);
});

for (const truncateAfterCompaction of [false, true]) {
  test(`history restores, undoes and branches (new file: ${truncateAfterCompaction})`, async ({ app, server }) => {
    const rotation = { agents: { defaults: { compaction: { truncateAfterCompaction } } } };
    const window = await openTrip(app, { messages, configs: [server.config(), rotation] });
    const full = await window.tokens();
    server.script(SUMMARY, "Later work.");
    await window.chooseCompaction(/^Compact with a focus/);
    await window.dialog.getByRole("textbox").fill("the stations");
    await window.button("Compact", window.dialog).click();
    await window.button("Summary", window.transcript).click();
    await expect(window.transcript.getByText("one town at a time")).toBeInViewport({ ratio: 0.3 });
    await window.send("And then?");
    await expect(window.entry("Later work.")).toBeVisible();

    await window.showTab("Compactions");
    await window.button(/^Compacted/, window.history).click();
    await expect(window.history).toContainText(/Asked for.*mock\/model.*Took.*Cost\$0\.\d+.*the stations/);
    await expectAccessible(app);
    await window.button("Restore", window.history).click();
    await window.button("Restore", window.dialog).click();
    await expect(window.entry("Later work.")).toBeHidden();

    await window.button("Undo", window.history).click();
    await window.button("Undo", window.dialog).click();
    // The turn in between has told the gauge the size of the system prompt, which it now counts too.
    await expect.poll(() => window.tokens()).toBeGreaterThan(full);
    await expect(window.history).toContainText("Undone");

    await window.button("Fork", window.history).dblclick();
    await expect(window.title).not.toHaveText("Trip");
    await expect(window.entry("Compacted")).toBeVisible();
    await expect.poll(() => window.tokens()).toBeLessThan(full / 5);
    await expect(window.session("Trip (branch)")).toHaveCount(1);
  });
}
