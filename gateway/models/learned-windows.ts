import { readFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { statIfPresent } from "../files/stamp.ts";
import { asNumber, asRecord, parseRecord } from "../json.ts";

/** Servers get restarted with other windows, and one that grew never says so in an error. */
const TRUSTED_FOR_MS = 7 * 24 * 3_600_000;

/** The windows that servers have told us, kept in the cache so that the gauge is right after a restart. */
export class LearnedWindows {
  readonly #path: string;
  #known?: Record<string, unknown>;

  constructor(path: string) {
    this.#path = path;
  }

  get(baseUrl: string, id: string): number | undefined {
    const { window, at } = asRecord(this.#load()[`${baseUrl} ${id}`]);
    return Date.now() - (asNumber(at) ?? 0) < TRUSTED_FOR_MS ? asNumber(window) : undefined;
  }

  async set(baseUrl: string, id: string, window: number): Promise<void> {
    this.#load()[`${baseUrl} ${id}`] = { window, at: Date.now() };
    await mkdir(dirname(this.#path), { recursive: true, mode: 0o700 });
    await writeFile(this.#path, JSON.stringify(this.#known), { mode: 0o600 });
  }

  #load(): Record<string, unknown> {
    this.#known ??= (statIfPresent(this.#path) && parseRecord(readFileSync(this.#path, "utf8"))) || {};
    return this.#known;
  }
}
