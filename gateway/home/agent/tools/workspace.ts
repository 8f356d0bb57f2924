import { closeSync, constants, type Dirent, existsSync, lstatSync, openSync } from "node:fs";
import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { replaceUserFile } from "../../../files/durable.ts";
import { hasCode, ignoreMissing } from "../../../files/errors.ts";
import { isInside, resolveRealPath } from "../../../files/paths.ts";
import { statIfPresent } from "../../../files/stamp.ts";

const MAX_FILE_BYTES = 32 * 2 ** 20;
/** Since it was checked, a file may have become a link, or a pipe that would block for ever. */
const AS_LOCATED = constants.O_NOFOLLOW | constants.O_NONBLOCK;
const NOT_WALKED = new Set([".git", "node_modules"]);
/** Linux names each open folder here, and that name stays with it whatever is renamed or swapped. */
const OPEN_FILES = "/proc/self/fd";

/** An agent's folder. Every path is resolved, links included, and must end up inside it. */
export class Workspace {
  readonly root: string;
  readonly writable: boolean;
  readonly #offLimits: string[];
  readonly #canHoldFolders = existsSync(OPEN_FILES);

  /** `offLimits` keeps keys, config and transcripts from an agent whose workspace happens to contain them. */
  constructor(root: string, { writable, offLimits }: { writable: boolean; offLimits: string[] }) {
    this.root = resolveRealPath(root);
    this.writable = writable;
    this.#offLimits = offLimits.map(resolveRealPath).filter((path) => isInside(this.root, path));
  }

  /** Undefined if there is no such file. */
  async read(path: string, maxBytes = MAX_FILE_BYTES): Promise<Buffer | undefined> {
    return this.#atFile(this.#locate(path), async (file) => {
      const stats = await stat(file);
      if (!stats.isFile()) throw new Error(`${path} is not a file.`);
      if (stats.size > maxBytes) throw new Error(`${path} is larger than ${maxBytes / 2 ** 20} MB.`);
      return readFile(file, { flag: constants.O_RDONLY | AS_LOCATED });
    }).catch(ignoreMissing);
  }

  async readText(path: string): Promise<string> {
    return new TextDecoder().decode(await this.read(path));
  }

  async write(path: string, content: string, mode: "replace" | "append" = "replace"): Promise<void> {
    if (!this.writable) throw new Error("The workspace is read-only.");
    const real = this.#locate(path);
    await this.#makeFolder(real === this.root ? real : dirname(real));
    await this.#atFile(real, async (file) => {
      if (statIfPresent(file)?.isFile() === false) throw new Error(`${path} is not a file.`);
      if (mode === "replace") return replaceUserFile(file, content);
      const { O_WRONLY, O_CREAT, O_APPEND } = constants;
      await writeFile(file, content, { flag: O_WRONLY | O_CREAT | O_APPEND | AS_LOCATED, flush: true });
    });
  }

  /** Undefined if there is no such folder. The workspace itself is empty until it is made. */
  async list(path: string): Promise<Dirent[] | undefined> {
    const real = this.#locate(path);
    const entries = await this.#atFolder(real, (folder) => readdir(folder, { withFileTypes: true })).catch(
      ignoreMissing,
    );
    return entries ?? (real === this.root ? [] : undefined);
  }

  /** The files at or under a path, as paths within the workspace. Links are not followed. */
  async *walk(path: string): AsyncGenerator<string> {
    const real = this.#locate(path);
    const stats = await stat(real).catch(ignoreMissing);
    if (stats?.isFile()) yield this.#toRelative(real);
    if (!stats?.isDirectory()) return;
    for (const entry of (await this.list(real)) ?? []) {
      const child = join(real, entry.name);
      if (this.#isOffLimits(child)) continue;
      if (entry.isFile()) yield this.#toRelative(child);
      else if (entry.isDirectory() && !NOT_WALKED.has(entry.name)) yield* this.walk(child);
    }
  }

  #locate(path: string): string {
    const real = resolveRealPath(resolve(this.root, path));
    if (!isInside(this.root, real)) throw new Error(`${path} is outside the workspace.`);
    if (this.#isOffLimits(real)) throw new Error(`${path} belongs to Tidemark, and is not open to tools.`);
    // A link that is still there after resolving points at nothing yet, perhaps outside.
    if (lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error(`${path} is a broken link.`);
    return real;
  }

  /** Another process could swap a located folder for a link, so it is held open, and checked once it is. */
  async #atFolder<Result>(real: string, use: (folder: string) => Promise<Result>): Promise<Result> {
    const held = this.#canHoldFolders ? openSync(real, constants.O_DIRECTORY) : undefined;
    const folder = held === undefined ? real : `${OPEN_FILES}/${held}`;
    try {
      if (resolveRealPath(folder) !== real)
        throw new Error(`${this.#toRelative(real)} was moved while it was being opened.`);
      return await use(folder);
    } catch (error) {
      if (error instanceof Error) error.message = error.message.replaceAll(folder, () => real);
      throw error;
    } finally {
      if (held !== undefined) closeSync(held);
    }
  }

  async #atFile<Result>(real: string, use: (file: string) => Promise<Result>): Promise<Result> {
    if (real === this.root) throw new Error("The workspace is not a file.");
    return this.#atFolder(dirname(real), (folder) => use(join(folder, basename(real))));
  }

  async #makeFolder(real: string): Promise<void> {
    if (existsSync(real)) return;
    if (real === this.root) return void (await mkdir(real, { recursive: true }));
    await this.#makeFolder(dirname(real));
    await this.#atFile(real, mkdir).catch((error) => {
      if (!hasCode(error, "EEXIST")) throw error;
    });
  }

  #toRelative(real: string): string {
    return relative(this.root, real).replaceAll(sep, "/");
  }

  #isOffLimits(real: string): boolean {
    return this.#offLimits.some((path) => isInside(path.toLowerCase(), real.toLowerCase()));
  }
}
