import { GatewayError } from "../contract/errors.ts";
import type { SettingsView } from "../contract/home.ts";
import { maskSecrets } from "../secrets.ts";
import { asRecord, isRecord } from "../shared/json.ts";
import type { HomeConfig } from "./config.ts";
import type { RawConfig } from "./config-file.ts";
import { SECRET_PATH } from "./variables.ts";

/** Plugins run code and the store decides which files are written, so those two are set only by editing the file. */
const SETTABLE = /^(?:agents|models|cron|hooks|session(?!\.store$))\./;
const UNSAFE_KEYS = new Set(["__proto__", "constructor", "prototype"]);

export interface SettingChange {
  path: string[];
  value?: unknown;
}

export function settingsView(config: HomeConfig): SettingsView {
  const { base, overlay } = config.layers();
  const view: SettingsView = { values: {}, origins: {} };
  const visit = (value: unknown, path: string, inBase: unknown, inOverlay: unknown): void => {
    if (isRecord(value) && !SECRET_PATH.test(path)) {
      for (const [key, inner] of Object.entries(value)) {
        visit(inner, path ? `${path}.${key}` : key, asRecord(inBase)[key], asRecord(inOverlay)[key]);
      }
    } else if (value !== undefined) {
      view.values[path] = SECRET_PATH.test(path) || withoutSecrets(value);
      if ((inOverlay ?? inBase) !== undefined)
        view.origins[path] = inOverlay === undefined ? "openclaw.json" : "tidemark.json";
    }
  };
  visit(config.forShowing(), "", base, overlay);
  return view;
}

function withoutSecrets(value: unknown): unknown {
  const hide = (key: string, inner: unknown): unknown => {
    if (SECRET_PATH.test(key)) return undefined;
    return typeof inner === "string" ? maskSecrets(inner) : inner;
  };
  return JSON.parse(JSON.stringify(value, hide));
}

/** The overlay with these changes made. */
export function changeSettings(overlay: RawConfig, changes: readonly SettingChange[]): RawConfig {
  return changes.reduce((raw, { path, value }) => {
    if (!SETTABLE.test(path.join(".")) || path.some((key) => UNSAFE_KEYS.has(key))) {
      throw new GatewayError("invalid", `${path.join(".")} cannot be changed from here. Edit tidemark.json.`);
    }
    return withValue(raw, path, value ?? undefined);
  }, overlay);
}

/** Setting undefined removes the key, and any object left empty by that. */
export function withValue(raw: RawConfig, [key, ...rest]: readonly string[], value: unknown): RawConfig {
  if (key === undefined) return raw;
  const inner = rest.length > 0 ? withValue(asRecord(raw[key]), rest, value) : value;
  const { [key]: _old, ...others } = raw;
  const gone = inner === undefined || (rest.length > 0 && Object.keys(asRecord(inner)).length === 0);
  return gone ? others : { ...raw, [key]: inner };
}
