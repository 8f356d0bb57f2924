import { appendFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { statIfPresent } from "../../files/stamp.ts";
import { asNumber, asRecord } from "../../shared/json.ts";
import { WordIndex } from "./word-index.ts";

/** SQLite's codes for a table that is not as we made it, a malformed file, and a file that is no database. */
const DAMAGED = [1, 11, 26];
const BUSY_MS = 30_000;

/** The index on disk. It is only a cache: whatever is wrong with it, the cure is to start again. */
export class IndexFile {
  readonly #path: string;
  #open: { database: DatabaseSync; inode: number | undefined; index?: WordIndex } | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  open(): WordIndex {
    const inode = statIfPresent(this.#path)?.ino;
    if (this.#open?.index && this.#open.inode === inode) return this.#open.index;
    this.#close();
    if (inode === undefined) this.#remove(["-wal", "-shm"]);
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    if (inode === undefined) this.#removeOtherVersions();
    // SQLite gives its side files the mode of this one.
    appendFileSync(this.#path, "", { mode: 0o600 });
    const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(this.#path, { timeout: BUSY_MS });
    this.#open = { database, inode: statIfPresent(this.#path)?.ino };
    this.#open.index = new WordIndex(database);
    return this.#open.index;
  }

  discardIfDamaged(error: unknown): boolean {
    if (!DAMAGED.includes((asNumber(asRecord(error).errcode) ?? 0) & 0xff)) return false;
    this.#close();
    this.#remove(["", "-wal", "-shm"]);
    return true;
  }

  #close(): void {
    this.#open?.database.close();
    this.#open = undefined;
  }

  /** Nothing updates those, so the words of an erased session would stay in them. */
  #removeOtherVersions(): void {
    const [folder, name] = [dirname(this.#path), basename(this.#path)];
    const stem = name.slice(0, name.lastIndexOf("-") + 1);
    for (const other of readdirSync(folder)) {
      if (other.startsWith(stem) && !other.startsWith(name)) rmSync(join(folder, other), { force: true });
    }
  }

  #remove(suffixes: string[]): void {
    for (const suffix of suffixes) rmSync(this.#path + suffix, { force: true });
  }
}
