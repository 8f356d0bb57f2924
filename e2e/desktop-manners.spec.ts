import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type App, expect, test } from "./support/app.ts";
import { callDesktop, desktopState } from "./support/desktop.ts";
import { MainWindow } from "./support/pages.ts";
import { copySample } from "./support/sample.ts";

async function sampleAt(path: string) {
  await copySample(path);
  return path;
}

const sessionList = (app: App) => new MainWindow(app.page).group("Pinned");

test("a first launch creates nothing; the sample opens on request and again next time @packaged", async ({ app }) => {
  await app.launch({ home: null });
  expect(await desktopState(app)).toMatchObject({ status: "no-home" });
  expect(existsSync(join(app.env.HOME!, ".tidemark"))).toBe(false);

  await app.chooseMenu("openSample");
  await expect(sessionList(app)).toBeVisible();
  const { generation: _, ...opened } = await desktopState(app);
  expect(opened.status).toBe("local");

  await app.restart();
  expect(await desktopState(app)).toMatchObject(opened);
  await expect(sessionList(app)).toBeVisible();
  await app.page.getByRole("button", { name: "Leave the sample" }).click();
  await expect(app.page.getByRole("heading", { name: "Welcome to Tidemark" })).toBeVisible();
});

test("a look at the sample does not take the place of the user's own sessions", async ({ app }) => {
  const own = await sampleAt(join(app.env.HOME!, ".openclaw"));
  await app.launch({ home: null });
  await app.chooseMenu("openSample");
  const leave = app.page.getByRole("button", { name: "Leave the sample" });
  await expect(leave).toBeVisible();
  expect(JSON.parse((await app.cli("status", "--json")).stdout).path).toBe(own);
  await leave.click();
  await expect.poll(() => desktopState(app)).toMatchObject({ home: own });
  await expect(leave).toBeHidden();
});

test("homes switch by menu or drop, and are listed as recent; a bad one leaves the open one alone", async ({ app }) => {
  await sampleAt(app.home);
  const other = await sampleAt(join(app.folder, "R&D ホーム"));
  await app.launch();
  const recentItems = () =>
    app.electron.evaluate(({ Menu }) =>
      Menu.getApplicationMenu()!
        .getMenuItemById("recentHomes")!
        .submenu!.items.map(({ label, checked }) => [label, checked]),
    );

  await app.answerFileDialogs(other);
  await app.chooseMenu("openHome");
  await expect.poll(recentItems).toEqual([
    [other.replace("&", "&&"), true],
    [app.home, false],
  ]);
  await expect(sessionList(app)).toBeVisible();

  const missing = join(app.folder, "missing");
  expect(await callDesktop(app, "openHome", { path: missing })).toMatchObject({
    error: { message: expect.stringContaining(missing) },
  });
  expect(await desktopState(app)).toMatchObject({ status: "local", home: other });
  expect(existsSync(missing)).toBe(false);

  await app.drop(app.home, "or a folder to open it");
  await expect.poll(() => desktopState(app)).toMatchObject({ home: app.home });
});

test("a home that cannot be opened at launch is named, and another can be opened", async ({ app }) => {
  const page = await app.launch();
  expect(await desktopState(app)).toMatchObject({ status: "failed", home: app.home });
  await expect(page.getByText(app.home).first()).toBeVisible();

  await app.chooseMenu("openOwnHome");
  await expect.poll(() => desktopState(app)).toMatchObject({ status: "local", home: join(app.env.HOME!, ".tidemark") });
});

test("a second launch hands its home or its transcript to the first, and ends", async ({ app }) => {
  await sampleAt(app.home);
  const page = await app.launch({ home: null });
  await desktopState(app);

  expect(await app.launchAgain("--home", app.home)).toMatchObject({ code: 0 });
  await expect.poll(() => desktopState(app)).toMatchObject({ status: "local", home: app.home });
  await expect(sessionList(app)).toBeVisible();

  const file = join(app.folder, "handed-over.jsonl");
  const timestamp = new Date().toISOString();
  const message = { role: "user", content: "A message from another launch", timestamp: Date.now() };
  const lines = [
    { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd: app.folder },
    { type: "message", id: "a1", parentId: null, timestamp, message },
  ];
  await writeFile(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  expect(await app.launchAgain(file)).toMatchObject({ code: 0 });
  await expect(page.getByText(message.content).first()).toBeVisible();
  expect(app.electron.windows()).toHaveLength(1);
});

test("the window's size is remembered, and a place on a display that is gone is not", async ({ app }) => {
  const bounds = () => app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.getBounds());
  await app.launch({ home: null });
  await app.resize(960, 600);
  const { width, height } = await bounds();
  await app.restart();
  expect(await bounds()).toMatchObject({ width, height });

  const memory = join(await app.electron.evaluate(({ app: running }) => running.getPath("userData")), "window.json");
  await app.quit();
  await writeFile(memory, JSON.stringify({ bounds: { x: 30_000, y: 30_000, width, height } }));
  await app.launch({ home: null });
  const area = await app.electron.evaluate(({ screen }) => screen.getPrimaryDisplay().workArea);
  expect((await bounds()).x + width).toBeLessThanOrEqual(area.x + area.width);

  await app.quit();
  await writeFile(memory, "{ torn");
  await app.launch({ home: null });
  expect((await bounds()).width).toBeGreaterThan(width);
});

test("text is saved where the user says, and an unfinished save leaves nothing", async ({ app }) => {
  const path = join(app.folder, "notes.md");
  await app.launch({ home: null });
  await app.answerFileDialogs(path);
  for (const [text, keep] of [
    ["潮 🌊", true],
    ["discarded", false],
  ]) {
    const { result } = (await callDesktop(app, "startSave", { fileName: "a:b.md" })) as { result: { saveId: string } };
    await callDesktop(app, "writeSave", { saveId: result.saveId, text });
    await callDesktop(app, "endSave", { saveId: result.saveId, keep });
  }
  expect(await readFile(path, "utf8")).toBe("潮 🌊");

  const unfinished = async () => (await readdir(app.folder)).filter((name) => name.endsWith(".part"));
  for (const leave of [() => app.page.reload(), () => app.quit()]) {
    await callDesktop(app, "startSave", { fileName: "notes.md" });
    expect(await unfinished()).toHaveLength(1);
    await leave();
    await expect.poll(unfinished).toEqual([]);
  }
});

test("the gateway comes back after its thread dies, and says so if it dies again", async ({ app }) => {
  await sampleAt(app.home);
  const page = await app.launch({ home: null });
  const threads = await app.electron.evaluateHandle(() => {
    const started: { terminate(): unknown }[] = [];
    process.on("worker", (worker) => started.push(worker));
    return started;
  });
  const endThread = () => threads.evaluate((started) => void started.at(-1)!.terminate());
  await callDesktop(app, "openHome", { path: app.home });
  const { generation } = await desktopState(app);
  const { sessions } = JSON.parse((await app.cli("sessions", "--json")).stdout);
  const { key } = sessions.find(({ pinned, archived }: any) => !pinned && !archived);
  // A write takes the home's lock, which the dead thread will not have released.
  expect(await app.cli("sessions", "pin", key)).toMatchObject({ code: 0 });

  await endThread();
  await expect
    .poll(() => desktopState(app))
    .toMatchObject({ status: "local", home: app.home, generation: generation + 1 });
  await expect(sessionList(app)).toBeVisible();
  expect(await app.cli("sessions", "unpin", key)).toMatchObject({ code: 0, stderr: "" });

  await endThread();
  await expect(page.getByText("Tidemark's background work stopped twice in a row")).toBeVisible();
});
