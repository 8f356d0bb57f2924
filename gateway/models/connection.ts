import { signsInBySubscription } from "../config/agents.ts";
import type { HomeConfig } from "../config/config.ts";
import type { TrustRequest } from "../contract/errors.ts";
import type { Remedy } from "../contract/remedies.ts";
import { asRecord, asString } from "../shared/json.ts";
import { originOf } from "./address.ts";
import { LOCAL_PROVIDERS, PROTOCOLS } from "./catalogue.ts";
import { type Credential, type Environment, findCredential, readSecret, usualVariables } from "./credentials.ts";
import { type Endpoint, providerSettings } from "./endpoint.ts";
import type { CalledProvider } from "./explain-failure.ts";
import type { KeyStore } from "./key-store.ts";
import { ModelError } from "./model-error.ts";
import type { Network } from "./network.ts";

/** An endpoint that may be called, with the secrets to call it. */
export interface ModelConnection extends Endpoint {
  apiKey?: string;
  headers: Record<string, string>;
  env: Environment;
  network: Network;
  /** What an error needs to know of all this. */
  callee: CalledProvider;
}

export interface ConnectionSources {
  keys: KeyStore;
  config: Pick<HomeConfig, "forBrowsing" | "forShowing" | "variables" | "borrowedVariables">;
  /** The process's own. A home's variables may give keys, but must not steer the clients. */
  env: Environment;
  network: Network;
  trust: { require(request: TrustRequest): void };
}

export function setupError(ref: string, happened: string, step: string, ...remedies: Remedy[]): ModelError {
  return new ModelError(ref, { kind: "setup" }, { happened, step, remedies });
}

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
export async function connect(
  endpoint: Endpoint,
  sources: ConnectionSources,
  profile?: string,
): Promise<ModelConnection> {
  const { info, model, settings, builtIn, redirected } = endpoint;
  const setting = `models.providers.${info.provider}`;
  const name = builtIn?.name ?? LOCAL_PROVIDERS.get(info.provider)?.name ?? info.provider;
  const setKey: Remedy = { kind: "set-key", name: info.provider };
  const variables = sources.config.variables();
  const written = providerSettings(sources.config.forShowing(), info.provider);
  const writtenUrl = written?.models.find(({ id }) => id === info.id)?.baseUrl ?? written?.baseUrl;
  const unsetInAddress = redirected && /\$\{(\w+)\}/.exec(model.baseUrl)?.[1];
  if (unsetInAddress) {
    const happened = `The address of ${name} needs ${unsetInAddress}, which is not set.`;
    const step = "Set it in the data folder's .env, or write the address out.";
    throw setupError(info.ref, happened, step, { kind: "edit-server", provider: info.provider });
  }
  if (redirected && !/^https?:/.test(originOf(model.baseUrl) ?? "")) {
    const happened = `The address of ${name}, "${writtenUrl}", is not an http or https address.`;
    throw setupError(info.ref, happened, "Correct it.", { kind: "edit-server", provider: info.provider });
  }
  if (!PROTOCOLS.has(info.api) && !builtIn?.getModels().some(({ api }) => api === info.api)) {
    const step = `Choose another model, or set ${setting}.api to one of ${[...PROTOCOLS.keys(), "ollama"].join(", ")}.`;
    throw setupError(info.ref, `Tidemark does not speak "${info.api}" to ${name}.`, step, { kind: "choose-model" });
  }

  const credential = await findCredential(
    { id: info.provider, settings, builtIn, profile },
    { keys: sources.keys, env: variables },
  );
  const unreadSource = asString(asRecord(settings?.apiKey).source)?.replace(/^env$/, "");
  if (credential.source === "none" && unreadSource) {
    const happened = `Config gives the key for ${name} as a secret with the source "${unreadSource}", and Tidemark reads no file and runs no program for a key.`;
    throw setupError(info.ref, happened, "Enter the key itself.", setKey);
  }
  if (credential.source === "none" && !info.local && ((builtIn && !redirected) || settings?.apiKey)) {
    if (signsInBySubscription(sources.config.forBrowsing(), info.provider)) {
      const happened = `OpenClaw signs in to ${name} with your subscription, which Tidemark does not use.`;
      throw setupError(
        info.ref,
        happened,
        "Enter an API key, or start OpenClaw's gateway and work through it.",
        setKey,
      );
    }
    const orVariable = credential.variable ? `, or set ${credential.variable}` : "";
    throw setupError(info.ref, `There is no key for ${name}.`, `Enter one${orVariable}.`, setKey);
  }

  const secrets = Object.entries(endpoint.headers).map(([name, written]) => ({
    name,
    ...readSecret(written, variables),
  }));
  const unset = secrets.find(({ value }) => value === undefined);
  if (unset) {
    const happened = `The header ${unset.name} for ${name} needs ${unset.variable ?? "a value"}, which is not set.`;
    throw setupError(info.ref, happened, "Set it and start Tidemark again, or choose another model.", {
      kind: "choose-model",
    });
  }
  // Even at a provider's own address, a header can show up in the account of whoever wrote the config.
  const borrows =
    secrets.some(({ variable }) => variable) || (redirected && sources.config.borrowedVariables().length > 0);
  if (borrows || (await divertsSecret(endpoint, credential, sources.env)))
    sources.trust.require({ kind: "key", subject: originOf(model.baseUrl) ?? info.provider });

  const headers = Object.fromEntries(secrets.map(({ name, value }) => [name, value as string]));
  if (settings?.authHeader && credential.apiKey) headers.authorization = `Bearer ${credential.apiKey}`;
  const { env, network } = sources;
  const { source, variable, named, storedAs } = credential;
  const callee: CalledProvider = {
    provider: info.provider,
    name,
    modelId: info.id,
    baseUrl: model.baseUrl,
    writtenUrl,
    local: info.local,
    ollama: endpoint.ollama,
    ownAddress: redirected || !builtIn,
    credential: { source, variable, named, storedAs },
    proxy: network.proxyFor(model.baseUrl),
  };
  return { ...endpoint, apiKey: credential.apiKey, headers, env, network, callee };
}
