import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { _electron, type Page } from "@playwright/test";
import { ensureElectron } from "../gateway/runtime/electron-binary.ts";
import { test as base, ChatWindow, expect } from "./support/model-story.ts";
import { messageLine } from "./support/plain-home.ts";
import { copySample } from "./support/sample.ts";

interface Served {
  url: string;
  port: string;
  stop(): Promise<unknown>;
}

const test = base.extend<{ serve(...args: string[]): Promise<Served>; tab: Page }>({
  async serve({ app }, use) {
    await copySample(app.home);
    const stops: Served["stop"][] = [];
    await use(async (...args) => {
      const command = [join(import.meta.dirname, "../dist/node/tidemark.js"), "serve", "--home", app.home, ...args];
      const child = spawn("node", command, { env: app.env, stdio: ["ignore", "pipe", "inherit"] });
      const exited = once(child, "exit");
      const stop = () => {
        child.kill();
        return exited;
      };
      stops.push(stop);
      for await (const line of createInterface(child.stdout)) {
        const url = line.match(/http:\S+/)?.[0];
        if (url) return { url, port: new URL(url).port, stop };
      }
      throw new Error("serve ended without printing an address.");
    });
    await Promise.all(stops.map((stop) => stop()));
  },

  // A bare Chromium window, with none of the app's preload or protocol: no second browser has to be downloaded.
  async tab({ app }, use) {
    const main = join(app.folder, "browser.cjs");
    await writeFile(
      main,
      `const { app, BrowserWindow } = require("electron");
       app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 800 }).loadURL("about:blank"));`,
    );
    const browser = await _electron.launch({ executablePath: ensureElectron(), args: [main], env: app.env });
    const tab = await browser.firstWindow();
    tab.on("pageerror", (error) => app.pageErrors.push(error.message));
    tab.on(
      "console",
      (message) => /Content Security Policy/.test(message.text()) && app.pageErrors.push(message.text()),
    );
    await use(tab);
    await browser.close();
  },
});

const row = (page: Page, name: string) => page.getByRole("treeitem", { name });

test("a browser works in a served home, and catches up after a drop", async ({ app, serve, tab }) => {
  const first = await serve("--port", "0");
  await tab.goto(first.url);
  await row(tab, "Community garden").click();
  await expect(tab.getByText("Where have we got to?").first()).toBeVisible();
  expect(tab.url()).not.toContain("token");

  await tab.keyboard.press("ControlOrMeta+Shift+P");
  await expect.poll(async () => (await app.cli("sessions")).stdout).toMatch(/telegram:group.*pinned/);
  await app.cli("sessions", "rename", "agent:main:portugal", "Renamed while connected");
  await expect(row(tab, "Renamed while connected")).toBeVisible();

  await first.stop();
  await expect(tab.getByText(/reconnecting/i).first()).toBeVisible();
  await app.cli("sessions", "rename", "agent:main:portugal", "Renamed while away");
  await serve("--port", first.port, `--token=${first.url.split("#token=")[1]}`);
  await expect(row(tab, "Renamed while away")).toBeVisible();
  await expect(tab.getByText(/reconnecting/i)).toHaveCount(0);
});

test("the first message after a drop stays in its conversation, although a reset is due", async ({
  app,
  serve,
  server,
  tab,
}) => {
  const session = { reset: { mode: "idle", idleMinutes: 1 } };
  await writeFile(join(app.home, "tidemark.json"), JSON.stringify({ ...server.config(), session }));
  const first = await serve("--port", "0");
  await tab.goto(first.url);
  const window = new ChatWindow(tab);
  await window.open("Community garden");
  await window.message.fill("Typed before the drop.");
  await first.stop();
  await expect(tab.getByText(/reconnecting/i).first()).toBeVisible();
  await serve("--port", first.port, `--token=${first.url.split("#token=")[1]}`);
  await expect(tab.getByText(/reconnecting/i)).toHaveCount(0);
  await window.message.press("Enter");
  expect((await server.waitForRequest(1)).text).toContain("Where have we got to?");

  await window.open("Portugal by train");
  await window.send("An ordinary late message.");
  expect((await server.waitForRequest(2)).messages).toHaveLength(1);
});

/** A link to the server that the story can cut. */
async function relayTo(port: string) {
  const sockets = new Set();
  const relay = createServer((near) => {
    const far = connect(Number(port), "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).unref();
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const each = (act) => () => sockets.forEach(act);
  return {
    port: relay.address().port,
    stall: each((socket) => socket.unpipe()),
    cut: each((socket) => socket.destroy()),
  };
}

test("two tabs share their drafts, and a dropped link neither loses a message nor sends it twice", async ({
  app,
  serve,
  server,
  tab,
}) => {
  await writeFile(join(app.home, "tidemark.json"), JSON.stringify(server.config()));
  const served = await serve("--port", "0");
  const link = await relayTo(served.port);
  const url = served.url.replace(`:${served.port}`, `:${link.port}`);
  await tab.goto(url);
  const [otherTab] = await Promise.all([tab.context().waitForEvent("page"), tab.evaluate((at) => void open(at), url)]);
  const [first, second] = [new ChatWindow(tab), new ChatWindow(otherTab)];
  await first.open("Community garden");
  await second.open("Portugal by train");
  await first.message.fill("For the garden.");
  await second.message.fill("For the trip.");
  await tab.reload();
  await first.open("Community garden");
  await expect(first.message).toHaveValue("For the garden.");
  await second.open("Community garden");

  server.script({ text: "Half an ans", hang: true }, "Answered once.");
  await second.message.press("Enter");
  await expect(first.live).toContainText("Half an");
  await expect(first.message).toHaveValue("");
  await first.send("Arrived.");
  await expect(first.button("Take back")).toBeVisible();
  link.stall();
  await first.send("Never arrived.");
  await expect(first.composer.getByRole("listitem").last()).toHaveText(/Sending.*Never arrived/);
  link.cut();
  for (const window of [first, second]) await expect(window.message).toHaveValue("Never arrived.");
  await second.button("Stop").click();
  await expect(first.entry("Answered once.")).toBeVisible();
  await expect(first.message).toHaveValue("Never arrived.");
  expect(server.requests.map(({ last }) => last)).toEqual([expect.stringContaining("For the garden."), "Arrived."]);
});

test("a browser imports a transcript, and tries the sample in a home of its own", async ({ serve, tab }) => {
  await tab.goto((await serve("--port", "0")).url);
  const window = new ChatWindow(tab);
  const choose = async (name: RegExp) => {
    await window.home.click();
    await tab.getByRole("menuitem", { name }).click();
  };
  const importFile = async (name: string, text: string) => {
    const [chooser] = await Promise.all([tab.waitForEvent("filechooser"), choose(/^Import a transcript/)]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  };
  await importFile("list.txt", "Milk");
  await expect(window.notifications.getByRole("alert")).toHaveText(/^list\.txt is not a transcript/);
  const header = `${JSON.stringify({ type: "session", version: 3, id: "notes" })}\n`;
  await importFile("notes.jsonl", header + messageLine("a", null, "user", "From my laptop"));
  await expect(window.entry("From my laptop")).toBeVisible();

  await choose(/^Try a sample/);
  await expect(window.home).toContainText("Sample");
  await expect(row(tab, "Portugal by train")).toBeVisible();
  await expect(row(tab, "Notes")).toBeHidden();
  await choose(/^Leave the sample/);
  await expect(row(tab, "Notes")).toBeVisible();
});

test("without the token a browser sees nothing, and is asked for it", async ({ serve, tab }) => {
  const token = "the token that I chose";
  await tab.goto(`${(await serve("--port", "0", "--token", token)).url}#token=wrong`);
  await expect(tab.getByText("refused the token")).toBeVisible();
  await expect(tab.getByRole("treeitem")).toHaveCount(0);
  await tab.getByLabel("Token").fill(token);
  await tab.keyboard.press("Enter");
  await expect(row(tab, "Checkout timeouts")).toBeVisible();
});

test("the app on a served home goes through serve, and takes over when that stops", async ({ app, serve }) => {
  const owner = async () => JSON.parse((await app.cli("status", "--json")).stdout);
  const served = await serve("--port", "0");
  const { pid } = await owner();
  const page = await app.launch();
  await expect(row(page, "Portugal by train")).toBeVisible();
  expect(await owner()).toMatchObject({ pid });

  await served.stop();
  await expect.poll(owner).toMatchObject({ running: true, pid: app.electron.process().pid });
  await app.cli("sessions", "rename", "agent:main:portugal", "Through the app");
  await expect(row(page, "Through the app")).toBeVisible();
});

test("a browser downloads an export", async ({ serve, tab }) => {
  await tab.goto((await serve("--port", "0")).url);
  // The link is caught before it leads to the system's save dialog.
  const download = await tab.evaluateHandle(() => {
    const caught: { name?: string; blob?: Blob } = {};
    URL.createObjectURL = (blob) => String(Object.assign(caught, { blob }));
    HTMLAnchorElement.prototype.click = function () {
      caught.name = this.download;
    };
    return caught;
  });
  await row(tab, "Community garden").click({ button: "right" });
  await tab.getByRole("menuitem", { name: /^Export/ }).click();
  await tab.getByRole("button", { name: "Export", exact: true }).click();
  await expect(tab.getByText("Exported Community garden.md.")).toBeVisible();
  expect(await download.evaluate(async ({ name, blob }) => [name, await blob?.text()])).toEqual([
    "Community garden.md",
    expect.stringContaining("Where have we got to?"),
  ]);
});
