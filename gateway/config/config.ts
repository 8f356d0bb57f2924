import { join } from "node:path";
import { GatewayError } from "../contract/errors.ts";
import { readFileStamp } from "../files/stamp.ts";
import { asRecord, isRecord } from "../shared/json.ts";
import { listAgentsIn } from "./agents.ts";
import { type CheckedConfig, checkConfig } from "./check.ts";
import { encodeConfigFile, merge, type RawConfig, valueAt } from "./config-file.ts";
import { type Expanded, findIncluded, readWithIncludes } from "./includes.ts";
import { findOpenClawConfig } from "./paths.ts";
import { type Config, configSchema } from "./schema.ts";
import { firstSet, readDotEnv, substituteVariables, type Variables, variablesInConfig } from "./variables.ts";

/** The two files as written, with what they include. */
interface Layers<Layer = RawConfig> {
  base: Layer;
  overlay: Layer;
}

interface Resolved extends CheckedConfig {
  homeVariables: Variables;
  borrowed: string[];
}

interface Loaded extends Resolved {
  /** Of each file that was read or looked for, taken before reading it. */
  stamps: Map<string, string>;
  files: Layers<Expanded>;
  /** A file cannot be read at all. The rest is then from the last time that all could. */
  error?: GatewayError;
}

/**
 * A home's settings, and the one place that works them out: `openclaw.json` overlaid by `tidemark.json`, with includes,
 * variables, aliases and both spellings of agents. They are read again whenever one of their files changes.
 */
export class HomeConfig {
  readonly basePath: string;
  readonly overlayPath: string;
  readonly #dotEnvPath: string;
  readonly #env: Variables;
  #loaded?: Loaded;

  constructor(home: string, env: Variables = {}) {
    this.basePath = findOpenClawConfig(home, env);
    this.overlayPath = join(home, "tidemark.json");
    this.#dotEnvPath = join(home, ".env");
    this.#env = env;
  }

  /** Throws if a file cannot be read. A bad value throws when it is read, and so stops only the work that needs it. */
  get(): Config {
    const { strict, error } = this.#load();
    if (error) throw error;
    return strict;
  }

  /** Never throws: a typing slip in a setting should not hide the user's sessions. */
  forBrowsing(): Config {
    return this.#load().lenient;
  }

  /** With each `${NAME}` as written, since its value may be a secret. */
  forShowing(): Config {
    const { error } = this.#load();
    return error ? configSchema.parse({}) : checkConfig(combine(this.layers()), String).lenient;
  }

  /** All that is wrong; or, given a dotted key, what stops the use of the settings under it. */
  problem(under?: string): string | undefined {
    const { error, badValues } = this.#load();
    const relevant = badValues.filter(({ path, isHarmless }) => {
      const key = `${path.join(".")}.`;
      return under === undefined || (!isHarmless && (key.startsWith(`${under}.`) || `${under}.`.startsWith(key)));
    });
    return error?.message ?? ([...new Set(relevant.map(({ message }) => message))].join("\n") || undefined);
  }

  layers(): Layers {
    const { base, overlay } = this.#load().files;
    return { base: base.value, overlay: overlay.value };
  }

  /** Every file that the settings come from, or would if it existed. */
  paths(): string[] {
    return [...this.#load().stamps.keys()];
  }

  /** As OpenClaw sees them: the user's environment, over the home's `.env`, over config's `env`. */
  variables(): Variables {
    return firstSet(this.#env, this.homeVariables());
  }

  homeVariables(): Variables {
    return this.#load().homeVariables;
  }

  /** The variables of the user's environment whose values are in the settings, and could leave with a request. */
  borrowedVariables(): string[] {
    return this.#load().borrowed;
  }

  /** The settings that this overlay would give. Throws if it would bring a bad value that is not there now. */
  checkOverlay(written: RawConfig): Config {
    // The limits come first: resolving recurses as deep as the value is nested.
    encodeConfigFile(this.overlayPath, written);
    const { files, error, badValues } = this.#load();
    if (error) throw error;
    const overlay = readWithIncludes(this.overlayPath, { roots: this.#includeRoots(), content: written });
    const known = new Set(badValues.map(({ message }) => message));
    const resolved = this.#resolve({ base: files.base, overlay });
    const added = resolved.badValues.find(({ message }) => !known.has(message));
    if (added) throw new GatewayError("config", added.message);
    return resolved.strict;
  }

  #load(): Loaded {
    const last = this.#loaded;
    if (last && [...last.stamps].every(([path, stamp]) => readFileStamp(path) === stamp)) return last;
    const stamps = new Map<string, string>();
    const onFile = (path: string): void => void stamps.set(path, readFileStamp(path));
    for (const path of [this.basePath, this.overlayPath, this.#dotEnvPath]) onFile(path);
    const unread = { value: {}, included: [] };
    const files: Layers<Expanded> = { base: unread, overlay: unread };
    try {
      const options = { roots: this.#includeRoots(), onFile };
      files.overlay = readWithIncludes(this.overlayPath, options);
      files.base = readWithIncludes(this.basePath, options);
      this.#loaded = { ...this.#resolve(files), stamps, files };
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      const defaults = { ...checkConfig({}, String), homeVariables: {}, borrowed: [] };
      this.#loaded = { ...(last ?? defaults), stamps, files, error };
    }
    return this.#loaded;
  }

  #includeRoots(): string | undefined {
    return firstSet(this.#env, readDotEnv(this.#dotEnvPath)).OPENCLAW_INCLUDE_ROOTS;
  }

  #resolve(files: Layers<Expanded>): Resolved {
    const layers = { base: files.base.value, overlay: files.overlay.value };
    const homeVariables = firstSet(readDotEnv(this.#dotEnvPath), variablesInConfig(merge(layers.base, layers.overlay)));
    const variables = firstSet(this.#env, homeVariables);
    const borrowed = new Set<string>();
    const written = combine(layers);
    const filledIn = substituteVariables(written, (name) => {
      if (variables[name] !== homeVariables[name]) borrowed.add(name);
      return variables[name];
    });
    const checked = checkConfig(asRecord(filledIn), (path) => this.#nameKey(files, written, path));
    return { ...checked, homeVariables, borrowed: [...borrowed] };
  }

  /** The file that a value came from, and its key as it is spelled there. */
  #nameKey({ base, overlay }: Layers<Expanded>, combined: RawConfig, path: PropertyKey[]): string {
    const isEntry = path[0] === "agents" && path[1] === "list" && valueAt(combined, ["agents", "entries"]);
    const id = isEntry ? String(valueAt(combined, [...path.slice(0, 3), "id"])) : undefined;
    const spelled = id ? ["agents", "entries", id, ...path.slice(3)] : path;
    const inList = spelled.findIndex((key) => typeof key === "number");
    const isOurs = valueAt(overlay.value, inList < 0 ? spelled : spelled.slice(0, inList)) !== undefined;
    const file = findIncluded(isOurs ? overlay : base, spelled) ?? (isOurs ? this.overlayPath : this.basePath);
    return `${file}: ${spelled.join(".")}`;
  }
}

/** One fresh copy of both files' sections that we use, with the agents in `agents.list`. */
function combine({ base, overlay }: Layers): RawConfig {
  // Plugins run code, so only our own file can name them.
  const merged = merge({ ...base, plugins: undefined }, overlay);
  const used = structuredClone(Object.fromEntries(Object.keys(configSchema.shape).map((key) => [key, merged[key]])));
  const { agents } = used;
  if (!isRecord(agents) || !isRecord(agents.entries)) return used;
  const ours = asRecord(overlay.agents);
  // A list replaces, also one that OpenClaw has respelled since.
  if (ours.list !== undefined && ours.entries === undefined)
    return { ...used, agents: { ...agents, entries: undefined } };
  const theirs = Object.fromEntries(listAgentsIn(structuredClone(base)).map((agent) => [asRecord(agent).id, agent]));
  const entries = merge(theirs, agents.entries);
  return { ...used, agents: { ...agents, list: listAgentsIn({ agents: { entries } }) } };
}
