import { readJsonFile, writeJsonFile } from "../files/json-file.ts";
import { asNumber, asRecord } from "../json.ts";
import { DAY } from "../units.ts";

/** Servers get restarted with other windows, and one that grew never says so in an error. */
const TRUSTED_FOR_MS = 7 * DAY;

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
    await writeJsonFile(this.#path, this.#known);
  }

  #load(): Record<string, unknown> {
    this.#known ??= readJsonFile(this.#path) ?? {};
    return this.#known;
  }
}
