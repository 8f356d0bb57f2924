import { appendFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { chainLines, messageLine, sessionsFolder, writePlainHome } from "./support/plain-home.ts";
import { copySample } from "./support/sample.ts";

test("a new user tries the sample, and finds out why the agent forgot a rule", async ({ app }) => {
  const window = new MainWindow(await app.launch({ home: null }));
  await window.page.getByRole("button", { name: "Try a sample" }).click();
  await window.open("Portugal by train");
  await expect(window.entries.last()).toBeInViewport();
  const now = await window.tokens();

  await window.goToStart();
  const rule = window.entry("She can't manage stairs");
  await expect(rule).toHaveAttribute("data-state", "summarised");
  await rule.click();
  await expect(window.inspector.getByRole("region", { name: "At the selected entry" })).toBeVisible();
  await window.inspector.getByRole("button", { name: /^Read 1 message/ }).click();
  await expect(window.inspector.getByRole("listitem")).toHaveText([/Help me plan a week in Portugal/]);
  await window.inspector.getByRole("listitem").click();
  await expect(window.inspector.getByRole("figure", { name: "Text of the message" })).toContainText("manage stairs");
  await window.inspector.getByRole("button", { name: "Messages" }).click();
  await expect(window.inspector.getByRole("listitem").getByRole("button")).toBeFocused();
  expect(await window.tokens()).toBe(now);

  await window.showTab("Details");
  await expect(window.inspector.getByRole("figure", { name: "JSON" })).toContainText('"role": "user"');
  await window.choose(rule, "Keep message");
  await expect(rule.getByText("Kept", { exact: true })).toBeVisible();

  await window.showTab("Branches");
  await window.inspector.getByRole("option", { name: /Algarve/ }).click();
  await expect(window.selectedEntry).toContainText("What if we went south");
  await window.page.getByRole("button", { name: "Back to the active branch" }).click();
  await expect(window.entry("Around Aliados")).toBeInViewport();
});

test("tool calls, images, thinking and silent turns open on demand", async ({ app }) => {
  await copySample(app.home);
  const window = new MainWindow(await app.launch());

  await window.open("Portugal by train");
  await expect(window.transcript.getByRole("figure")).toHaveCount(0);
  await window.transcript.getByRole("button", { name: /web_search.*step-free/ }).click();
  await expect(window.transcript.getByRole("figure", { name: "Result" })).toContainText("a night");

  await window.open("Community garden");
  await expect(window.transcript.getByText("Silent turn").last()).toBeVisible();
  await expect(window.transcript).not.toContainText("NO_REPLY");

  await window.open("Main");
  await window.goToStart();
  await expect(window.transcript.locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  await window.transcript.getByRole("button", { name: /^Thinking/ }).click();
  await expect(window.transcript.getByRole("paragraph").filter({ hasText: "Twelve bars" })).toBeVisible();
});

test("sessions are filtered and renamed, and a refused action says why", async ({ app }) => {
  await copySample(app.home);
  const window = new MainWindow(await app.launch());

  await window.filter.fill("sourdough");
  await expect(window.sessions.getByRole("treeitem", { level: 2 })).toHaveText([/Dense sourdough/]);
  await window.filter.fill("no such thing");
  await expect(window.page.getByText("No session matches")).toBeVisible();
  await window.filter.press("Escape");

  await window.choose(window.session("Community garden"), "Rename");
  await expect(window.page.getByRole("textbox", { name: "Session name" })).toBeFocused();
  await window.page.keyboard.type("Allotment\n");
  await expect(window.session("Allotment")).toBeVisible();
  await expect.poll(async () => (await app.cli("sessions", "--json")).stdout).toContain("Allotment");

  await window.session("Main").click({ button: "right" });
  const archive = window.page.getByRole("menuitem", { name: /^Archive/ });
  await expect(archive).toBeDisabled();
  await expect(archive).toContainText("The main session cannot be archived");
});

test("outside edits appear, and appends are followed only while the reader is at the end", async ({ app }) => {
  await writePlainHome(app.home, [{ label: "Shared", lines: chainLines(40) }]);
  const window = new MainWindow(await app.launch());
  const [store, file] = ["sessions.json", "s0.jsonl"].map((name) => join(sessionsFolder(app.home), name)) as [
    string,
    string,
  ];
  await expect(window.entry("Message 39.")).toBeInViewport();

  await appendFile(file, messageLine("a", "m39", "user", "Written by another program"));
  await expect(window.entry("Written by another program")).toBeInViewport({ ratio: 1 });

  await window.goToStart();
  const before = await window.tokens();
  await appendFile(file, messageLine("b", "a", "assistant", "And one more"));
  await expect.poll(() => window.tokens()).toBeGreaterThan(before);
  await expect(window.entry("Message 0.")).toBeInViewport();
  await window.page.getByRole("button", { name: "Latest" }).click();
  await expect(window.entry("And one more")).toBeInViewport();

  await writeFile(store, (await readFile(store, "utf8")).replace("Shared", "Edited by hand"));
  await expect(window.title).toHaveText("Edited by hand");
});

test("a transcript is imported from the welcome screen, and another by a drop", async ({ app }) => {
  const source = join(app.folder, "source");
  await writePlainHome(source, [
    { label: "", lines: messageLine("a", null, "user", "Picked from a dialog") },
    { label: "", lines: messageLine("a", null, "user", "Dropped on the window") },
  ]);
  const window = new MainWindow(await app.launch({ home: null }));
  await app.answerFileDialogs(join(sessionsFolder(source), "s0.jsonl"));
  await window.page.getByRole("button", { name: "Import a transcript" }).click();
  await expect(window.entry("Picked from a dialog")).toBeVisible();

  await app.drop(join(sessionsFolder(source), "s1.jsonl"), "Drop a transcript to import it");
  await expect(window.entry("Dropped on the window")).toBeVisible();
});
