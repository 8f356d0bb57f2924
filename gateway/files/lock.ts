import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { threadId } from "node:worker_threads";
import { GatewayError } from "../contract/errors.ts";
import { asNumber, asString, parseRecord } from "../shared/json.ts";
import { LONGEST_TIMER_MS } from "../shared/units.ts";
import { hasCode, ignoreMissing, isDiskFull } from "./errors.ts";
import { isAlive, queryLaunchTime, readStartTicks } from "./processes.ts";
import { statIfPresent } from "./stamp.ts";

const POLL_MS = 25;
/** On Windows a scanner may be reading the lock. Node retries only a recursive removal. */
const RELEASE_RETRIES = 3;
/** A lock is created and filled in one step, so one that stays empty lost its owner in between. */
const UNREADABLE_MS = 5000;
/** Clocks get corrected after start-up, so "older than the last boot" needs a margin. */
const BOOT_MARGIN_MS = 600_000;
/** A younger lock is simply awaited: its owner's id has hardly been reused, and asking is slow. */
const SUSPECT_MS = 5000;

export interface LockOptions {
  acquireTimeoutMs: number;
  /** A live owner loses the lock after this long. */
  staleMs: number;
  /** We give the lock up after this long. */
  maxHoldMs?: number;
  /** Completes "… is in use by process N". */
  subject: string;
  /** Asked while waiting; true ends the wait as busy. */
  giveUp?: () => Promise<boolean>;
  signal?: AbortSignal;
}

export interface Lock {
  isHeld(): boolean;
  release(): void;
}

export interface LockState {
  pid?: number;
  stale: boolean;
}

/** Takes a lock file in OpenClaw's format, reclaiming at once one whose owner has gone. */
export async function acquireLock(path: string, options: LockOptions): Promise<Lock> {
  const deadline = Date.now() + options.acquireTimeoutMs;
  let reused: Promise<string | undefined> | undefined;
  for (;;) {
    const lock = tryLock(path, options.maxHoldMs);
    if (lock) return lock;
    if (reclaimLock(path, options.staleMs)) continue;
    // Once is enough: an owner that dies while we wait is seen dead before its id comes round again.
    reused ??= readIfIdWasReused(path);
    const abandoned = await reused;
    if (abandoned && removeIf(path, () => readLock(path) === abandoned)) continue;
    if (Date.now() >= deadline || (await options.giveUp?.())) {
      const owner = inspectLock(path, options.staleMs)?.pid ?? "unknown";
      throw new GatewayError(
        "busy",
        `${options.subject} is in use by process ${owner}. Nothing was changed. Try again when that has finished.`,
      );
    }
    await sleep(POLL_MS, undefined, { signal: options.signal });
  }
}

/** Undefined when there is no lock. */
export function inspectLock(path: string, staleMs: number): LockState | undefined {
  const content = readLock(path);
  const stats = statIfPresent(path);
  if (content === undefined || !stats) return undefined;
  const owner = parseRecord(content);
  const pid = asNumber(owner?.pid);
  if (!owner || pid === undefined) return { stale: Date.now() - stats.mtimeMs > UNREADABLE_MS };
  const age = Date.now() - (Date.parse(asString(owner.createdAt) ?? "") || stats.mtimeMs);
  const startTime = asNumber(owner.starttime);
  const predatesBoot = startTime === undefined && age > uptime() * 1000 + BOOT_MARGIN_MS;
  // The app runs one gateway thread at a time, so another thread's lock is a crashed predecessor's.
  const leftByThread = pid === process.pid && (owner.threadId ?? threadId) !== threadId;
  return { pid, stale: !isAlive(pid, startTime) || predatesBoot || leftByThread || age > staleMs };
}

export function reclaimLock(path: string, staleMs: number): boolean {
  return removeIf(path, () => inspectLock(path, staleMs)?.stale === true);
}

/** The text of a lock with no `starttime`, if the process that it names began only after it was taken. */
async function readIfIdWasReused(path: string): Promise<string | undefined> {
  const content = readLock(path);
  const { pid, starttime, createdAt, launchedAt } = parseRecord(content ?? "") ?? {};
  // The later of the two, as the clock may have been set back between them.
  const takenAt = Math.max(Date.parse(asString(createdAt) ?? ""), asNumber(launchedAt) ?? 0);
  if (typeof pid !== "number" || starttime !== undefined || !(Date.now() - takenAt > SUSPECT_MS)) return undefined;
  return ((await queryLaunchTime(pid)) ?? 0) > takenAt + SUSPECT_MS ? content : undefined;
}

/** A second lock guards the step, or two waiters could each remove the other's new one. */
function removeIf(path: string, isStale: () => boolean): boolean {
  if (!isStale()) return false;
  const guardPath = `${path}.reclaim`;
  const guard = tryLock(guardPath);
  if (!guard) {
    if (inspectLock(guardPath, UNREADABLE_MS)?.stale) rmSync(guardPath, { force: true });
    return false;
  }
  try {
    if (isStale()) rmSync(path, { force: true });
    return true;
  } finally {
    guard.release();
  }
}

function tryLock(path: string, maxHoldMs?: number): Lock | undefined {
  const { pid } = process;
  const createdAt = new Date().toISOString();
  const content = JSON.stringify({
    pid,
    createdAt,
    maxHoldMs,
    starttime: readStartTicks(pid),
    launchedAt: Math.round(performance.timeOrigin),
    threadId,
    id: randomUUID(),
  });
  try {
    writeFileSync(path, content, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (hasCode(error, "EEXIST")) return undefined;
    // A full disk lets the file be made but not filled.
    if (isDiskFull(error)) rmSync(path, { force: true });
    throw error;
  }
  const isHeld = (): boolean => readLock(path) === content;
  const release = (): void => {
    clearTimeout(watchdog);
    try {
      if (isHeld()) rmSync(path, { force: true, recursive: true, maxRetries: RELEASE_RETRIES });
    } catch {
      // The write that it guarded is done and must not be reported as failed. The lock will go stale.
    }
  };
  const watchdog =
    maxHoldMs === undefined ? undefined : setTimeout(release, Math.min(maxHoldMs, LONGEST_TIMER_MS)).unref();
  return { isHeld, release };
}

function readLock(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    return ignoreMissing(error);
  }
}
