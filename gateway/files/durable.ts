import { randomUUID } from "node:crypto";
import { createReadStream, linkSync, renameSync } from "node:fs";
import { access, constants, type FileHandle, mkdir, open, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sumOf } from "../shared/units.ts";
import { hasCode } from "./errors.ts";
import { stampFrom, statIfPresent } from "./stamp.ts";

const RENAME_PATIENCE_MS = 2000;
const RENAME_RETRY_MS = 50;
/** Leaves room for the suffix within the 255 bytes that a name may take. */
const TEMPORARY_NAME_BYTES = 190;

export type FileContent = string | Uint8Array | Uint8Array[] | AsyncIterable<string | Uint8Array>;

/**
 * Replaces a file atomically and durably, readable only by the user, and returns its new stamp.
 * `beforeRename` may throw to keep the old file. That last look, and the folder's fsync, are what the
 * atomic-write libraries lack.
 */
export async function replaceFile(path: string, content: FileContent, beforeRename?: () => void): Promise<string> {
  await makeFolder(dirname(path));
  return writeThenRename(path, content, { mode: 0o600, beforeRename });
}

/** Replaces one of the user's own files just as safely. It keeps its mode, and a new one gets the usual mode. */
export async function replaceUserFile(path: string, content: FileContent): Promise<void> {
  const old = statIfPresent(path);
  // A rename asks only the folder, so it would replace a file that was made read-only.
  if (old) await access(path, constants.W_OK);
  await writeThenRename(path, content, old ? { mode: old.mode & 0o777, exactMode: true } : { mode: 0o666 });
}

async function writeThenRename(
  path: string,
  content: FileContent,
  { mode, exactMode, beforeRename }: { mode: number; exactMode?: boolean; beforeRename?: () => void },
): Promise<string> {
  const name = Buffer.from(basename(path)).subarray(-TEMPORARY_NAME_BYTES).toString();
  const temporary = join(dirname(path), `${name}.${process.pid}.${randomUUID()}.tmp`);
  try {
    const handle = await open(temporary, "wx", mode);
    let stamp: string;
    try {
      if (exactMode && ((await handle.stat()).mode & 0o777) !== mode) await handle.chmod(mode);
      await (Array.isArray(content) ? writePieces(handle, content) : writeFile(handle, content));
      await handle.sync();
      stamp = stampFrom(await handle.stat());
    } finally {
      await handle.close();
    }
    await holdingOpen(path, () => moveFile(temporary, path, beforeRename));
    return stamp;
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

async function writePieces(handle: FileHandle, pieces: Uint8Array[]): Promise<void> {
  const { bytesWritten } = await handle.writev(pieces);
  // A full disk cuts this call short without an error. Writing the rest gives the error.
  if (bytesWritten < sumOf(pieces.map(({ length }) => length))) {
    await writeFile(handle, Buffer.concat(pieces).subarray(bytesWritten));
  }
}

/** Freeing a replaced file is slow. While it is open, that falls to the close, which nobody waits for. */
async function holdingOpen(path: string, replace: () => Promise<void>): Promise<void> {
  // Windows would refuse the rename.
  const old = process.platform === "win32" ? undefined : await open(path, constants.O_NONBLOCK).catch(() => undefined);
  await replace().finally(() => void old?.close().catch(() => undefined));
}

/** A durable rename that outwaits the scanners and editors that briefly hold a file on Windows. */
export async function moveFile(from: string, to: string, beforeRename?: () => void): Promise<void> {
  const deadline = Date.now() + RENAME_PATIENCE_MS;
  for (;;) {
    // Before every try, and in the same tick: whoever holds the file may well be saving it.
    beforeRename?.();
    try {
      renameSync(from, to);
      break;
    } catch (error) {
      if (!hasCode(error, "EPERM", "EACCES", "EBUSY") || Date.now() > deadline) throw error;
    }
    await sleep(RENAME_RETRY_MS);
  }
  await syncFolder(dirname(to));
}

/** Durably gives files a second name in another folder, by copying where that disk has no hard links. */
export async function linkFiles(from: string, to: string, newNames: ReadonlyMap<string, string>): Promise<void> {
  await makeFolder(to);
  for (const [name, newName] of newNames) {
    const [source, target] = [join(from, name), join(to, newName)];
    try {
      linkSync(source, target);
    } catch (error) {
      if (!statIfPresent(source)) continue;
      if (statIfPresent(target)) throw error;
      await replaceFile(target, createReadStream(source));
    }
  }
  await syncFolder(to);
}

export async function makeFolder(path: string): Promise<void> {
  const first = await mkdir(path, { recursive: true, mode: 0o700 });
  // A new folder lasts only once its parent is synced.
  for (let made = path; first && made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder for this.
  if (process.platform === "win32") return;
  const handle = await open(path, "r");
  try {
    await handle.sync();
  } catch (error) {
    // Nor can some network file systems sync one, and the write itself has succeeded.
    if (!hasCode(error, "EINVAL", "ENOTSUP")) throw error;
  } finally {
    await handle.close();
  }
}
