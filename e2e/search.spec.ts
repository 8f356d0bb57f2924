import { readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./support/accessibility.ts";
import { type App, expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { chainLines, messageLine, sessionsFolder, writePlainHome } from "./support/plain-home.ts";
import { shareLaunch } from "./support/shared-launch.ts";

const call = [{ type: "toolCall", id: "call", name: "read", arguments: { path: "build.log" } }];
const log = `${"compiling\n".repeat(3000)}error: the Zeppelin module is missing\n${"linking\n".repeat(100)}`;
const build = [
  messageLine("ask", null, "user", "Why does the build fail in the archive step?"),
  messageLine("call", "ask", "assistant", call),
  messageLine("log", "call", "toolResult", log).replace('"role"', '"toolCallId":"call","toolName":"read","role"'),
  chainLines(200).replace('"parentId":null', '"parentId":"log"'),
].join("");
const trip = [
  messageLine("a", null, "user", "Which café opens first? The wifi password is sunflower."),
  messageLine("left", "a", "assistant", "An answer that was abandoned."),
  messageLine("b", "a", "assistant", "The **Café Central**, at `seven`."),
].join("");

/** "Trip" was reset once: `s2` is its earlier transcript. */
async function writeHome(app: App) {
  await writePlainHome(app.home, [
    { label: "Trip", lines: trip, row: { totalTokens: 60, usageFamilySessionIds: ["s2", "s0"] } },
    { label: "Build", lines: build },
    { label: "", lines: messageLine("old", null, "user", "我们去北京的 café 吧") },
  ]);
  const store = join(sessionsFolder(app.home), "sessions.json");
  const { "agent:main:s2": _earlier, ...rows } = JSON.parse(await readFile(store, "utf8"));
  await writeFile(store, JSON.stringify(rows));
  const earlier = join(sessionsFolder(app.home), "s2.jsonl");
  await rename(earlier, `${earlier}.reset.2026-01-05T09-00-00.000Z`);
}

async function openTrip({ page }: App) {
  const window = new MainWindow(page);
  await window.open("Trip");
  await expect(window.entry("Which café")).toBeVisible();
  return window;
}

async function search(page: Page, text: string) {
  await page.getByRole("button", { name: /^Search/ }).click();
  await page.getByRole("combobox", { name: /^Search/ }).pressSequentially(text);
  return page.getByRole("dialog", { name: "Search" });
}

/** The highlighted text that is really in view. */
function highlighted(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    [...(CSS.highlights.get("found") ?? [])].flatMap((range) => {
      const { x, y, height } = (range as Range).getBoundingClientRect();
      return document.elementFromPoint(x + 1, y + height / 2)?.contains(range.startContainer) ? [String(range)] : [];
    }),
  );
}

test.describe("reading one home", () => {
  const shared = shareLaunch({}, writeHome);

  test("a hit opens at its words, deep inside a folded tool result of another session @packaged", async () => {
    const app = shared();
    const { page, title, transcript } = await openTrip(app);
    const palette = await search(page, "zeppel");
    await expect(palette.getByRole("option")).toHaveText([/Build.*Tool result · read.*Zeppelin module/]);
    await expect(palette.locator("mark")).toHaveText("Zeppel");
    await expectAccessible(app);
    await page.keyboard.press("Enter");
    await expect(title).toHaveText("Build");
    await expect.poll(() => highlighted(page)).toEqual(["Zeppel"]);
    await expect(transcript).toBeFocused();
  });

  test("two Chinese characters lead to a transcript from before a reset", async () => {
    const app = shared();
    const window = await openTrip(app);
    const palette = await search(window.page, "北京 cafe");
    await palette.getByRole("option", { name: /Earlier transcript/ }).click();
    await expect(window.selectedEntry).toContainText("我们去北京");
    await expect.poll(() => highlighted(window.page)).toEqual(["北京", "café"]);
  });

  test("the palette opens sessions, runs commands, shows more and says when nothing matches", async () => {
    const app = shared();
    const { page, title, inspector } = await openTrip(app);
    const palette = await search(page, "buil");
    await page.keyboard.press("Enter");
    await expect(title).toHaveText("Build");

    await page.keyboard.press("ControlOrMeta+K");
    await page.keyboard.type("uneven");
    await expect(palette.getByRole("option")).toHaveCount(31);
    await palette.getByRole("option", { name: "Show more" }).click();
    await expect(palette.getByRole("option")).toHaveCount(61);
    await expect(palette.getByRole("option").nth(30)).toBeInViewport();
    await palette.getByRole("combobox").fill("xylophone");
    await expect(palette).toContainText("Nothing matches “xylophone”.");
    await expectAccessible(app);
    await palette.getByRole("combobox").fill("archive");
    await expect(palette.getByRole("option")).toHaveText([/in the archive/, /Archive the session/]);
    await palette.getByRole("combobox").fill("archive the");
    await expect(palette.getByRole("option")).toHaveText([/Archive the session/, /in the archive/]);
    await palette.getByRole("combobox").fill("rchive");
    await expect(palette).toContainText("Nothing matches “rchive”.");
    await palette.getByRole("combobox").fill("inspector");
    await page.keyboard.press("Enter");
    await expect(palette).toBeHidden();
    await expect(inspector).toBeHidden();
  });

  test("find steps through the whole session, across a reset and round again", async () => {
    const app = shared();
    const window = await openTrip(app);
    const { page } = window;
    await page.keyboard.press("ControlOrMeta+F");
    const bar = page.getByRole("search").filter({ has: page.getByRole("textbox", { name: "Find in this session" }) });
    await bar.getByRole("textbox").fill("cafe");
    for (const [count, text] of [
      ["1 of 3", "Central"],
      ["2 of 3", "opens first"],
      ["3 of 3", "北京"],
      ["1 of 3", "Central"],
    ] as const) {
      await expect(bar.getByRole("status")).toHaveText(count);
      await expect(window.selectedEntry).toContainText(text);
      await page.keyboard.press("Enter");
    }
    await page.keyboard.press("Shift+Enter");
    await expect(bar.getByRole("status")).toHaveText("1 of 3");
    await expect.poll(() => highlighted(page)).toEqual(["café", "Café"]);
    await expectAccessible(app);
    await page.keyboard.press("Escape");
    await expect(bar).toBeHidden();
    await expect.poll(() => highlighted(page)).toEqual([]);

    await page.keyboard.press("ControlOrMeta+F");
    await bar.getByRole("textbox").fill("Central, at seven");
    await expect.poll(async () => (await highlighted(page)).join("")).toBe("Central, at seven");
  });

  test("a session, and a branch that it left, are exported where the user says", async () => {
    const app = shared();
    const window = await openTrip(app);
    const { page } = window;
    const [whole, branch] = [join(app.folder, "trip.html"), join(app.folder, "branch.md")];
    await app.answerFileDialogs(whole);
    await window.choose(window.session("Trip"), /^Export/);
    await page.getByRole("combobox", { name: "Format" }).selectOption("HTML");
    await expect(page.getByRole("dialog").getByRole("status")).toContainText("1 key or password will be masked.");
    await expectAccessible(app);
    await page.getByRole("button", { name: "Export", exact: true }).click();
    await expect(window.notifications).toContainText("Exported trip.html.");
    expect(await readFile(whole, "utf8")).toMatch(/北京.*was reset.*Café Central/s);

    await app.answerFileDialogs(branch);
    await (await search(page, "abandoned")).getByRole("option").filter({ hasText: "An answer" }).click();
    await window.choose(window.entry("abandoned"), "Export up to here…");
    await page.getByRole("button", { name: "Export", exact: true }).click();
    await expect(window.notifications).toContainText("Exported branch.md.");
    expect((await readFile(branch, "utf8")).match(/北京|opens first|abandoned|Central/g)).toEqual([
      "opens first",
      "abandoned",
    ]);
  });
});

test("typing stays in Find when a match is in an earlier transcript, and no stray letter writes", async ({ app }) => {
  await writeHome(app);
  await app.launch();
  const window = await openTrip(app);
  const { page } = window;
  const folder = sessionsFolder(app.home);
  const readFiles = async () =>
    Promise.all((await readdir(folder)).map(async (name) => [name, (await stat(join(folder, name))).mtimeMs]));
  const before = await readFiles();
  const field = page.getByRole("textbox", { name: "Find in this session" });
  await page.keyboard.press("ControlOrMeta+F");
  await field.pressSequentially("北京");
  await expect(window.selectedEntry).toContainText("北京");
  await page.keyboard.type("的 caf");
  await expect(field).toHaveValue("北京的 caf");

  for (const pane of [window.transcript, window.sessions]) await pane.pressSequentially("abcdefghijklmnopqrstuvwxyz");
  await app.quit();
  expect(await readFiles()).toEqual(before);
});
