import { delimiter, dirname, isAbsolute, resolve } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import { isInside, realPathOf } from "../files/paths.ts";
import { statIfPresent } from "../files/stamp.ts";
import { isRecord } from "../json.ts";
import { MAX_MEGABYTES, merge, type RawConfig, readConfigFile, readJson5, requireObject } from "./config-file.ts";
import { resolveUserPath } from "./paths.ts";

/** OpenClaw's own limit. */
const MAX_DEPTH = 10;
/** A file counts each time that it is included, since ten files that each include the next ten times are billions. */
const MAX_INCLUDES = 1000;

export interface IncludeOptions {
  /** `OPENCLAW_INCLUDE_ROOTS`: where included files may be, besides the config's own folder. */
  roots?: string;
  /** Called before each included file is read, also for one that turns out to be missing. */
  onFile?(path: string): void;
  /** Stands for the file's own content. */
  content?: RawConfig;
}

/** A config file with each `$include` replaced by what it names, by OpenClaw's rules. */
export function readWithIncludes(configPath: string, { roots = "", onFile, content }: IncludeOptions): RawConfig {
  const named = roots.split(delimiter).filter((root) => isAbsolute(root) || root.startsWith("~"));
  const folders = [dirname(configPath), ...named].map((folder) => realPathOf(resolveUserPath(".", folder)));
  const total = { files: 0, bytes: 0 };

  /** `chain` runs from the file that holds `value` back to the config. */
  function expand(value: unknown, chain: [string, ...string[]]): unknown {
    if (Array.isArray(value)) return value.map((item) => expand(item, chain));
    if (!isRecord(value)) return value;
    const { $include, ...siblings } = value;
    const own = Object.fromEntries(Object.entries(siblings).map(([key, inner]) => [key, expand(inner, chain)]));
    if ($include === undefined) return own;
    const parts = [$include].flat().map((name) => include(name, chain));
    if (parts.length > 0 && Object.keys(own).length === 0 && parts.every(Array.isArray)) return parts.flat();
    if (parts.length === 1 && Object.keys(own).length === 0) return parts[0];
    if (!parts.every(isRecord)) throw refusal(chain, "joins files and keys, so each file should hold an object");
    return [...parts, own].reduce((merged, part) => merge(merged, part, "join"));
  }

  function include(name: unknown, chain: [string, ...string[]]): unknown {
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
    return expand(readJson5(path), [path, ...chain]);
  }

  function look(path: string, chain: string[]): { size: number } {
    try {
      const real = realPathOf(path);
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

  return requireObject(expand(content ?? readConfigFile(configPath), [configPath]), configPath);
}

function refusal([file]: string[], why: string): GatewayError {
  return new GatewayError("config", `${file}: $include ${why}.`);
}
