import type { TrustRequest } from "../contract/errors.ts";
import { PROTOCOLS } from "./catalogue.ts";
import { type Environment, findCredential, readSecret } from "./credentials.ts";
import { type Endpoint, originOf } from "./endpoint.ts";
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
  const sendsUsersSecret =
    ["stored", "environment"].includes(credential.source) || secrets.some(({ variable }) => variable);
  if (redirected && sendsUsersSecret)
    sources.trust.require({ kind: "key", subject: originOf(model.baseUrl) as string });

  const headers = Object.fromEntries(secrets.map(({ name, value }) => [name, value as string]));
  if (settings?.authHeader && credential.apiKey) headers.authorization = `Bearer ${credential.apiKey}`;
  // The SDKs insist on a key even where the server wants none.
  const apiKey = credential.source === "none" ? "none" : credential.apiKey;
  return { ...endpoint, apiKey, headers, env: sources.env };
}
