import type { Inventory, StoredFile } from "./inventory.ts";
import type { RemovalReason } from "./plan-rows.ts";

/** One session or one file that is to go to the Trash. */
export interface PlannedRemoval extends RemovalReason {
  /** As the store spells it. Absent for a file that goes by itself. */
  storeKey?: string;
  /** What leaves the folder with it. */
  files: StoredFile[];
}

export function sumBytes(files: Iterable<{ bytes: number }>): number {
  let total = 0;
  for (const { bytes } of files) total += bytes;
  return total;
}

/** A growing list of removals, in which a shared file goes only with the last session that needs it. */
export class Removals {
  readonly list: PlannedRemoval[] = [];
  /** What the folder would still hold. */
  bytesLeft: number;
  readonly #inventory: Inventory;
  readonly #keys = new Set<string>();
  readonly #names = new Set<string>();
  readonly #ownersGone = new Map<string, number>();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    this.bytesLeft = sumBytes(inventory.files.values());
  }

  addSession(storeKey: string, verdict: RemovalReason): void {
    if (this.#keys.has(storeKey)) return;
    const { rows, holdings, owners, files } = this.#inventory;
    this.#keys.add(storeKey);
    const released = (holdings.get(storeKey)?.names ?? []).filter((name) => {
      const gone = (this.#ownersGone.get(name) ?? 0) + 1;
      this.#ownersGone.set(name, gone);
      return gone === owners.get(name)?.length && !this.#names.has(name);
    });
    this.bytesLeft -= Buffer.byteLength(JSON.stringify(rows.get(storeKey)));
    this.#add({ ...verdict, storeKey, files: released.flatMap((name) => files.get(name) ?? []) });
  }

  addFile(file: StoredFile, verdict: RemovalReason): void {
    if (!this.#names.has(file.name)) this.#add({ ...verdict, files: [file] });
  }

  #add(removal: PlannedRemoval): void {
    for (const { name } of removal.files) this.#names.add(name);
    this.bytesLeft -= sumBytes(removal.files);
    this.list.push(removal);
  }
}
