import { type RawConfig, valueAt } from "../../config/config-file.ts";
import { asArray, asRecord, isRecord } from "../../shared/json.ts";
import type { OriginalState } from "../undo.ts";

export const PLUGIN_ID = "tidemark";
/** What must exist to hold our settings, and goes again with them unless it was there before. */
const CONTAINERS = [
  ...["plugins", "plugins.entries", "plugins.load", "plugins.load.paths"],
  ...["agents", "agents.defaults", "agents.defaults.compaction"],
];
export const MODE = "agents.defaults.compaction.mode";

/** A JSON merge patch: objects merge, lists replace, and null deletes. */
export interface SettingsPatch {
  patch: RawConfig;
  /** The lists that lose an item, which OpenClaw wants named. */
  replacePaths: string[];
}

interface PluginSettings {
  paths: unknown[];
  /** Empty allows every plugin. */
  allow: unknown[];
  entry: Record<string, unknown> | undefined;
}

function readSettings(config: RawConfig): PluginSettings {
  const { load, allow, entries } = asRecord(config.plugins);
  const entry = asRecord(entries)[PLUGIN_ID];
  return { paths: asArray(asRecord(load).paths), allow: asArray(allow), entry: isRecord(entry) ? entry : undefined };
}

export function isListed(config: RawConfig, path: string): boolean {
  return readSettings(config).paths.includes(path);
}

export function listContainers(config: RawConfig): string[] {
  return CONTAINERS.filter((name) => valueAt(config, name.split(".")) !== undefined);
}

/** A choice of the user's about all plugins, or a ban on ours. The switch does not override it. */
export function findBan(config: RawConfig): string | undefined {
  const { enabled, deny } = asRecord(config.plugins);
  if (enabled === false)
    return "OpenClaw's plugins are switched off. To switch them on, run `openclaw config set plugins.enabled true`";
  return asArray(deny).includes(PLUGIN_ID)
    ? `Take "${PLUGIN_ID}" out of plugins.deny in OpenClaw's settings.`
    : undefined;
}

/** Undefined if the settings already have OpenClaw run the plugin at `path`. */
export function patchOn(config: RawConfig, path: string, setsMode = false): SettingsPatch | undefined {
  const { paths, allow, entry } = readSettings(config);
  const hooks = asRecord(entry?.hooks);
  const isBarred = hooks.allowPromptInjection === false;
  const consents = { allowConversationAccess: true, ...(isBarred && { allowPromptInjection: true }) };
  const hasConsent = entry?.enabled === true && hooks.allowConversationAccess === true && !isBarred;
  const plugins = {
    ...(!paths.includes(path) && { load: { paths: [...paths, path] } }),
    ...(allow.length > 0 && !allow.includes(PLUGIN_ID) && { allow: [...allow, PLUGIN_ID] }),
    ...(!hasConsent && { entries: { [PLUGIN_ID]: { enabled: true, hooks: consents } } }),
  };
  const agents = setsMode && { agents: { defaults: { compaction: { mode: "safeguard" } } } };
  return Object.keys(plugins).length > 0 ? { patch: { plugins, ...agents }, replacePaths: [] } : undefined;
}

/** Undefined if nothing of ours is in the settings. */
export function patchOff(
  config: RawConfig,
  path: string,
  { present = [], unset = [] }: OriginalState,
): SettingsPatch | undefined {
  const { paths, allow, entry } = readSettings(config);
  const [otherPaths, othersAllowed] = [paths.filter((each) => each !== path), allow.filter((id) => id !== PLUGIN_ID)];
  /** The changes to a container, or null if they leave it empty and it was made for us. */
  const prune = (name: string, changes: RawConfig): RawConfig | null => {
    const left = Object.values({ ...asRecord(valueAt(config, name.split("."))), ...changes });
    return left.every((value) => value === null) && !present.includes(name) ? null : changes;
  };
  const keepsList = otherPaths.length > 0 || present.includes("plugins.load.paths");
  const plugins = {
    ...(paths.includes(path) && { load: prune("plugins.load", { paths: keepsList ? otherPaths : null }) }),
    // Emptied, the list would allow every plugin.
    ...(allow.includes(PLUGIN_ID) && othersAllowed.length > 0 && { allow: othersAllowed }),
    ...(entry && { entries: prune("plugins.entries", { [PLUGIN_ID]: null }) }),
  };
  if (Object.keys(plugins).length === 0) return undefined;
  const replacePaths = [
    ...("load" in plugins ? ["plugins.load.paths"] : []),
    ...(plugins.allow ? ["plugins.allow"] : []),
  ];
  const patch: RawConfig = { plugins: prune("plugins", plugins) };
  if (unset.includes(MODE) && valueAt(config, MODE.split(".")) === "safeguard") {
    const compaction = prune("agents.defaults.compaction", { mode: null });
    patch.agents = prune("agents", { defaults: prune("agents.defaults", { compaction }) });
  }
  return { patch, replacePaths };
}
