import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ignoreMissing } from "../../files/errors.ts";
import { shortHash } from "../../files/short-hash.ts";

export const SESSIONS = "sessions";

/** A key may hold anything, so the names of a session's files start with its hash. */
export function locateSessionFiles(folder: string, key: string): string {
  return join(folder, SESSIONS, shortHash(key, 24));
}

export function locateSessionFile(folder: string, key: string, kind: string): string {
  return `${locateSessionFiles(folder, key)}.${kind}.json`;
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    return ignoreMissing(error);
  }
}

export function saveSessionFile(path: string, value: unknown): void {
  saveSessionText(path, JSON.stringify(value));
}

/** Atomic, but not durable: a host must not wait for the disk, and all that is saved so can be made again. */
export function saveSessionText(path: string, text: string): void {
  // Not recursive, so that a run which outlives Off does not bring our folder back.
  try {
    mkdirSync(dirname(path), { mode: 0o700 });
  } catch {
    // It is there, or the write will say why not.
  }
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, text, { mode: 0o600 });
  renameSync(temporary, path);
}
