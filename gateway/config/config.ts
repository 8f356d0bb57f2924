import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import JSON5 from "json5";
import { GatewayError, messageOf } from "../contract/errors.ts";
import { replaceFile } from "../files/durable.ts";
import { stampOf } from "../files/stamp.ts";
import { isRecord } from "../json.ts";
import { type Config, configSchema } from "./schema.ts";

const MAX_MEGABYTES = 4;
const MAX_NESTING = 100;

export type RawConfig = Record<string, unknown>;

interface Loaded {
  stamp: string;
  config: Config;
  layers: { base: RawConfig; overlay: RawConfig };
  error?: GatewayError;
}

/** A home's `openclaw.json` overlaid by its `tidemark.json`, read again whenever either changes. */
export class HomeConfig {
  readonly basePath: string;
  readonly overlayPath: string;
  #loaded?: Loaded;

  constructor(home: string, basePath?: string) {
    const candidates = ["openclaw.json", "clawdbot.json"].map((name) => join(home, name));
    this.basePath = basePath ?? candidates.find(existsSync) ?? join(home, "openclaw.json");
    this.overlayPath = join(home, "tidemark.json");
  }

  /** Throws if either file is bad. */
  get(): Config {
    const { config, error } = this.#load();
    if (error) throw error;
    return config;
  }

  /** The last good config, or the defaults: a typing slip in a setting should not hide the user's sessions. */
  forBrowsing(): Config {
    return this.#load().config;
  }

  problem(): string | undefined {
    return this.#load().error?.message;
  }

  /** The two files as written. */
  layers(): Loaded["layers"] {
    return this.#load().layers;
  }

  #load(): Loaded {
    const stamp = `${stampOf(this.basePath)} ${stampOf(this.overlayPath)}`;
    if (this.#loaded?.stamp === stamp) return this.#loaded;
    const layers: Loaded["layers"] = { base: {}, overlay: {} };
    try {
      layers.overlay = readConfigFile(this.overlayPath);
      layers.base = readConfigFile(this.basePath);
      this.#loaded = { stamp, layers, config: this.resolve(layers) };
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      this.#loaded = { stamp, layers, error, config: this.#loaded?.config ?? configSchema.parse({}) };
    }
    return this.#loaded;
  }

  /** Merges and checks two layers. A bad value is blamed on the file that it came from. */
  resolve({ base, overlay }: Loaded["layers"]): Config {
    // Plugins run code, so only our own file can name them.
    const parsed = configSchema.safeParse(merge({ ...base, plugins: undefined }, overlay));
    if (parsed.success) return parsed.data;
    const problems = parsed.error.issues.map(({ path, message }) => {
      const file = setsPath(overlay, path) ? this.overlayPath : this.basePath;
      return `${file}: ${path.join(".")} should be ${message}.`;
    });
    throw new GatewayError("config", problems.join("\n"));
  }
}

export function readConfigFile(path: string): RawConfig {
  if (!existsSync(path)) return {};
  let value: unknown;
  try {
    checkSize(statSync(path).size);
    const content = readFileSync(path, "utf8");
    value = content.trim() ? JSON5.parse(content) : {};
    checkNesting(value);
  } catch (error) {
    throw new GatewayError("config", `${path} cannot be read. ${messageOf(error)}`);
  }
  if (!isRecord(value)) throw new GatewayError("config", `${path}: ${basename(path)} should hold an object.`);
  return value;
}

/** Refuses to write what could not be read back. */
export async function writeConfigFile(path: string, value: RawConfig): Promise<void> {
  let content: string;
  try {
    checkNesting(value);
    content = `${JSON.stringify(value, null, 2)}\n`;
    checkSize(Buffer.byteLength(content));
  } catch (error) {
    throw new GatewayError(
      "too-large",
      `With this change, ${path} could not be read. ${messageOf(error)} Nothing was changed.`,
    );
  }
  await replaceFile(path, content);
}

function checkSize(bytes: number): void {
  if (bytes > MAX_MEGABYTES * 2 ** 20) throw new Error(`It is larger than ${MAX_MEGABYTES} MB.`);
}

function checkNesting(value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_NESTING) throw new Error(`It is nested more than ${MAX_NESTING} levels deep.`);
  for (const inner of Object.values(value)) checkNesting(inner, depth + 1);
}

/** Objects merge key by key; a list or any other value replaces. */
export function merge(base: RawConfig, overlay: RawConfig): RawConfig {
  const merged = Object.entries(overlay).map(([key, value]) => {
    const under = base[key];
    return [key, isRecord(under) && isRecord(value) ? merge(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

function setsPath(raw: unknown, [key, ...rest]: PropertyKey[]): boolean {
  if (key === undefined || !isRecord(raw)) return raw !== undefined;
  return setsPath(raw[String(key)], rest);
}
