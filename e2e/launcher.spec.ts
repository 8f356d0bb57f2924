import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect, test } from "./support/app.ts";
import { desktopState } from "./support/desktop.ts";
import { copySample } from "./support/sample.ts";

test("`tidemark --home DIR` reaches the window", async ({ app }) => {
  await copySample(app.home);
  await app.launch({ home: null });
  const { code, stderr } = await app.cli("--home", app.home);
  test.skip(stderr.includes("chmod 4755"), "Chromium's sandbox is not set up on this system.");
  expect(code).toBe(0);
  await expect.poll(() => desktopState(app)).toMatchObject({ status: "local", home: app.home });
});

test("a wrong ELECTRON_OVERRIDE_DIST_PATH is named, and stops only what needs Electron", async ({ app }) => {
  await copySample(app.home);
  app.env.ELECTRON_OVERRIDE_DIST_PATH = join(app.folder, "nowhere");
  expect(await app.cli()).toMatchObject({ code: 1, stderr: expect.stringContaining(join(app.folder, "nowhere")) });
  expect(await app.cli("sessions", "--json")).toMatchObject({ code: 0, stderr: "" });
});

test("with no display, `tidemark` serves the window to a browser, at the same address each time", async ({ app }) => {
  test.skip(process.platform !== "linux", "Other systems always have a display.");
  await copySample(app.home);
  Object.assign(app.env, { DISPLAY: "", WAYLAND_DISPLAY: "" });
  async function start() {
    const child = app.startCli();
    for await (const line of createInterface(child.stdout)) {
      const address = line.match(/http:\S+/)?.[0];
      if (address) return { address, child };
    }
    throw new Error("No address was printed.");
  }
  const { address, child } = await start();
  expect(await (await fetch(address)).text()).toContain("<title>Tidemark</title>");
  const beside = new URL((await start()).address);
  expect(Number(beside.port)).toBeGreaterThan(Number(new URL(address).port));
  child.kill();
  await once(child, "exit");
  expect((await start()).address).toBe(address);
});

test("a signal to the whole process group, as from a closing terminal, quits the app cleanly", async ({ app }) => {
  test.skip(process.platform === "win32", "Windows has no process groups.");
  await copySample(app.home);
  const command = [join(import.meta.dirname, "../dist/node/tidemark.js"), "--home", app.home];
  const launcher = spawn("node", command, { env: app.env, detached: true });
  const [stderr, ended] = [text(launcher.stderr), once(launcher, "exit")];
  const answering = async () => JSON.parse((await app.cli("status", "--json")).stdout).pid;
  // Until the app answers, each command is its own gateway.
  const hasOneGateway = async () => new Set([await answering(), await answering()]).size === 1;
  await expect.poll(async () => launcher.exitCode !== null || hasOneGateway()).toBe(true);
  if (launcher.exitCode === null) process.kill(-launcher.pid!, "SIGHUP");
  test.skip((await stderr).includes("chmod 4755"), "Chromium's sandbox is not set up on this system.");
  expect(await stderr).not.toContain("FATAL");
  expect(await ended).toEqual([0, null]);
});
