import { spawn } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { user } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";

const FOLDER = `tmp/openclaw${process.getuid ? `-${process.getuid()}` : ""}`;

/** With the lock of 2026.7's macOS service, which has no `startTime`. */
function lockedHome(fields = (_home) => ({})) {
  const home = new TestHome();
  home.addSession("agent:main:main", [user("Hello")]);
  const configPath = join(home.path, "openclaw.json");
  const lock = { pid: process.pid, createdAt: new Date().toISOString(), configPath, port: 9, ...fields(home) };
  home.write(`${FOLDER}/gateway.0a1b2c3d.lock`, JSON.stringify(lock));
  return home;
}

const isRunning = async (home) => (await (await home.open()).call("openclaw.status", {})).running;

test("nothing is written beside a gateway whose temporary folder is in the home", async () => {
  const { core } = await lockedHome().open();
  await expect(core.writer.append("agent:main:main", [user("More")])).rejects.toThrow("An OpenClaw gateway");
});

test("it is found however its config's path is spelled, and wherever that is", async () => {
  const linked = lockedHome(({ root, path }) => {
    symlinkSync(path, join(root, "link"), "junction");
    return { configPath: join(root, "link", "openclaw.json") };
  });
  const elsewhere = lockedHome(({ root }) => ({ configPath: join(root, "etc", "claw.json") }));
  expect([await isRunning(linked), await isRunning(elsewhere)]).toEqual([true, true]);
});

test("a copy of a home is not held by the original's gateway", async () => {
  const copy = new TestHome();
  cpSync(lockedHome().path, copy.path, { recursive: true });
  expect(await isRunning(copy)).toBe(false);
});

test("a lock is stale if the process with its id began after it was taken", async () => {
  const later = spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"]);
  onTestFinished(() => void later.kill());
  const home = lockedHome(() => ({ pid: later.pid, createdAt: new Date(Date.now() - 600_000).toISOString() }));
  expect(await isRunning(home)).toBe(false);
});

test("an OpenClaw command that holds the home stops our writes, and is not taken for a gateway", async () => {
  const home = lockedHome(() => ({ role: "agent-embedded" }));
  const { call } = await home.open();
  expect(await isRunning(home)).toBe(false);
  await expect(call("sessions.patch", { key: "main", pinned: true })).rejects.toThrow("An OpenClaw command");
  await expect(call("openclaw.connect", {})).rejects.toThrow("No OpenClaw gateway is running");
});
