import { randomUUID } from "node:crypto";
import { mkdir, open, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import stubborn from "stubborn-fs";
import { stampFrom } from "./stamp.ts";

const RENAME_PATIENCE_MS = 2000;

export type FileContent = string | Uint8Array | Iterable<string> | AsyncIterable<string>;

/**
 * Replaces a file atomically and durably, readable only by the user, and returns its new stamp.
 * `beforeRename` may throw to keep the old file. That last look, and the folder's fsync, are what the
 * atomic-write libraries lack.
 */
export async function replaceFile(path: string, content: FileContent, beforeRename?: () => void): Promise<string> {
  await makeFolder(dirname(path));
  const temporary = `${path}.${process.pid}.${randomUUID()}.tmp`;
  try {
    const handle = await open(temporary, "wx", 0o600);
    let stamp: string;
    try {
      await writeFile(handle, content);
      await handle.sync();
      stamp = stampFrom(await handle.stat());
    } finally {
      await handle.close();
    }
    beforeRename?.();
    await moveFile(temporary, path);
    return stamp;
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** A durable rename that outwaits the scanners and editors that briefly hold a file on Windows. */
export async function moveFile(from: string, to: string): Promise<void> {
  await stubborn.retry.rename({ timeout: RENAME_PATIENCE_MS, interval: 100 })(from, to);
  await syncFolder(dirname(to));
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder for this.
  if (process.platform === "win32") return;
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}
