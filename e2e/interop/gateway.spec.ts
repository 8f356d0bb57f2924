import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { userFolders } from "../../gateway/host/user-folders.ts";
import { loadDevice, rawPublicKey, signPayload } from "../../gateway/sources/openclaw/link/device.ts";
import type { Finished } from "../../gateway/testing/shell.ts";
import type { App } from "../support/app.ts";
import { MainWindow } from "../support/pages.ts";
import { INTEROP_VERSIONS } from "./install.ts";
import type { Peer } from "./peers.ts";
import { test as base, type CreatePeer, expect } from "./story.ts";

/** A real gateway takes long to start, and its first turn loads much of it. */
const SLOW = { timeout: 120_000 };
const BOOKING = "7f3c2a9e-5b1d-4e8a-9c6f-2d4b8a1e7c35";
const LOST_IDENTIFIER = /Identifiers\s*[1-9]/;
const PADDING = "We like quiet streets and long lunches. ".repeat(30);
const SUMMARY = "A trip to Lisbon is being planned.";

const test = base.extend<{ start: CreatePeer }>({
  async start({ model, createPeer }, use) {
    model.respond(({ tools }) => (tools.length > 0 ? "Noted." : SUMMARY));
    const agentDefaults = { compaction: { mode: "default", keepRecentTokens: 200 } };
    await use(async (options) => {
      const peer = await createPeer({ agentDefaults, ...options });
      await peer.start();
      return peer;
    });
  },
});

test.describe.configure({ timeout: 900_000 });

/** Names the home, since the window may be on a remote gateway and have none. */
function cli(app: App, ...args: string[]): Promise<Finished> {
  return app.cli("--home", app.home, ...args);
}

async function run(app: App, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await cli(app, ...args);
  expect(code, stderr).toBe(0);
  return stdout;
}

/** 2026.9.5 would name it after its first message. */
async function startChores(app: App): Promise<void> {
  await run(app, "send", "chores", "Water the plants.");
  await run(app, "sessions", "rename", "chores", "Chores");
}

async function send(page: Page, text: string): Promise<void> {
  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill(text);
  await box.press("Enter");
}

async function connectRemote(page: Page, url: string, token: string): Promise<void> {
  const dialog = page.getByRole("dialog", { name: "Connect to a server" });
  await dialog.getByLabel("Address").fill(url);
  await dialog.getByLabel("Token").fill(token);
  await dialog.getByRole("button", { name: "Connect" }).click();
}

function allText(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join("\n");
}

for (const version of INTEROP_VERSIONS) {
  test(`works through OpenClaw ${version} running on the open data folder`, async ({ app, model, start }) => {
    const peer = await start({ version });

    await test.step("the command line goes through the gateway with no app running", async () => {
      expect(await run(app, "send", "trip", `The booking is ${BOOKING}. Never book a hostel. ${PADDING}`)).toBe(
        "Noted.\n",
      );
      await startChores(app);
      await run(app, "sessions", "pin", "chores");
      await run(app, "sessions", "unpin", "chores");
    });

    const page = await app.launch();
    page.setDefaultTimeout(30_000);
    const window = new MainWindow(page);

    await test.step("it reads at once, and offers to connect", async () => {
      await window.open("Trip");
      await expect(window.entry(BOOKING)).toBeVisible();
      await expect(window.home).toHaveAccessibleName(/Read-only/);
      await expect(page.getByRole("button", { name: "Compact", exact: true })).toBeDisabled();
      await app.screenshots(test.info().outputPath("offer"));
      await page.getByRole("button", { name: "Connect", exact: true }).click();
      await expect(window.home).toHaveAccessibleName(/Connected$/);
    });

    await test.step("pin, archive and rename", async () => {
      await window.choose(window.session("Trip"), /^Pin/);
      await expect(window.session("Trip", "pinned")).toBeVisible();
      await window.choose(window.session("Chores"), /^Archive/);
      await expect(window.session("Chores")).toBeHidden();
      await window.choose(window.session("Trip"), /^Rename/);
      await page.keyboard.press("ControlOrMeta+A");
      await page.keyboard.type("Lisbon\n");
      await expect(window.title).toHaveText("Lisbon");
      await expect
        .poll(async () => JSON.parse(await run(app, "sessions", "--json")).sessions, SLOW)
        .toMatchObject([
          { key: "agent:main:trip", pinned: true, label: "Lisbon" },
          { key: "agent:main:chores", archived: true },
        ]);
    });

    await test.step("a reply streams, and can be stopped", async () => {
      let finish = (): void => {};
      const hold = new Promise<void>((resolve) => {
        finish = resolve;
      });
      model.script({ text: "Try Alfama for the first night.", pieceDelayMs: 200, hold });
      await send(page, `Where should we stay? ${PADDING}`);
      await expect(page.getByText(/^Try Alfama/)).toBeVisible(SLOW);
      await app.screenshots(test.info().outputPath("streaming"));
      finish();
      await expect(window.entry("Try Alfama for the first night.")).toBeVisible();

      model.script({ text: "This answer goes on and on", pieceDelayMs: 200, hang: true });
      await send(page, `Tell me everything. ${PADDING}`);
      await expect(page.getByText(/^This answer/)).toBeVisible(SLOW);
      const request = model.requests.at(-1);
      await page.getByRole("button", { name: "Stop" }).click();
      await expect.poll(() => request?.aborted, SLOW).toBe(true);
      expect(await run(app, "send", "trip", `And for dinner? ${PADDING}`)).toBe("Noted.\n");
      await expect(window.entry("And for dinner?")).toBeVisible();
    });

    await test.step("Compact shows OpenClaw's summary and our loss report, after asking", async () => {
      await page.getByRole("button", { name: "Compact", exact: true }).click();
      await page.getByRole("dialog").getByRole("button", { name: "Compact" }).click();
      await expect(window.inspector.getByRole("region", { name: "Loss report" })).toContainText(LOST_IDENTIFIER, SLOW);
      await app.screenshots(test.info().outputPath("loss"));
      await window.inspector.getByRole("tab", { name: /Summary/ }).click();
      await expect(window.inspector).toContainText(SUMMARY);
      await expect(page.getByText("left out 1 rule")).toBeVisible();
      await expect(page.getByRole("button", { name: "Send back" })).toBeHidden();
    });

    await test.step("it loses the gateway, and reconnects by itself", async () => {
      await peer.stop();
      await expect(window.home).not.toHaveAccessibleName(/Connected$/);
      await expect(window.title).toHaveText("Lisbon");
      await peer.start();
      await expect(window.home).toHaveAccessibleName(/Connected$/, SLOW);
      model.script("Still here.");
      await send(page, "Are you back?");
      await expect(window.entry("Still here.")).toBeVisible(SLOW);
    });

    await test.step("a focus and a reset go through it too", async () => {
      await run(app, "send", "trip", `One more thing. ${PADDING}`);
      expect(JSON.parse(await run(app, "compact", "trip", "--focus", "the tram routes", "--json")).summary).toContain(
        SUMMARY,
      );
      expect(model.requests.some(({ tools, text }) => tools.length === 0 && text.includes("the tram routes"))).toBe(
        true,
      );
      await run(app, "sessions", "reset", "trip");
      expect(JSON.parse(await run(app, "context", "trip", "--json")).messages).toEqual([]);
    });

    expect(readdirSync(app.home)).not.toContain("tidemark");
    expect(allText(app.env.TIDEMARK_USER_DIR as string)).not.toContain(peer.token);
    expect(await page.content()).not.toContain(peer.token);
  });

  test(`attaches to a remote OpenClaw ${version} by address and token`, async ({ app, model, start }) => {
    const peer = await start({ version });
    await run(app, "send", "trip", `The booking is ${BOOKING}. Never book a hostel. ${PADDING}`);
    const page = await app.launch({ home: null });
    page.setDefaultTimeout(30_000);
    const window = new MainWindow(page);
    await page.getByRole("button", { name: "Connect to a server" }).click();

    await test.step("a wrong token says where the right one is", async () => {
      await connectRemote(page, peer.url, "not-the-token");
      await expect(page.getByRole("alert")).toContainText(/refused the token.*gateway\.auth\.token/, SLOW);
      await connectRemote(page, peer.url, peer.token);
      await expect(window.home).toHaveAccessibleName(/Connected$/, SLOW);
    });

    await test.step("list, history, pin, send and compact need no disk", async () => {
      await window.open("Trip");
      await expect(window.entry(BOOKING)).toBeVisible();
      await window.choose(window.session("Trip"), /^Pin/);
      await expect(window.session("Trip", "pinned")).toBeVisible();
      model.script({ text: "Let me look.", tools: [{ name: "read", arguments: { path: "plans.md" } }] }, "Try Alfama.");
      await send(page, `Where should we stay? ${PADDING}`);
      await expect(window.entry("Try Alfama.")).toBeVisible(SLOW);
      await page.getByRole("button", { name: "Compact", exact: true }).click();
      await page.getByRole("dialog").getByRole("button", { name: "Compact" }).click();
      await expect(window.inspector.getByRole("region", { name: "Loss report" })).toContainText(LOST_IDENTIFIER, SLOW);
      await app.screenshots(test.info().outputPath("remote"));
      await page.getByRole("button", { name: "Send back" }).click();
      await expect(window.notifications).toContainText("back in the conversation", SLOW);
      expect(model.requests.at(-1)?.text).toContain("Never book a hostel.");
      expect(model.requests.at(-1)?.text).not.toContain(BOOKING);
    });

    await test.step("what others do arrives live", async () => {
      await startChores(app);
      await expect(window.session("Chores")).toBeVisible();
      await window.choose(window.session("Chores"), /^Archive/);
      await expect(window.session("Chores")).toBeHidden();
      model.script({ text: "Someone else asked this", pieceDelayMs: 200, hang: true });
      const elsewhere = cli(app, "send", "trip", "Asked from a terminal.");
      await expect(page.getByText(/^Someone else/)).toBeVisible(SLOW);
      await page.getByRole("button", { name: "Stop" }).click();
      expect((await elsewhere).stderr).toContain("Stopped");
    });

    await test.step("it says when the connection is lost, and finds it again", async () => {
      await peer.stop();
      await expect(page.getByText(/was lost\. Reconnecting/)).toBeVisible();
      await expect(window.session("Trip", "pinned")).toBeVisible();
      await peer.start();
      await expect(window.home).toHaveAccessibleName(/Connected$/, SLOW);
    });

    await test.step("a paired computer needs no token, and can continue a session here", async () => {
      await app.chooseMenu("connectRemote");
      await connectRemote(page, peer.url, "");
      await expect(page.getByRole("dialog")).toBeHidden(SLOW);
      await window.choose(window.session("Trip"), /^Continue in Tidemark/);
      await expect(window.home).toHaveAccessibleName("Data folder: Tidemark. Data folder");
      await expect(window.entry("Asked from a terminal.")).toBeVisible();
    });
  });

  test(`explains a pairing that OpenClaw ${version} has not approved yet`, async ({ app, start }) => {
    const peer = await start({ version, approvesLocal: false });
    const page = await app.launch({ home: null });
    page.setDefaultTimeout(30_000);
    await page.getByRole("button", { name: "Connect to a server" }).click();
    await pairToReadOnly(app, peer);
    await connectRemote(page, peer.url, peer.token);
    const command = page.getByRole("alert").getByText(/^openclaw devices approve /);
    await expect(command).toBeVisible(SLOW);
    await app.screenshots(test.info().outputPath("pairing"));

    const approval = await peer.cli(...(await command.innerText()).split(" ").slice(1));
    expect(approval.code, approval.stderr).toBe(0);
    await connectRemote(page, peer.url, peer.token);
    await expect(new MainWindow(page).home).toHaveAccessibleName(/Connected$/, SLOW);
  });
}

for (const version of INTEROP_VERSIONS) {
  test(`after OpenClaw ${version} compacts, the list agrees with the gauge and has no name of ours`, async ({
    start,
    openOurs,
  }) => {
    const peer = await start({ version });
    const { call } = await openOurs();
    const key = "agent:main:trip";
    for (const text of ["One.", "Two.", "Three."]) await call("chat.send", { key, text: text + PADDING, wait: true });
    await call("compaction.run", { key });
    const { tokens, tokensSource } = await call("context.gauge", { key });
    await expect.poll(() => call("sessions.get", { key })).toMatchObject({ tokens, tokensSource });
    const listed = await peer.cli("gateway", "call", "sessions.list", "--json");
    expect(listed.stdout, listed.stderr).toContain(key);
    expect(listed.stdout).not.toMatch(/"(?:displayName|label)": "(?:Tidemark|gateway-client)/);
  });
}

test("a session that 2026.9.6 reset means the same to 2026.7.1 once continued", async ({ app, model, start }) => {
  const newer = await start({ version: "2026.9.6" });
  await run(app, "send", "trip", "Said before the reset.");
  await run(app, "sessions", "reset", "trip");
  await run(app, "send", "trip", "Said after the reset.");
  await newer.stop();
  const copy = JSON.parse(await run(app, "openclaw", "continue", "trip", "--json"));

  await start({ version: "2026.7.1", home: copy.home });
  await run(app, "send", copy.key, "Said to the copy.", "--home", copy.home);
  const sent = model.requests.at(-1)?.text;
  expect(sent).toMatch(/Said after the reset[\s\S]*Said to the copy/);
  expect(sent).not.toContain("Said before the reset");
});

test("connects to a gateway that takes a password and signs its own certificate", async ({ app, start }) => {
  await start({
    version: "2026.7.1",
    gateway: { auth: { mode: "password", password: "open sesame" }, tls: { enabled: true } },
  });
  expect(await run(app, "openclaw", "connect")).toContain("OpenClaw 2026.7.1, connected");
});

/** 2026.7 approves every new local device at once, but not a known one that asks for more than it had. */
async function pairToReadOnly(app: App, peer: Peer): Promise<void> {
  if (peer.version !== "2026.7.1") return;
  const { GatewayClient } = await import("@openclaw/gateway-client");
  const deviceIdentity = await loadDevice(userFolders(app.env));
  await new Promise((resolve, reject) => {
    const client = new GatewayClient({
      url: peer.url,
      token: peer.token,
      mode: "ui",
      scopes: ["operator.read"],
      deviceIdentity,
      hostDeps: { signDevicePayload: signPayload, publicKeyRawBase64UrlFromPem: rawPublicKey },
      onHelloOk: () => resolve(client.stopAndWait()),
      onConnectError: reject,
    });
    client.start();
  });
}
