import pLimit from "p-limit";
import { GatewayError } from "../contract/errors.ts";
import { readJsonFile, writeJsonFile } from "../files/json-file.ts";
import { MISSING, readFileStamp } from "../files/stamp.ts";
import { asNumber, asRecord, asString } from "../shared/json.ts";

export interface SessionMarks {
  pinnedAt?: number;
  archivedAt?: number;
  label?: string;
}

/** What the user has chosen about one program and its sessions. It lies in our own folder, and holds for every home. */
export class Preferences {
  readonly #path: string;
  readonly #oneAtATime = pLimit(1);
  #read: { stamp: string; stored: Record<string, unknown> | undefined } | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** Changes whenever they do, in this process or another. */
  refresh(): string {
    const stamp = readFileStamp(this.#path);
    if (this.#read?.stamp !== stamp) this.#read = { stamp, stored: stamp === MISSING ? {} : readJsonFile(this.#path) };
    return stamp;
  }

  get enabled(): boolean {
    this.refresh();
    return this.#read?.stored?.enabled !== false;
  }

  get problem(): string | undefined {
    return this.#read && !this.#read.stored
      ? `${this.#path} is damaged, so pins and names are missing. Correct or delete the file.`
      : undefined;
  }

  /** As of the last refresh. */
  marksOf(id: string): SessionMarks {
    const { pinnedAt, archivedAt, label } = asRecord(asRecord(this.#read?.stored?.sessions)[id]);
    return { pinnedAt: asNumber(pinnedAt), archivedAt: asNumber(archivedAt), label: asString(label) };
  }

  setEnabled(enabled: boolean): Promise<void> {
    return this.#change(() => ({ enabled }));
  }

  setMarks(id: string, marks: SessionMarks): Promise<void> {
    const isEmpty = Object.values(marks).every((value) => value === undefined);
    return this.#change(({ sessions }) => ({ sessions: { ...asRecord(sessions), [id]: isEmpty ? undefined : marks } }));
  }

  #change(edit: (stored: Record<string, unknown>) => object): Promise<void> {
    return this.#oneAtATime(async () => {
      this.refresh();
      const stored = this.#read?.stored;
      if (!stored)
        throw new GatewayError("storage", this.problem as string, {
          remedies: [{ kind: "show-file", path: this.#path }],
        });
      await writeJsonFile(this.#path, { ...stored, ...edit(stored) });
      this.refresh();
    });
  }
}
