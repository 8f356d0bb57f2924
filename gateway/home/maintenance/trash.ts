import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { RemovalRule } from "../../contract/maintenance.ts";
import { linkFiles } from "../../files/durable.ts";
import { ignoreMissing } from "../../files/errors.ts";
import { readJsonFile, writeJsonFile } from "../../files/json-file.ts";
import { fileNameOf } from "../../files/paths.ts";
import { isAgentId } from "../../sessions/keys.ts";
import { isRow, type SessionRow } from "../store/row.ts";

const MANIFEST = "manifest.json";
const BATCH = /^\d{8}T\d{6}-[\da-f]{8}$/;

const fileName = z.string().refine((name) => name === fileNameOf(name) && !/^\.*$/.test(name));
const entrySchema = z.object({
  id: z.string(),
  agentId: z.string().refine(isAgentId),
  /** Only for a store outside the home. */
  storePath: z.string().optional(),
  session: z.object({ key: z.string(), storeKey: z.string(), row: z.custom<SessionRow>(isRow) }).optional(),
  title: z.string(),
  rule: z.custom<RemovalRule>((rule) => typeof rule === "string"),
  reason: z.string(),
  deletedAt: z.number(),
  /** No person's words are known to be in it. */
  automated: z.boolean(),
  /** What left the sessions folder. */
  files: z.array(fileName),
  bytes: z.number(),
  /** What it shares with other sessions. The Trash holds these too, so it can be restored whatever becomes of them. */
  shared: z.array(fileName),
});
const manifestSchema = z.object({ entries: z.array(entrySchema) });

export type TrashEntry = z.output<typeof entrySchema>;

export function namesIn({ files, shared }: Pick<TrashEntry, "files" | "shared">): string[] {
  return [...files, ...shared];
}

/**
 * `tidemark/trash/<batch>/` holds a manifest and `files/`. Files are linked in before the manifest is written, and
 * leave their folder only after it, so a crash at any step leaves each in at least one place that lists it.
 */
export class Trash {
  readonly folder: string;
  readonly #onChange: () => void;

  constructor(ourFolder: string, onChange: () => void) {
    this.folder = join(ourFolder, "trash");
    this.#onChange = onChange;
  }

  /** Newest first. */
  async entries(): Promise<TrashEntry[]> {
    const entries = (await this.#batches()).flatMap((batch) => this.#read(batch) ?? []);
    return entries.sort((a, b) => b.deletedAt - a.deletedAt);
  }

  /** Batches with no usable manifest. They are never erased, as nothing says that their files are anywhere else. */
  async unlisted(): Promise<string[]> {
    return (await this.#batches()).filter((batch) => !this.#read(batch)).map((batch) => join(this.folder, batch));
  }

  filesOf({ id }: Pick<TrashEntry, "id">): string {
    return join(this.folder, batchOf(id), "files");
  }

  /** Holds the files of these entries, which stay in `folder` too. */
  async add(folder: string, drafts: readonly Omit<TrashEntry, "id">[]): Promise<TrashEntry[]> {
    const time = new Date(drafts[0]?.deletedAt ?? 0).toISOString().replace(/[-:]|\..+/g, "");
    const batch = `${time}-${randomBytes(4).toString("hex")}`;
    const entries = drafts.map((draft, index) => ({ id: `${batch}.${index}`, ...draft }));
    try {
      const names = [...new Set(entries.flatMap(namesIn))];
      await linkFiles(folder, join(this.folder, batch, "files"), new Map(names.map((name) => [name, name])));
      await writeJsonFile(join(this.folder, batch, MANIFEST), { entries });
    } catch (error) {
      await rm(join(this.folder, batch), { recursive: true, force: true });
      throw error;
    }
    return entries;
  }

  /** Whole batches go first: they need no write, and so make room on a full disk for the rest. */
  async erase(doomed: readonly TrashEntry[]): Promise<void> {
    const ids = new Set(doomed.map(({ id }) => id));
    const batches = [...new Set([...ids].map(batchOf))].flatMap((batch) => {
      const entries = this.#read(batch);
      return entries ? [{ batch, entries, left: entries.filter(({ id }) => !ids.has(id)) }] : [];
    });
    try {
      for (const { batch, entries, left } of batches.sort((a, b) => a.left.length - b.left.length)) {
        const needed = new Set(left.flatMap(namesIn));
        // Files before their listing: what the user had erased must not linger unlisted.
        for (const name of new Set(entries.flatMap(namesIn))) {
          if (!needed.has(name)) await rm(join(this.folder, batch, "files", name), { force: true });
        }
        if (left.length > 0) await writeJsonFile(join(this.folder, batch, MANIFEST), { entries: left });
        else await rm(join(this.folder, batch), { recursive: true, force: true });
      }
    } finally {
      if (batches.length > 0) this.announce();
    }
  }

  /** Erases some of these entries' files, and keeps the entries. */
  async dropFiles(entries: readonly TrashEntry[], isDropped: (name: string) => boolean): Promise<void> {
    for (const entry of entries) {
      for (const name of namesIn(entry).filter(isDropped)) await rm(join(this.filesOf(entry), name), { force: true });
    }
  }

  /** The names of an entry's files that the Trash does hold. */
  heldFor(entry: TrashEntry): string[] {
    return namesIn(entry).filter((name) => existsSync(join(this.filesOf(entry), name)));
  }

  announce(): void {
    this.#onChange();
  }

  async #batches(): Promise<string[]> {
    return ((await readdir(this.folder).catch(ignoreMissing)) ?? []).filter((name) => BATCH.test(name));
  }

  #read(batch: string): TrashEntry[] | undefined {
    const entries = manifestSchema.safeParse(readJsonFile(join(this.folder, batch, MANIFEST))).data?.entries;
    return entries?.every(({ id }) => batchOf(id) === batch) ? entries : undefined;
  }
}

function batchOf(id: string): string {
  return id.slice(0, id.lastIndexOf("."));
}
