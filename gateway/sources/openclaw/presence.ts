import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { hasCode, ignoreMissing } from "../../files/errors.ts";
import { readJsonFile } from "../../files/json-file.ts";
import { resolveRealPath } from "../../files/paths.ts";
import { isAlive, readLaunchTimeNow, readStartTicks } from "../../files/processes.ts";
import { shortHash } from "../../files/short-hash.ts";
import { asNumber, asString } from "../../shared/json.ts";

const LOCK_FOLDER = process.getuid ? `openclaw-${process.getuid()}` : "openclaw";
const LOCK_NAME = /^gateway\.\w+\.lock$/;
/** A process's start is known only to the second, and clocks get corrected. */
const LAUNCH_MARGIN_MS = 5000;

export interface RunningOpenClaw {
  pid: number;
  port?: number;
  /** False for a command such as `agent --local` or `doctor`, which writes the home but cannot be connected to. */
  isGateway: boolean;
}

type LockRecord = Record<string, unknown>;

/** Returns a function that finds, by its lock, the OpenClaw that runs on a home. `home` is a real path. */
export function openClawFinder(home: string, configPath: string): () => RunningOpenClaw | undefined {
  // 2026.7 locks in its temporary folder, which for a service is not ours: on macOS it is in the home, as for later ones.
  const temporary = new Set([join(home, "tmp"), tmpdir(), ...(process.getuid ? ["/tmp"] : [])]);
  const verdicts = new Map<string, boolean>();

  function isOfThisHome(path: string, lock: LockRecord): boolean {
    const stateDir = asString(lock.stateDir);
    if (stateDir) return resolveRealPath(stateDir) === home;
    const itsConfig = asString(lock.configPath);
    if (itsConfig && resolveRealPath(dirname(itsConfig)) === home) return true;
    if (basename(path) === `gateway.${shortHash(configPath, 8)}.lock`) return true;
    // A copy of a home holds a copy of the original's lock. Otherwise, this home's config is kept elsewhere.
    const isInHome = dirname(path) === join(home, "tmp", LOCK_FOLDER);
    return isInHome && !(itsConfig && existsSync(join(dirname(itsConfig), "tmp", LOCK_FOLDER, basename(path))));
  }

  /** Without /proc, a reused id shows in a process that began after the lock was taken. That is slow to ask. */
  function isHeld(pid: number, lock: LockRecord): boolean {
    const startTime = asNumber(lock.startTime);
    const name = `${pid} ${lock.createdAt}`;
    if (!isAlive(pid, startTime)) {
      verdicts.delete(name);
      return false;
    }
    const takenAt = Date.parse(asString(lock.createdAt) ?? "");
    if (Number.isNaN(takenAt) || (startTime !== undefined && readStartTicks(pid) !== undefined)) return true;
    const verdict = verdicts.get(name) ?? (readLaunchTimeNow(pid) ?? 0) <= takenAt + LAUNCH_MARGIN_MS;
    verdicts.set(name, verdict);
    return verdict;
  }

  return () => {
    const running = [...temporary].flatMap(listLocks).flatMap((path) => {
      const lock = readJsonFile(path);
      const pid = asNumber(lock?.pid);
      if (!lock || pid === undefined || !isHeld(pid, lock) || !isOfThisHome(path, lock)) return [];
      return { pid, port: asNumber(lock.port), isGateway: (lock.role ?? "gateway") === "gateway" };
    });
    return running.find(({ isGateway }) => isGateway) ?? running[0];
  };
}

function listLocks(temporary: string): string[] {
  const folder = join(temporary, LOCK_FOLDER);
  try {
    return readdirSync(folder).flatMap((name) => (LOCK_NAME.test(name) ? join(folder, name) : []));
  } catch (error) {
    // A folder that we may not read was made by someone else.
    return hasCode(error, "EACCES") ? [] : (ignoreMissing(error) ?? []);
  }
}
