import { join } from "node:path";
import { agentSettings } from "../config/agents.ts";
import type { HomeConfig } from "../config/config.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { ModelEvent, modelMethods } from "../contract/models.ts";
import { Catalogue } from "./catalogue.ts";
import { type Caller, complete } from "./complete.ts";
import { type Connection, type ConnectionSources, connect, setupError } from "./connection.ts";
import type { Environment } from "./credentials.ts";
import { type Endpoint, resolveEndpoint, splitRef } from "./endpoint.ts";
import { modelHandlers } from "./handlers.ts";
import { KeyStore } from "./key-store.ts";
import { LearnedWindows } from "./learned-windows.ts";
import { askWindow } from "./local-server.ts";
import { ModelError } from "./model-error.ts";
import type { ModelChoice, ModelRef, Models } from "./types.ts";

const ASK_AGAIN_AFTER_MS = 60_000;
/** A smaller number in an error is something other than a window. */
const MIN_WINDOW = 512;

export interface ModelsOptions {
  home: string;
  config: Pick<HomeConfig, "get" | "forBrowsing">;
  /** The user's own folders, outside every home. */
  folders: { config: string; cache: string };
  env: Environment;
  trust: ConnectionSources["trust"];
  emit(event: ModelEvent): void;
}

function overrideOf({ providerOverride, modelOverride }: ModelChoice, primary?: ModelRef): ModelRef | undefined {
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
  const catalogue = new Catalogue();
  const windows = new LearnedWindows(join(folders.cache, "model-windows.json"));
  const secrets = { keys: new KeyStore(join(folders.config, "keys")), env, trust };
  const askedAt = new Map<string, number>();

  const resolve = (ref: ModelRef): Promise<Endpoint | undefined> =>
    resolveEndpoint(ref, { config: config.forBrowsing(), catalogue, windows });

  async function adoptWindow({ model }: Endpoint, window: number): Promise<void> {
    if (window < MIN_WINDOW || window === windows.get(model.baseUrl, model.id)) return;
    await windows.set(model.baseUrl, model.id, window);
    emit({ type: "models.changed" });
  }

  async function open(ref: ModelRef, profile?: string, signal?: AbortSignal): Promise<Connection> {
    const endpoint = await resolveEndpoint(ref, { config: config.get(), catalogue, windows });
    if (!endpoint) {
      const { provider, id } = splitRef(ref);
      const cure = id
        ? `Set models.providers.${provider}.baseUrl, or choose another model.`
        : 'Name it as "provider/id".';
      throw setupError(ref, `The model "${ref}" is not known. ${cure}`);
    }
    const connection = await connect(endpoint, secrets, profile);
    const { baseUrl, id } = connection.model;
    const name = `${baseUrl} ${id}`;
    if (!connection.info.local || Date.now() - (askedAt.get(name) ?? 0) < ASK_AGAIN_AFTER_MS) return connection;
    const window = await askWindow({ baseUrl, apiKey: connection.apiKey, signal }, id, { load: true });
    askedAt.set(name, Date.now());
    if (!window) return connection;
    await adoptWindow(connection, window);
    return { ...connection, info: ((await resolve(ref)) ?? connection).info };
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
      const first = overrideOf(row, primary) ?? primary;
      return first ? [...new Set([first, ...fallbacks])] : [];
    },
    complete: (refs, request, options) => complete(caller, refs, request, options),
  };
  const forgetServers = (): void => askedAt.clear();
  return { ...models, handlers: modelHandlers({ models, config, catalogue, windows, secrets, forgetServers, emit }) };
}
