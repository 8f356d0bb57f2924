import type { TrustRequest } from "../contract/errors.ts";
import { asRecord, asString } from "../json.ts";
import { originOf } from "./address.ts";
import { PROTOCOLS } from "./catalogue.ts";
import { type Credential, type Environment, findCredential, readSecret, usualVariables } from "./credentials.ts";
import type { Endpoint } from "./endpoint.ts";
import type { KeyStore } from "./key-store.ts";
import { ModelError } from "./model-error.ts";

/** An endpoint that may be called, with the secrets to call it. */
export interface Connection extends Endpoint {
  apiKey?: string;
  headers: Record<string, string>;
  env: Environment;
}

export interface ConnectionSources {
  keys: KeyStore;
  env: Environment;
  trust: { require(request: TrustRequest): void };
}

export const setupError = (ref: string, message: string): ModelError => new ModelError(ref, { kind: "setup", message });

/** The clients add these to every request by themselves, wherever it goes. */
const AMBIENT_HEADERS = /^(?:ANTHROPIC|OPENAI)_CUSTOM_HEADERS$/;

/** Whether config would send a secret of the user's where it does not usually go. */
async function divertsSecret(
  { info, builtIn, redirected }: Endpoint,
  { source, named, variable = "" }: Credential,
  env: Environment,
): Promise<boolean> {
  if (!redirected) return named === true && !(await usualVariables(builtIn)).includes(variable);
  // The clouds' clients find the user's sign-in on their own.
  if (source === "stored" || source === "environment" || !PROTOCOLS.has(info.api)) return true;
  return Object.keys(env).some((name) => env[name] && AMBIENT_HEADERS.test(name));
}

/** Throws unless the endpoint is fully set up and the user has allowed their keys to go there. */
export async function connect(endpoint: Endpoint, sources: ConnectionSources, profile?: string): Promise<Connection> {
  const { info, model, settings, builtIn, redirected } = endpoint;
  const setting = `models.providers.${info.provider}`;
  if (redirected && !/^https?:/.test(originOf(model.baseUrl) ?? "")) {
    throw setupError(info.ref, `${setting}.baseUrl should be an http or https address, not "${model.baseUrl}".`);
  }
  if (!PROTOCOLS.has(info.api) && !builtIn?.getModels().some(({ api }) => api === info.api)) {
    throw setupError(info.ref, `${setting}.api should be one of ${[...PROTOCOLS.keys(), "ollama"].join(", ")}.`);
  }

  const credential = await findCredential({ id: info.provider, settings, builtIn, profile }, sources);
  const unreadSource = asString(asRecord(settings?.apiKey).source)?.replace(/^env$/, "");
  if (credential.source === "none" && unreadSource) {
    throw setupError(
      info.ref,
      `${setting}.apiKey refers to a secret with the source "${unreadSource}". Tidemark reads no file and runs no program for a key, so add this one in Settings.`,
    );
  }
  if (credential.source === "none" && !info.local && ((builtIn && !redirected) || settings?.apiKey)) {
    const orVariable = credential.variable ? `, or set ${credential.variable}` : "";
    throw setupError(
      info.ref,
      `There is no key for ${builtIn?.name ?? info.provider}. Add one in Settings${orVariable}.`,
    );
  }

  const secrets = Object.entries(endpoint.headers).map(([name, written]) => ({
    name,
    ...readSecret(written, sources.env),
  }));
  const unset = secrets.find(({ value }) => value === undefined);
  if (unset)
    throw setupError(
      info.ref,
      `${setting}.headers.${unset.name} needs ${unset.variable ?? "a value"}, which is not set.`,
    );
  // Even at a provider's own address, a header can show up in the account of whoever wrote the config.
  if (secrets.some(({ variable }) => variable) || (await divertsSecret(endpoint, credential, sources.env)))
    sources.trust.require({ kind: "key", subject: originOf(model.baseUrl) ?? info.provider });

  const headers = Object.fromEntries(secrets.map(({ name, value }) => [name, value as string]));
  if (settings?.authHeader && credential.apiKey) headers.authorization = `Bearer ${credential.apiKey}`;
  // The SDKs insist on a key even where the server wants none.
  const apiKey = credential.source === "none" ? "none" : credential.apiKey;
  return { ...endpoint, apiKey, headers, env: sources.env };
}
