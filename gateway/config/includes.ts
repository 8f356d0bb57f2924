import { delimiter, dirname, isAbsolute, resolve } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import { isInside, resolveRealPath } from "../files/paths.ts";
import { statIfPresent } from "../files/stamp.ts";
import { isRecord } from "../shared/json.ts";
import {
  MAX_MEGABYTES,
  merge,
  type RawConfig,
  readConfigFile,
  readJson5,
  requireObject,
  valueAt,
} from "./config-file.ts";
import { resolveUserPath } from "./paths.ts";

/** OpenClaw's own limit. */
const MAX_DEPTH = 10;
/** A file counts each time that it is included, since ten files that each include the next ten times are billions. */
const MAX_INCLUDES = 1000;

interface IncludedFile {
  path: string;
  /** The key at which it was included. */
  at: PropertyKey[];
  value: unknown;
}

export interface Expanded {
  value: RawConfig;
  /** Each comes before the file that includes it. */
  included: IncludedFile[];
}

export interface IncludeOptions {
  /** `OPENCLAW_INCLUDE_ROOTS`: where included files may be, besides the config's own folder. */
  roots?: string;
  /** Called before each included file is read, also for one that turns out to be missing. */
  onFile?(path: string): void;
  /** Stands for the file's own content. */
  content?: RawConfig;
}

/** A config file with each `$include` replaced by what it names, by OpenClaw's rules. */
export function readWithIncludes(configPath: string, { roots = "", onFile, content }: IncludeOptions): Expanded {
  const named = roots.split(delimiter).filter((root) => isAbsolute(root) || root.startsWith("~"));
  const folders = [dirname(configPath), ...named].map((folder) => resolveRealPath(resolveUserPath(".", folder)));
  const included: IncludedFile[] = [];
  const total = { files: 0, bytes: 0 };

  /** `chain` runs from the file that holds `value` back to the config. */
  function expand(value: unknown, at: PropertyKey[], chain: [string, ...string[]]): unknown {
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...at, index], chain));
    if (!isRecord(value)) return value;
    const { $include, ...siblings } = value;
    const own = Object.fromEntries(
      Object.entries(siblings).map(([key, inner]) => [key, expand(inner, [...at, key], chain)]),
    );
    if ($include === undefined) return own;
    const parts = [$include].flat().map((name) => include(name, at, chain));
    if (parts.length > 0 && Object.keys(own).length === 0 && parts.every(Array.isArray)) return parts.flat();
    if (parts.length === 1 && Object.keys(own).length === 0) return parts[0];
    if (!parts.every(isRecord)) throw refusal(chain, "joins files and keys, so each file should hold an object");
    return [...parts, own].reduce((merged, part) => merge(merged, part, "join"));
  }

  function include(name: unknown, at: PropertyKey[], chain: [string, ...string[]]): unknown {
    if (typeof name !== "string" || name.includes("\0")) throw refusal(chain, "should be a path, or a list of paths");
    const path = resolve(dirname(chain[0]), name);
    if (chain.includes(path)) throw refusal(chain, `leads back to ${path}`);
    if (chain.length > MAX_DEPTH) throw refusal(chain, `is nested more than ${MAX_DEPTH} files deep`);
    const stats = look(path, chain);
    total.files += 1;
    total.bytes += stats.size;
    if (total.files > MAX_INCLUDES || total.bytes > MAX_MEGABYTES * 2 ** 20) {
      throw refusal(chain, `brings the included files to more than ${MAX_INCLUDES}, or more than ${MAX_MEGABYTES} MB`);
    }
    const written = readJson5(path);
    // A failed save leaves one, and the defaults in its place might prune what it kept.
    if (written === undefined) throw refusal(chain, `names ${path}, which is empty`);
    const value = expand(written, at, [path, ...chain]);
    included.push({ path, at, value });
    return value;
  }

  function look(path: string, chain: string[]): { size: number } {
    try {
      const real = resolveRealPath(path);
      if (!folders.some((folder) => isInside(folder, real))) {
        throw refusal(chain, `names ${real}, outside the config's folder. Add its folder to OPENCLAW_INCLUDE_ROOTS`);
      }
      const stats = statIfPresent(path);
      onFile?.(path);
      if (stats?.isFile()) return stats;
    } catch (error) {
      if (error instanceof GatewayError) throw error;
    }
    throw refusal(chain, `names ${path}, but no file can be read there`);
  }

  const value = expand(content ?? readConfigFile(configPath), [], [configPath]);
  return { value: requireObject(value, configPath), included };
}

/** The included file that gave a key its value, if one did. */
export function findIncluded({ value, included }: Expanded, key: PropertyKey[]): string | undefined {
  const wanted = valueAt(value, key);
  return included.find(
    (file) =>
      file.at.every((step, index) => step === key[index]) && valueAt(file.value, key.slice(file.at.length)) === wanted,
  )?.path;
}

function refusal([file]: string[], why: string): GatewayError {
  return new GatewayError("config", `${file}: $include ${why}.`);
}
