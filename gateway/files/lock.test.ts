import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { user } from "../testing/entries.ts";
import { TestHome } from "../testing/home.ts";
import { acquireLock } from "./lock.ts";
import { readStartTicks } from "./processes.ts";

const OPTIONS = { acquireTimeoutMs: 50, staleMs: 60_000, subject: "It" };
const KEY = "agent:main:notes";

function lockHeldBy(owner: object): string {
  return new TestHome().write("lock", JSON.stringify({ createdAt: new Date().toISOString(), ...owner }));
}

async function expectReclaimed(path: string) {
  const lock = await acquireLock(path, OPTIONS);
  expect(JSON.parse(readFileSync(path, "utf8")).pid).toBe(process.pid);
  lock.release();
  expect(existsSync(path)).toBe(false);
}

test("a dead owner's lock is reclaimed at once", () =>
  expectReclaimed(lockHeldBy({ pid: spawnSync(process.execPath, ["--version"]).pid })));

test.runIf(readStartTicks(process.pid))("so is one whose process id has been reused", () =>
  expectReclaimed(lockHeldBy({ pid: process.ppid, starttime: (readStartTicks(process.ppid) ?? 0) - 1 })),
);

test("without /proc, that shows in a process that began after the lock was taken", async () => {
  const later = spawn(process.execPath, ["--eval", "process.stdin.resume()"]);
  onTestFinished(() => void later.kill());
  const taken = { pid: later.pid, createdAt: new Date(Date.now() - 30_000).toISOString() };
  await expectReclaimed(lockHeldBy(taken));
  // Here the clock was set back instead, and the owner lives.
  const live = lockHeldBy({ ...taken, launchedAt: Date.now() });
  await expect(acquireLock(live, OPTIONS)).rejects.toMatchObject({ code: "busy" });
});

test("a live owner keeps its lock until staleMs", async () => {
  const path = lockHeldBy({ pid: process.ppid, starttime: readStartTicks(process.ppid) });
  await expect(acquireLock(path, OPTIONS)).rejects.toThrow(`It is in use by process ${process.ppid}`);
  await expectReclaimed(lockHeldBy({ pid: process.ppid, createdAt: new Date(Date.now() - 61_000).toISOString() }));
});

test("an empty lock is given time to be filled, and then reclaimed", async () => {
  const path = new TestHome().write("lock", "");
  utimesSync(path, new Date(Date.now() + 60_000), new Date(Date.now() + 60_000));
  await expect(acquireLock(path, OPTIONS)).rejects.toMatchObject({ code: "busy" });
  utimesSync(path, 1, 1);
  await expectReclaimed(path);
});

test("a lock that has passed to another is not released by its first holder", async () => {
  const path = join(new TestHome().path, "lock");
  const lock = await acquireLock(path, OPTIONS);
  writeFileSync(path, "another's");
  lock.release();
  expect(readFileSync(path, "utf8")).toBe("another's");
});

test("the watchdog frees a lock held too long, and its holder then writes nothing", async () => {
  const home = new TestHome({ session: { writeLock: { maxHoldMs: 20 } } });
  const file = home.addSession(KEY, [user("one")]);
  const { core } = await home.open();
  const late = core.writer.withLock(KEY, async ({ append }) => {
    await expect.poll(() => existsSync(`${file}.lock`)).toBe(false);
    await append([user("late")]);
  });
  await expect(late).rejects.toMatchObject({ code: "busy" });
  expect(readFileSync(file, "utf8")).not.toContain("late");
});

test("the environment overrides the lock's settings, and a bad value is named", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [user("one")]);
  writeFileSync(`${file}.lock`, JSON.stringify({ pid: process.ppid, createdAt: new Date(Date.now() - 5000) }));
  const appendWith = async (name: string, value: string) => {
    const gateway = await home.open({ env: { ...home.env, [`OPENCLAW_SESSION_WRITE_LOCK_${name}`]: value } });
    return gateway.core.writer.append(KEY, [user("two")]).finally(gateway.close);
  };
  await expect(appendWith("ACQUIRE_TIMEOUT_MS", "30")).rejects.toThrow("The session is busy");
  await expect(appendWith("MAX_HOLD_MS", "soon")).rejects.toThrow("MAX_HOLD_MS should be a number");
  await expect(appendWith("STALE_MS", "1000")).resolves.toHaveLength(1);
});

test("config sets how long a write waits, and when a live owner's lock is stale", async () => {
  const appendUnder = async (writeLock: object) => {
    const home = new TestHome({ session: { writeLock } });
    const file = home.addSession(KEY, [user("one")]);
    writeFileSync(`${file}.lock`, JSON.stringify({ pid: process.ppid, createdAt: new Date(Date.now() - 5000) }));
    return (await home.open()).core.writer.append(KEY, [user("two")]);
  };
  await expect(appendUnder({ acquireTimeoutMs: 30 })).rejects.toThrow("The session is busy");
  await expect(appendUnder({ acquireTimeoutMs: 30, staleMs: 1000 })).resolves.toHaveLength(1);
});
