import { join } from "node:path";
import { agentSettings, resolveModelAlias } from "../config/agents.ts";
import type { HomeConfig } from "../config/config.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { ModelEvent, modelMethods } from "../contract/models.ts";
import { ProviderCatalogue } from "./catalogue.ts";
import type { Caller } from "./complete.ts";
import { type ConnectionSources, connect, type ModelConnection, setupError } from "./connection.ts";
import type { Environment } from "./credentials.ts";
import { type Endpoint, resolveEndpoint, splitRef } from "./endpoint.ts";
import { modelHandlers } from "./handlers.ts";
import { KeyStore } from "./key-store.ts";
import { LearnedModels, type ModelFacts } from "./learned-models.ts";
import { askOllama, askWindow } from "./local-server.ts";
import { ModelError } from "./model-error.ts";
import { createNetwork } from "./network.ts";
import type { ModelChoice, ModelRef, Models } from "./types.ts";

const ASK_AGAIN_AFTER_MS = 60_000;
/** A smaller number in an error is something other than a window. */
const MIN_WINDOW = 512;

export interface ModelsOptions {
  home: string;
  config: Pick<HomeConfig, "get"> & ConnectionSources["config"];
  /** The user's own folders, outside every home. */
  folders: { config: string; cache: string };
  env: Environment;
  trust: ConnectionSources["trust"];
  emit(event: ModelEvent): void;
}

function resolveOverride({ providerOverride, modelOverride }: ModelChoice, primary?: ModelRef): ModelRef | undefined {
  if (!modelOverride) return undefined;
  const provider =
    providerOverride ?? (primary && !modelOverride.includes("/") ? splitRef(primary).provider : undefined);
  return provider ? `${provider}/${modelOverride}` : modelOverride;
}

export function createModels({
  home,
  config,
  folders,
  env,
  trust,
  emit,
}: ModelsOptions): Models & { handlers: HandlersOf<typeof modelMethods> } {
  const catalogue = new ProviderCatalogue();
  const learned = new LearnedModels(join(folders.cache, "model-windows.json"));
  const secrets = { keys: new KeyStore(join(folders.config, "keys")), config, env, trust, network: createNetwork(env) };
  const askedAt = new Map<string, number>();

  const resolve = (ref: ModelRef): Promise<Endpoint | undefined> =>
    resolveEndpoint(ref, { config: config.forBrowsing(), catalogue, learned });

  async function learn({ model }: Endpoint, facts: ModelFacts, stated: boolean): Promise<void> {
    if (await learned.add(model.baseUrl, [{ id: model.id, ...facts }], { stated })) emit({ type: "models.changed" });
  }

  async function adoptWindow(endpoint: Endpoint, window: number): Promise<void> {
    if (window >= MIN_WINDOW) await learn(endpoint, { window }, false);
  }

  async function askServer(connection: ModelConnection, signal?: AbortSignal): Promise<ModelFacts> {
    const { model, info, apiKey, headers, network, ollama, configuredWindow } = connection;
    const server = { baseUrl: model.baseUrl, apiKey, headers, fetch: network.fetch, signal };
    const facts = ollama ? await askOllama(server, model.id) : {};
    // Ollama's cloud gives every model its whole window.
    if (!info.local) return { ...facts, window: facts.trainedWindow };
    // To ask would load the model at Ollama's default window, only for the request to load it again at ours.
    if (ollama && configuredWindow) return facts;
    return { ...facts, window: await askWindow(server, model.id, { load: true }) };
  }

  async function open(ref: ModelRef, profile?: string, signal?: AbortSignal): Promise<ModelConnection> {
    const endpoint = await resolveEndpoint(ref, { config: config.get(), catalogue, learned });
    if (!endpoint) {
      const { provider, id } = splitRef(ref);
      const step = id ? `Add a server called ${provider}, or choose another model.` : 'Name it as "provider/id".';
      throw setupError(ref, `The model "${ref}" is not known.`, step, { kind: "choose-model" });
    }
    const connection = await connect(endpoint, secrets, profile);
    const { baseUrl, id } = connection.model;
    const name = `${baseUrl} ${id} ${connection.configuredWindow}`;
    const tells = connection.info.local || connection.ollama;
    if (!tells || Date.now() - (askedAt.get(name) ?? 0) < ASK_AGAIN_AFTER_MS) return connection;
    await learn(connection, await askServer(connection, signal), true);
    askedAt.set(name, Date.now());
    return { ...connection, ...(await resolve(ref)), headers: connection.headers };
  }

  const caller: Caller = { open: (ref, request, signal) => open(ref, request.authProfile, signal), adoptWindow };
  const models: Models = {
    describe: async (ref) => (await resolve(ref))?.info,
    prepare: async (ref, signal, profile) => (await open(ref, profile, signal)).info,
    async requireTrust(ref, profile) {
      const endpoint = await resolve(ref);
      if (!endpoint) return;
      await connect(endpoint, secrets, profile).catch((error) => {
        if (!(error instanceof ModelError)) throw error;
      });
    },
    storedKeys: () => secrets.keys.names(),
    chainFor(agentId, row = {}) {
      const [primary, ...fallbacks] = agentSettings(config.forBrowsing(), home, agentId).models;
      const named = row.providerOverride ? undefined : row.modelOverride;
      const modelOverride = named ? resolveModelAlias(config.forBrowsing(), named, agentId) : row.modelOverride;
      const first = resolveOverride({ ...row, modelOverride }, primary) ?? primary;
      return first ? [...new Set([first, ...fallbacks])] : [];
    },
    complete: async (refs, request, options) =>
      (await import("./complete.ts")).complete(caller, refs, request, options),
  };
  const forgetServers = (): void => askedAt.clear();
  return { ...models, handlers: modelHandlers({ models, config, catalogue, learned, secrets, forgetServers, emit }) };
}
