import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, test } from "./support/app.ts";
import { MainWindow } from "./support/pages.ts";
import { chainLines, messageLine, sessionsFolder, writePlainHome } from "./support/plain-home.ts";

test("a damaged transcript opens as far as it can, and says what is wrong", async ({ app }) => {
  const good = chainLines(2);
  const next = (parentId: string, text = "The last word") => messageLine("z", parentId, "user", text);
  const outside = join(app.folder, "outside.jsonl");
  await writeFile(outside, messageLine("a", null, "user", "From outside the data folder"));
  await writePlainHome(app.home, [
    { label: "Torn", lines: good + next("m1").slice(0, 60) },
    { label: "Unparsable", lines: `${good}{not json\n${next("m1")}` },
    { label: "Orphan", lines: good + next("gone") },
    { label: "Cycle", lines: messageLine("a", "z", "user", "Round") + next("a") },
    { label: "Windows", lines: good + next("m1"), damage: (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}` },
    { label: "Missing" },
    { label: "Outside", row: { sessionFile: outside } },
    { label: "Huge", lines: good + next("m1", "word ".repeat(10_000_000)) },
    { label: "Unknown", lines: `${good}{"type":"hologram","id":"z","parentId":"m1","depth":7}\n` },
  ]);
  const window = new MainWindow(await app.launch());
  const main = window.page.getByRole("main");

  for (const [title, shown, problem] of [
    ["Torn", "Message 1.", /last line/i],
    ["Unparsable", "The last word", /line/i],
    ["Orphan", "The last word", /missing/i],
    ["Cycle", "The last word", /cycle|loop/i],
  ] as const) {
    await window.open(title);
    await expect(window.entry(shown)).toBeVisible();
    await expect(main.getByRole("status").filter({ hasText: problem })).toBeVisible();
  }

  await window.open("Windows");
  await expect(window.entries).toHaveCount(3);
  await expect(window.chart).toBeVisible();
  await expect(main.getByRole("status")).toHaveCount(0);

  for (const title of ["Missing", "Outside"]) {
    await window.open(title);
    await expect(main).toContainText("No messages could be read");
    await expect(main.getByRole("status")).toContainText(/missing|not a transcript of this data folder/);
    await expect(window.gauge).toHaveCount(0);
    await expect(window.entries).toHaveCount(0);
  }

  await window.open("Huge");
  await expect(window.entries.last()).toContainText("word word", { timeout: 80_000 });
  await window.open("Unknown");
  await window.transcript.getByRole("button", { name: /Unknown entry/ }).click();
  await expect(window.transcript.getByRole("figure")).toContainText(/"depth": ?7/);
});

test("a damaged store and a bad setting are named, and the store is left alone", async ({ app }) => {
  await writePlainHome(app.home, [{ label: "Lost row", lines: chainLines(2) }]);
  const store = join(sessionsFolder(app.home), "sessions.json");
  await writeFile(store, '{"agent:main:s0": {"sess');
  await writeFile(
    join(app.home, "openclaw.json"),
    "{ agents: { defaults: { compaction: { reserveTokens: 'lots' } } } }",
  );
  const window = new MainWindow(await app.launch());

  await expect(window.page.getByRole("status").filter({ hasText: "sessions.json" })).toBeVisible();
  await expect(window.page.getByRole("status").filter({ hasText: /openclaw\.json.*reserveTokens/ })).toBeVisible();
  await expect(window.entry("Message 1.")).toBeVisible();
  expect(await readFile(store, "utf8")).toBe('{"agent:main:s0": {"sess');
});

test("markup in a title or a message stays text, and nothing is fetched", async ({ app }) => {
  const requests: string[] = [];
  const server = createServer((request, response) => response.end(void requests.push(request.url!)));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/picture.png`;
  const html = `<img src="${url}"><b>bold</b>`;
  const reply = `${html}\n\n![A picture](${url}) [a script](javascript:void(0)) [a page](${url})`;
  await writePlainHome(app.home, [
    { label: html, lines: messageLine("a", null, "user", html) + messageLine("b", "a", "assistant", reply) },
  ]);
  try {
    const window = new MainWindow(await app.launch());
    await expect(window.title).toHaveText(html);
    await expect(window.entry(html)).toHaveCount(2);
    await expect(window.page.locator("main img, main b")).toHaveCount(0);
    await expect(window.transcript.getByRole("link")).toHaveText(["A picture", "a page"]);

    const opened = await app.electron.evaluateHandle(({ shell }) => {
      const urls: string[] = [];
      shell.openExternal = async (address) => void urls.push(address);
      return urls;
    });
    await window.transcript.getByRole("link", { name: "a page" }).click();
    await expect.poll(() => opened.jsonValue()).toEqual([url]);
    expect(requests).toEqual([]);
  } finally {
    server.close();
  }
});
