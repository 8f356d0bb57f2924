import { constants, lstatSync } from "node:fs";
import { mkdir, opendir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { replaceUserFile } from "../files/durable.ts";
import { ignoreMissing } from "../files/errors.ts";
import { isInside, realPathOf } from "../files/paths.ts";
import { statIfPresent } from "../files/stamp.ts";

const MAX_FILE_BYTES = 32 * 2 ** 20;
/** Since it was checked, a file may have become a link, or a pipe that would block for ever. */
const AS_LOCATED = constants.O_NOFOLLOW | constants.O_NONBLOCK;
const NOT_WALKED = new Set([".git", "node_modules"]);

/** An agent's folder. Every path is resolved, links included, and must end up inside it. */
export class Workspace {
  readonly root: string;
  readonly writable: boolean;
  readonly #offLimits: string[];

  /** `offLimits` keeps keys, config and transcripts from an agent whose workspace happens to contain them. */
  constructor(root: string, { writable, offLimits }: { writable: boolean; offLimits: string[] }) {
    this.root = realPathOf(root);
    this.writable = writable;
    this.#offLimits = offLimits.map(realPathOf).filter((path) => isInside(this.root, path));
  }

  locate(path: string): string {
    const real = realPathOf(resolve(this.root, path));
    if (!isInside(this.root, real)) throw new Error(`${path} is outside the workspace.`);
    if (this.#isOffLimits(real)) throw new Error(`${path} belongs to the gateway, and is not open to tools.`);
    // A link that is still there after resolving points at nothing yet, perhaps outside.
    if (lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error(`${path} is a broken link.`);
    return real;
  }

  /** Undefined if there is no such file. */
  async read(path: string, maxBytes = MAX_FILE_BYTES): Promise<Buffer | undefined> {
    const real = this.locate(path);
    const stats = await stat(real).catch(ignoreMissing);
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Error(`${path} is not a file.`);
    if (stats.size > maxBytes) throw new Error(`${path} is larger than ${maxBytes / 2 ** 20} MB.`);
    return readFile(real, { flag: constants.O_RDONLY | AS_LOCATED });
  }

  async readText(path: string): Promise<string> {
    return new TextDecoder().decode(await this.read(path));
  }

  async write(path: string, content: string, mode: "replace" | "append" = "replace"): Promise<void> {
    if (!this.writable) throw new Error("The workspace is read-only.");
    const real = this.locate(path);
    await mkdir(dirname(real), { recursive: true });
    if (statIfPresent(real)?.isFile() === false) throw new Error(`${path} is not a file.`);
    if (mode === "replace") return replaceUserFile(real, content);
    const { O_WRONLY, O_CREAT, O_APPEND } = constants;
    await writeFile(real, content, { flag: O_WRONLY | O_CREAT | O_APPEND | AS_LOCATED, flush: true });
  }

  /** The files at or under a path, as paths within the workspace. Links are not followed. */
  async *walk(path: string): AsyncGenerator<string> {
    const real = this.locate(path);
    const stats = await stat(real).catch(ignoreMissing);
    if (stats?.isFile()) yield this.#nameOf(real);
    if (!stats?.isDirectory()) return;
    for await (const entry of await opendir(real)) {
      const child = join(real, entry.name);
      if (this.#isOffLimits(child)) continue;
      if (entry.isFile()) yield this.#nameOf(child);
      else if (entry.isDirectory() && !NOT_WALKED.has(entry.name)) yield* this.walk(child);
    }
  }

  #nameOf(real: string): string {
    return relative(this.root, real).replaceAll(sep, "/");
  }

  #isOffLimits(real: string): boolean {
    return this.#offLimits.some((path) => isInside(path.toLowerCase(), real.toLowerCase()));
  }
}
