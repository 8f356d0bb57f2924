import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { GatewayError } from "../../contract/errors.ts";
import { replaceFile } from "../../files/durable.ts";
import { resolveRealPath } from "../../files/paths.ts";
import { MISSING, readFileStamp } from "../../files/stamp.ts";
import { archivedName } from "./file-names.ts";
import type { SessionRow } from "./row.ts";
import { StoreEncoder } from "./store-encoder.ts";
import { readStoreFile, recoverRows, type StoreContent } from "./store-file.ts";

const MAX_ATTEMPTS = 20;
/** An editor empties or moves a file as it saves it, so damage must last this long before we write over it. */
const SAVE_MS = 300;

/** The store as one change sees it. What it sets counts only if the change returns and the write succeeds. */
export interface StoreDraft {
  get(key: string): SessionRow | undefined;
  set(key: string, row: SessionRow): void;
  delete(key: string): void;
  entries(): Iterable<[string, SessionRow]>;
}

export interface StoreOptions {
  path: string;
  agentId: string;
  now: () => number;
  /** Resolves once this process may write the home. */
  claim: () => Promise<void>;
  /** Throws if it no longer may. */
  checkClaim: () => void;
  /** With no keys: the file was changed by someone else. */
  onChange: (keys?: string[]) => void;
}

type Changes = Map<string, SessionRow | undefined>;

interface Pending {
  apply: (draft: StoreDraft) => void;
  resolve: () => void;
  reject: (error: unknown) => void;
}

class EditedMeanwhile extends Error {}

/** One agent's `sessions.json` and its only writer. Changes that arrive together share one write. */
export class SessionStore {
  readonly path: string;
  /** Rises whenever the rows change. */
  revision = 0;
  readonly #options: StoreOptions;
  readonly #encoder = new StoreEncoder();
  readonly #queue = pLimit(1);
  #content: StoreContent = { rows: new Map(), others: new Map() };
  #stamp: string | undefined;
  #damage: string | undefined;
  #pending: Pending[] = [];
  /** The stamp of the damaged file that has been copied aside. */
  #setAside: string | undefined;

  constructor(options: StoreOptions) {
    this.path = options.path;
    this.#options = options;
  }

  async rows(): Promise<ReadonlyMap<string, SessionRow>> {
    if (readFileStamp(this.path) !== this.#stamp) await this.#queue(() => this.#refresh());
    return this.#content.rows;
  }

  /** While set, rows are a reconstruction, and no transcript may be taken for an orphan. */
  problem(): string | undefined {
    if (!this.#damage) return undefined;
    const kept =
      this.#stamp === MISSING ? "" : " The file will be set aside, not overwritten, before the first change.";
    return `${this.path} cannot be used (${this.#damage}), so its sessions are listed as far as they could be recovered.${kept}`;
  }

  /** The keys whose values are not rows. */
  otherKeys(): string[] {
    return [...this.#content.others.keys()];
  }

  /** Sets a damaged file aside and writes the recovered rows, as any change would. */
  repair(): Promise<void> {
    // Deleting a key that no store has is a change that changes nothing.
    return this.updateSessionStore((draft) => void (this.#damage && draft.delete(randomUUID())));
  }

  /** Resolves when the change is durable. `change` runs again if a person edits the file meanwhile. */
  async updateSessionStore<Result>(change: (draft: StoreDraft) => Result): Promise<Result> {
    await this.#options.claim();
    let result: Result;
    return new Promise((resolve, reject) => {
      const apply = (draft: StoreDraft): void => {
        result = change(draft);
      };
      this.#pending.push({ apply, resolve: () => resolve(result), reject });
      void this.#queue(() => this.#flush());
    });
  }

  updateSessionStoreEntry(
    key: string,
    change: (row: SessionRow, draft: StoreDraft) => Partial<SessionRow>,
  ): Promise<SessionRow> {
    return this.updateSessionStore((draft) => {
      const row = draft.get(key);
      if (!row)
        throw new GatewayError("not-found", `There is no session ${key}.`, {
          remedies: [{ kind: "list", of: "sessions" }],
        });
      const changed = { ...row, ...change(row, draft) };
      draft.set(key, changed);
      return changed;
    });
  }

  async #refresh(): Promise<void> {
    const stamp = readFileStamp(this.path);
    if (stamp === this.#stamp) return;
    const first = this.#stamp === undefined;
    const read = readStoreFile(this.path);
    if (read && "rows" in read) {
      this.#content = read;
      this.#damage = undefined;
    } else {
      // Rows read before the damage still have their keys, which recovered ones cannot.
      if (this.#content.rows.size === 0)
        this.#content.rows = await recoverRows(dirname(this.path), this.#options.agentId);
      this.#damage = read?.damage ?? (this.#content.rows.size > 0 ? "it is missing" : undefined);
    }
    this.#stamp = stamp;
    this.revision++;
    if (!first) this.#options.onChange();
  }

  async #flush(): Promise<void> {
    const batch = this.#pending;
    this.#pending = [];
    for (let attempt = 1; batch.length > 0; attempt++) {
      try {
        await this.#refresh();
        const changes: Changes = new Map();
        const settlements = batch.map((pending) => this.#applyTo(changes, pending));
        if (changes.size > 0) await this.#write(changes);
        for (const settle of settlements) settle();
        return;
      } catch (error) {
        if (error instanceof EditedMeanwhile && attempt < MAX_ATTEMPTS) continue;
        const busy = new GatewayError(
          "busy",
          `${this.path} keeps being changed by another program. Close that program, then try again.`,
        );
        for (const { reject } of batch) reject(error instanceof EditedMeanwhile ? busy : error);
        return;
      }
    }
  }

  /** Adds one change to the batch's, unless it throws. Returns how to answer its caller after the write. */
  #applyTo(changes: Changes, { apply, resolve, reject }: Pending): () => void {
    const own: Changes = new Map();
    const { rows } = this.#content;
    try {
      apply({
        get: (key) => ([own, changes].find((layer) => layer.has(key)) ?? rows).get(key),
        set: (key, row) => own.set(key, row),
        delete: (key) => own.set(key, undefined),
        entries: () => overlay(rows, new Map([...changes, ...own])),
      });
    } catch (error) {
      return () => reject(error);
    }
    for (const [key, row] of own) changes.set(key, row);
    return resolve;
  }

  async #write(changes: Changes): Promise<void> {
    const { rows, others } = this.#content;
    if (this.#damage) await this.#setDamageAside();
    const content = this.#encoder.encode(
      overlay(rows, changes),
      new Map([...others].filter(([key]) => !changes.has(key))),
    );
    this.#stamp = await replaceFile(resolveRealPath(this.path), content, () => this.#checkUnchanged());
    for (const [key, row] of changes) {
      others.delete(key);
      if (row) rows.set(key, row);
      else rows.delete(key);
    }
    const repaired = this.#damage !== undefined;
    this.#damage = undefined;
    this.revision++;
    this.#options.onChange(repaired ? undefined : [...changes.keys()]);
  }

  async #setDamageAside(): Promise<void> {
    await sleep(SAVE_MS);
    this.#checkUnchanged();
    if (this.#stamp === MISSING || this.#stamp === this.#setAside) return;
    await replaceFile(archivedName(this.path, "damaged", this.#options.now()), createReadStream(this.path));
    this.#setAside = this.#stamp;
  }

  #checkUnchanged(): void {
    this.#options.checkClaim();
    if (readFileStamp(this.path) !== this.#stamp) throw new EditedMeanwhile();
  }
}

function overlay(rows: ReadonlyMap<string, SessionRow>, changes: Changes): [string, SessionRow][] {
  const members: [string, SessionRow][] = [];
  rows.forEach((stored, key) => {
    const row = changes.has(key) ? changes.get(key) : stored;
    if (row) members.push([key, row]);
  });
  for (const [key, row] of changes) if (row && !rows.has(key)) members.push([key, row]);
  return members;
}
