import { join } from "node:path";
import pLimit from "p-limit";
import type { Core } from "../../core.ts";
import { readJsonFile, writeJsonFile } from "../../files/json-file.ts";
import { homeId } from "../../host/user-folders.ts";
import { asArray } from "../../shared/json.ts";

/**
 * The tasks that the user has let run by themselves. This is kept outside the home, so that a copy of it, or
 * someone else's, starts nothing by being opened.
 */
export class Approvals {
  readonly #core: Pick<Core, "home" | "events" | "trust">;
  readonly #path: string;
  readonly #queue = pLimit(1);

  constructor(core: Pick<Core, "home" | "folders" | "events" | "trust">) {
    this.#core = core;
    this.#path = join(core.folders.config, "schedules", `${homeId(core.home)}.json`);
  }

  has(id: string): boolean {
    return this.#listed().includes(id) || this.#core.trust.isOwnHome();
  }

  async add(id: string): Promise<void> {
    await this.#queue(async () => {
      if (!this.has(id)) await writeJsonFile(this.#path, { home: this.#core.home, allowed: [...this.#listed(), id] });
    });
    this.#core.events.emit({ type: "automation.changed" });
  }

  #listed(): unknown[] {
    return asArray(readJsonFile(this.#path)?.allowed);
  }
}
