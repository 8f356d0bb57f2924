import { randomUUID } from "node:crypto";
import { constants, rmSync } from "node:fs";
import { appendFile, rm, writeFile } from "node:fs/promises";
import { GatewayError } from "../gateway/contract/errors.ts";
import { moveFile } from "../gateway/files/durable.ts";

/** Files that the page writes a piece at a time, to paths that the user chose. Each takes its name only when whole. */
export class Saves {
  readonly #open = new Map<string, { path: string; partial: string }>();

  async start(path: string): Promise<string> {
    const saveId = randomUUID();
    const partial = `${path}.${saveId.slice(0, 8)}.part`;
    await writeFile(partial, "", { flag: "wx", mode: 0o600 });
    this.#open.set(saveId, { path, partial });
    return saveId;
  }

  async write(saveId: string, text: string): Promise<undefined> {
    // Never creates the file, which may have been discarded meanwhile.
    await appendFile(this.#get(saveId).partial, text, { flag: constants.O_WRONLY | constants.O_APPEND });
  }

  async end(saveId: string, keep: boolean): Promise<undefined> {
    const { path, partial } = this.#get(saveId);
    this.#open.delete(saveId);
    try {
      if (keep) await moveFile(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
  }

  /** Blocks, since the app may be about to exit. */
  discardAll(): void {
    for (const { partial } of this.#open.values()) rmSync(partial, { force: true });
    this.#open.clear();
  }

  #get(saveId: string): { path: string; partial: string } {
    const save = this.#open.get(saveId);
    if (!save) throw new GatewayError("not-found", "That file is no longer being saved.");
    return save;
  }
}
