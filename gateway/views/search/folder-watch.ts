import { type FSWatcher, lstatSync, statfsSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { statIfPresent } from "../../files/stamp.ts";

/** ext4, Btrfs, XFS, ZFS, F2FS, tmpfs and overlayfs: no other machine writes to these. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x9123683e, 0x58465342, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];
/** The system drops notices silently once 16,384 are waiting, so a flood is taken for a loss. */
const MAX_NOTICES = 4000;

interface Watched {
  inode: number | undefined;
  watcher?: FSWatcher;
}

/**
 * Knows which files of some folders were written, without looking at each. Only Linux on a local disk can vouch for
 * that, as it queues the notice before the write returns. Elsewhere notices come late or never.
 * It uses `fs.watch` directly: chokidar first looks at every file, and reports a write too late for the next search.
 */
export class FolderWatch {
  readonly #watched = new Map<string, Watched>();
  readonly #closing: AbortSignal;
  #paths = new Set<string>();
  #notices = 0;

  constructor(closing: AbortSignal) {
    this.#closing = closing;
  }

  /** Every path of these folders that was touched since the last call. Undefined if that is not known for certain. */
  async take(folders: string[]): Promise<string[] | undefined> {
    // Between two turns the event loop delivers all that the system has queued.
    await nextTurn();
    await nextTurn();
    for (const folder of this.#watched.keys()) if (!folders.includes(folder)) this.#drop(folder);
    const certain = folders.map((folder) => this.#follow(folder)).every(Boolean) && this.#notices < MAX_NOTICES;
    const paths = [...this.#paths];
    [this.#paths, this.#notices] = [new Set(), 0];
    return certain ? paths : undefined;
  }

  /** Whether a write to this file would go unnoticed, though its folder's others would not. */
  misses(path: string): boolean {
    if (this.#watched.size === 0) return false;
    return !this.#watched.has(dirname(path)) || lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  }

  /** Whether it was being followed already. */
  #follow(folder: string): boolean {
    const inode = statIfPresent(folder)?.ino;
    const known = this.#watched.get(folder);
    if (known && known.inode === inode) return true;
    this.#drop(folder);
    if (process.platform !== "linux") return false;
    try {
      if (inode === undefined) this.#watched.set(folder, { inode });
      else if (LOCAL_FILE_SYSTEMS.includes(statfsSync(folder).type)) {
        this.#watched.set(folder, { inode, watcher: this.#watch(folder) });
      }
    } catch {
      // The system has no watches left. Looking at every file is slower, and as right.
    }
    return false;
  }

  #watch(folder: string): FSWatcher {
    return watch(folder, { persistent: false, signal: this.#closing }, (_event, name) => {
      // Its own name means that the folder was moved or removed.
      if (!name || name === basename(folder)) this.#drop(folder);
      else if (++this.#notices < MAX_NOTICES) this.#paths.add(join(folder, name));
    }).on("error", () => this.#drop(folder));
  }

  #drop(folder: string): void {
    this.#watched.get(folder)?.watcher?.close();
    this.#watched.delete(folder);
  }
}
