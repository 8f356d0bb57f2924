import { mkdir, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { replaceFile } from "../files/durable.ts";
import { readJsonFile } from "../files/json-file.ts";

const FILE = "before.json";

/** What Off must know, beyond our own entries, to leave a program's folder as it was. It holds no settings. */
export interface OriginalState {
  /** The first folder that had to be made. */
  madeFolder?: string;
  /** What the file held, if that was only white space. Null if there was no file. */
  blank?: string | null;
  /** The lists and objects that were there already, by their paths. */
  present?: string[];
  /** The settings that had no value and were given one, by their paths. */
  unset?: string[];
}

export function readBefore(folder: string): OriginalState {
  return readJsonFile(join(folder, FILE)) ?? {};
}

export async function recordBefore(folder: string, before: OriginalState): Promise<void> {
  await replaceFile(join(folder, FILE), JSON.stringify(before));
}

/** Makes the folder that `file` needs, and records how things were. */
export async function prepareFor(file: string, folder: string, before: OriginalState = {}): Promise<void> {
  const madeFolder = (await mkdir(dirname(file), { recursive: true, mode: 0o700 })) ?? readBefore(folder).madeFolder;
  await recordBefore(folder, { ...before, madeFolder });
}

/** Deletes a file that we made, and the folders that we made for it if nothing else has come to live there. */
export async function removeMade(file: string, { madeFolder }: OriginalState): Promise<void> {
  await rm(file, { force: true });
  for (let path = dirname(file); madeFolder && path.startsWith(madeFolder); path = dirname(path))
    await rmdir(path).catch(() => undefined);
}
