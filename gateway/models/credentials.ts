import { existsSync } from "node:fs";
import { homedir } from "node:os";
import type { Provider } from "@earendil-works/pi-ai";
import { resolveUserPath } from "../config/paths.ts";
import type { ProviderConfig } from "../config/schema.ts";
import type { ProviderView } from "../contract/models.ts";
import { MASK } from "../secrets.ts";
import { asRecord, asString } from "../shared/json.ts";
import type { KeyStore } from "./key-store.ts";

export type Environment = Record<string, string | undefined>;

export interface Credential {
  source: ProviderView["key"];
  /** Absent where the provider signs requests itself from the environment, as on AWS. */
  apiKey?: string;
  /** The variable that holds the key, or else the one that could. */
  variable?: string;
  /** Config chose that variable. */
  named?: boolean;
  /** The name under which it is stored. */
  storedAs?: string;
}

const VARIABLE = /\$\{([A-Z_][A-Z\d_]*)\}/g;

/** A config value that is written out, or names a variable: "${NAME}", "$NAME" or `{ source: "env", id: "NAME" }`. */
export function readSecret(written: unknown, env: Environment): { value?: string; variable?: string } {
  if (typeof written !== "string") {
    const variable = asRecord(written).source === "env" ? asString(asRecord(written).id) : undefined;
    return { value: variable && env[variable], variable };
  }
  if (/^\$[A-Z][A-Z\d_]*$/.test(written)) return readSecret({ source: "env", id: written.slice(1) }, env);
  const names = [...written.matchAll(VARIABLE)].map((match) => match[1] as string);
  const missing = names.find((name) => !env[name]);
  if (missing) return { variable: missing };
  return {
    value: written.replace(VARIABLE, (_, name: string) => env[name] as string),
    variable: names.join(", ") || undefined,
  };
}

/** Lets pi-ai see our environment, and no other. */
export function authContext(
  env: Environment,
  onRead?: (name: string) => void,
): Parameters<NonNullable<Provider["auth"]["apiKey"]>["resolve"]>[0]["ctx"] {
  return {
    async env(name) {
      onRead?.(name);
      return env[name]?.trim() || undefined;
    },
    fileExists: async (path) => existsSync(resolveUserPath(homedir(), path)),
  };
}

/** The variables in which a provider's key is usually found. */
export async function usualVariables(builtIn: Provider | undefined): Promise<string[]> {
  const read: string[] = [];
  await builtIn?.auth.apiKey?.resolve({
    ctx: authContext({}, (name) => read.push(name)),
    signal: new AbortController().signal,
  });
  return read;
}

/** A provider's key: the session's profile, then config's, then the stored one, then the provider's usual variables. */
export async function findCredential(
  provider: { id: string; settings?: ProviderConfig; builtIn?: Provider; profile?: string },
  { keys, env }: { keys: KeyStore; env: Environment },
): Promise<Credential> {
  const { id, settings, builtIn, profile } = provider;
  const profileKey = profile?.toLowerCase().startsWith(`${id}:`) ? keys.get(profile) : undefined;
  if (profileKey) return { source: "stored", apiKey: profileKey, storedAs: profile };

  // OpenClaw also takes a variable's bare name in place of the key.
  const written = settings?.apiKey;
  const isBareName = typeof written === "string" && /^[A-Z][A-Z\d_]*_(?:KEY|TOKEN)$/.test(written);
  const configured = readSecret(isBareName ? { source: "env", id: written } : written, env);
  if (configured.value) {
    return {
      source: configured.variable ? "environment" : "config",
      apiKey: configured.value,
      variable: configured.variable,
      named: configured.variable !== undefined,
    };
  }
  const stored = keys.get(id);
  if (stored) return { source: "stored", apiKey: stored };

  const found = await builtIn?.auth.apiKey?.resolve({ ctx: authContext(env), signal: new AbortController().signal });
  if (found) return { source: "environment", apiKey: found.auth.apiKey, variable: found.source };
  const read = await usualVariables(builtIn);
  return { source: "none", variable: configured.variable ?? read.find((name) => name.endsWith("API_KEY")) ?? read[0] };
}

/** Providers quote a rejected key, and their errors go to the window, the transcript and the log. */
export function hideSecrets(text: string, sent: { apiKey?: string; headers?: Record<string, string> }): string {
  const secrets = [sent.apiKey ?? "", ...Object.values(sent.headers ?? {})].filter(({ length }) => length >= 8);
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}
