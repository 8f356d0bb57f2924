import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/app.ts";
import { ChatWindow, openTrip } from "./support/model-story.ts";
import { messageLine, writePlainHome } from "./support/plain-home.ts";

const RULE = "Never book the Sud Express.";

function compactionLine(id: string, parentId: string, firstKeptEntryId: string, tokensBefore: number) {
  const timestamp = new Date(Date.UTC(2026, 0, 5, 10, tokensBefore / 1000)).toISOString();
  const entry = { type: "compaction", id, parentId, timestamp, summary: "A trip.", firstKeptEntryId, tokensBefore };
  return `${JSON.stringify(entry)}\n`;
}

test("a forgotten rule is found, traced past the compaction that kept it, and put back", async ({ app }) => {
  const lines = [
    messageLine("a", null, "user", "Plan a trip."),
    messageLine("b", "a", "assistant", "Where to?"),
    messageLine("c", "b", "user", RULE),
    messageLine("d", "c", "assistant", "Understood: the express to the sud is out."),
    compactionLine("kept", "d", "c", 11_000),
    messageLine("e", "kept", "user", "And day two?"),
    messageLine("f", "e", "assistant", "Porto."),
    compactionLine("lost", "f", "e", 22_000),
    messageLine("g", "lost", "user", "And day three?"),
    messageLine("h", "g", "assistant", "Braga, by the Sud Express."),
    compactionLine("later", "h", "g", 33_000),
  ].join("");
  await writePlainHome(app.home, [{ label: "Trip", lines }]);
  const window = new ChatWindow(await app.launch());
  const { page } = app;
  await window.open("Trip");
  await expect(window.entry(/Compacted 33k → ~\d/)).toBeVisible();

  await app.chooseMenu("search");
  await window.dialog.getByRole("combobox").fill("sud express");
  await expect(window.dialog.getByRole("option")).toHaveText([/Never book/, /Braga/, /Understood/]);
  await page.keyboard.press("Enter");
  await expect(window.selectedEntry).toContainText(RULE);
  await expect
    .poll(() => page.evaluate(() => [...(CSS.highlights.get("found") ?? [])].map(String)))
    .toEqual(["Sud Express", "Sud Express"]);

  const note = page.getByRole("region", { name: "Summarised entry" });
  await window.button("See that compaction", note).click();
  await expect(window.history.getByRole("button", { expanded: true })).toContainText("Compacted 22k");
  await expect(window.button(RULE, window.inspector)).toHaveAttribute("aria-current", "true");
  await expectAccessible(app);

  await window.button("Put back", note).click();
  await expect(note).toContainText("the model has it word for word");
  await expect(window.inspector.getByText("Back", { exact: true })).toBeVisible();
  expect((await app.cli("context", "agent:main:s0", "--json")).stdout).toContain(RULE);
});

test("code is coloured, and stays text", async ({ app }) => {
  const code = 'const tag = "<img src=x>";';
  const fence = (language: string) => `\`\`\`${language}\n${code}\n\`\`\``;
  const window = await openTrip(app, { messages: ["Show me.", `${fence("TS")}\n${fence("constructor")}`] });
  const blocks = window.transcript.locator("pre");
  await expect(blocks.locator(".hljs-keyword")).toHaveText(["const"]);
  await expect(blocks).toHaveText([code, code]);
  await expect(window.transcript.locator("img")).toHaveCount(0);
  await expectAccessible(app);
});

test("a wide table scrolls, and breaks no word", async ({ app }) => {
  const row = (cell: string) => `|${`${cell}|`.repeat(12)}\n`;
  const window = await openTrip(app, { messages: ["Compare.", row("Town") + row("-") + row("Coimbra")] });
  const table = window.transcript.getByRole("figure", { name: "Table" });
  expect(await table.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBeGreaterThan(0);
  expect((await table.getByRole("cell").first().boundingBox())!.height).toBeLessThan(40);
  await expectAccessible(app);
});

test("an empty session offers no compaction", async ({ app }) => {
  const window = await openTrip(app, { messages: [] });
  await expect(window.button("Compact")).toBeDisabled();
});
