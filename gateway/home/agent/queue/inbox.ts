import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../../contract/errors.ts";
import type { Core } from "../../../core.ts";
import { ignoreMissing } from "../../../files/errors.ts";
import { readJsonFile, writeJsonFile } from "../../../files/json-file.ts";
import { homeId } from "../../../host/user-folders.ts";
import type { TurnRequest } from "../turn/turn.ts";

type InboxCore = Pick<Core, "home" | "folders" | "ownership" | "log">;

export interface InboxMessage extends Pick<TurnRequest, "key" | "text" | "source" | "origin" | "images"> {
  turnId: string;
  messageId?: string;
  replaces?: string;
}

/**
 * Messages that were acknowledged before their turn came, a file each until they are in a transcript.
 * They are kept outside the home, so that a copy of it, or someone else's, delivers nothing by being opened.
 */
export class Inbox {
  readonly #core: InboxCore;
  readonly #folder: string;
  readonly #paths = new Map<string, string>();
  #count = 0;

  constructor(core: InboxCore) {
    this.#core = core;
    this.#folder = join(core.folders.config, "inbox", homeId(core.home));
  }

  has(turnId: string): boolean {
    return this.#paths.has(turnId);
  }

  async keep(message: InboxMessage): Promise<void> {
    const path = join(this.#folder, `${Date.now()}-${String(this.#count++).padStart(9, "0")}.json`);
    await this.#core.ownership.claim();
    this.#paths.set(message.turnId, path);
    await writeJsonFile(path, message);
  }

  async release(turnId: string): Promise<void> {
    const path = this.#paths.get(turnId);
    if (path) await rm(path, { force: true });
    this.#paths.delete(turnId);
  }

  /** Hands on what an earlier run left, oldest first. A message that cannot be written stays for the next run. */
  async recover(write: (message: InboxMessage) => Promise<void>): Promise<void> {
    const names = (await readdir(this.#folder).catch(ignoreMissing)) ?? [];
    for (const name of names.filter((file) => file.endsWith(".json")).sort()) {
      const path = join(this.#folder, name);
      try {
        // Only the home's owner has messages waiting, so once that is us, the others are abandoned.
        await this.#core.ownership.claim();
        const message = readJsonFile(path) as InboxMessage | undefined;
        if (!message || this.has(message.turnId)) continue;
        await write(message);
        await rm(path);
      } catch (error) {
        this.#core.log.warn("a waiting message was not recovered", { path, error: messageOf(error) });
      }
    }
  }
}
