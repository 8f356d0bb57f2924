import { existsSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import JSON5 from "json5";
import { GatewayError, messageOf } from "../contract/errors.ts";
import { replaceFile } from "../files/durable.ts";
import { isRecord } from "../shared/json.ts";

export const MAX_MEGABYTES = 4;
const MAX_NESTING = 100;

export type RawConfig = Record<string, unknown>;

/** A missing file is an empty one. */
export function readConfigFile(path: string): RawConfig {
  const value = existsSync(path) ? readJson5(path) : undefined;
  return value === undefined ? {} : requireObject(value, path);
}

/** Undefined for a blank file. */
export function readJson5(path: string): unknown {
  try {
    checkSize(statSync(path).size);
    const content = readFileSync(path, "utf8");
    const value: unknown = content.trim() ? JSON5.parse(content) : undefined;
    checkNesting(value);
    return value;
  } catch (error) {
    throw new GatewayError("config", `${path} cannot be read. ${messageOf(error)}\nCorrect the file and save it.`, {
      remedies: [{ kind: "show-file", path }],
    });
  }
}

export function requireObject(value: unknown, path: string): RawConfig {
  if (!isRecord(value)) throw new GatewayError("config", `${path}: ${basename(path)} should hold an object.`);
  return value;
}

export async function writeConfigFile(path: string, value: RawConfig): Promise<void> {
  await replaceFile(path, encodeConfigFile(path, value));
}

/** Refuses what could not be read back. */
export function encodeConfigFile(path: string, value: RawConfig): string {
  try {
    checkNesting(value);
    const content = `${JSON.stringify(value, null, 2)}\n`;
    checkSize(Buffer.byteLength(content));
    return content;
  } catch (error) {
    throw new GatewayError(
      "too-large",
      `With this change, ${path} could not be read. ${messageOf(error)} Nothing was changed.`,
    );
  }
}

function checkSize(bytes: number): void {
  if (bytes > MAX_MEGABYTES * 2 ** 20) throw new Error(`It is larger than ${MAX_MEGABYTES} MB.`);
}

function checkNesting(value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_NESTING) throw new Error(`It is nested more than ${MAX_NESTING} levels deep.`);
  for (const inner of Object.values(value)) checkNesting(inner, depth + 1);
}

/** Objects merge key by key. Any other value replaces, and so does a list unless lists are joined. */
export function merge(base: RawConfig, overlay: RawConfig, lists: "replace" | "join" = "replace"): RawConfig {
  const merged = Object.entries(overlay).map(([key, value]) => {
    const under = base[key];
    if (lists === "join" && Array.isArray(under) && Array.isArray(value)) return [key, [...under, ...value]];
    return [key, isRecord(under) && isRecord(value) ? merge(under, value, lists) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

export function valueAt(raw: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((value, key) => (typeof value === "object" && value ? Reflect.get(value, key) : undefined), raw);
}
