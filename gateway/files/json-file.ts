import { readFileSync } from "node:fs";
import { parseRecord } from "../shared/json.ts";
import { replaceFile } from "./durable.ts";
import { ignoreMissing } from "./errors.ts";

/** One of our own small JSON files; undefined if it is missing or holds no object. */
export function readJsonFile(path: string): Record<string, unknown> | undefined {
  try {
    return parseRecord(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    return ignoreMissing(error);
  }
}

export async function writeJsonFile(path: string, value: unknown): Promise<void> {
  await replaceFile(path, `${JSON.stringify(value, null, 2)}\n`);
}
