import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { ReadOnlyCore } from "../../core.ts";
import { makeFolder } from "../../files/durable.ts";
import { readJsonFile, writeJsonFile } from "../../files/json-file.ts";
import { homeId } from "../../host/user-folders.ts";
import { asArray, asRecord } from "../../shared/json.ts";
import type { AttentionFinding } from "./finding.ts";

const MAX_REMEMBERED = 1000;

/** What the user has dismissed in a home. It is kept in the user's own folder, so a read-only home has it too. */
export class Dismissals {
  readonly #path: string;
  readonly #inTurn = pLimit(1);

  constructor({ home, folders }: Pick<ReadOnlyCore, "home" | "folders">) {
    this.#path = join(folders.config, "attention", `${homeId(home)}.json`);
  }

  /** Those with a cause that was not there when they were dismissed. */
  listShown(findings: readonly AttentionFinding[]): AttentionFinding[] {
    const dismissed = this.#read();
    return findings.filter(({ id, causes }) => causes.some((cause) => !asArray(dismissed[id]).includes(cause)));
  }

  add({ id, causes }: AttentionFinding): Promise<void> {
    return this.#change((others) => [...others.filter(([other]) => other !== id), [id, causes]]);
  }

  remove(id: string | undefined): Promise<void> {
    return this.#change((others) => others.filter(([other]) => id !== undefined && other !== id));
  }

  #read(): Record<string, unknown> {
    return asRecord(readJsonFile(this.#path)?.dismissed);
  }

  #change(change: (entries: [string, unknown][]) => [string, unknown][]): Promise<void> {
    return this.#inTurn(async () => {
      const dismissed = Object.fromEntries(change(Object.entries(this.#read())).slice(-MAX_REMEMBERED));
      await makeFolder(dirname(this.#path));
      await writeJsonFile(this.#path, { dismissed });
    });
  }
}
