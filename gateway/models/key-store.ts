import { readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { GatewayError } from "../contract/errors.ts";
import { replaceFile } from "../files/durable.ts";
import { statIfPresent } from "../files/stamp.ts";

export function checkKey(key: string): void {
  if (!/^[!-~]+$/.test(key)) {
    throw new GatewayError("invalid", "That key holds a space or an unusual character. Paste only the key itself.");
  }
}

/** The user's API keys, a file each, so that the app and the command line never overwrite one another's. */
export class KeyStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A provider's id, or "provider:name" for a further key of its. */
  names(): string[] {
    const files = statIfPresent(this.#folder) ? readdirSync(this.#folder) : [];
    return files.flatMap((file) => (file.endsWith(".key") ? percentDecode(file.slice(0, -".key".length)) : [])).sort();
  }

  get(name: string): string | undefined {
    const path = this.#pathOf(name);
    return (statIfPresent(path) && readFileSync(path, "utf8").trim()) || undefined;
  }

  async set(name: string, key: string): Promise<void> {
    checkKey(key);
    await replaceFile(this.#pathOf(name), key);
  }

  remove(name: string): Promise<void> {
    return rm(this.#pathOf(name), { force: true });
  }

  #pathOf(name: string): string {
    return join(this.#folder, `${encodeURIComponent(name.toLowerCase()).slice(0, 200)}.key`);
  }
}
