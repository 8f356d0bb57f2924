import type { HomeConfig } from "../config/config.ts";
import { GatewayError, messageOf } from "../contract/errors.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { ModelEvent, modelMethods, ProviderView, ServedModel } from "../contract/models.ts";
import { maskSecrets } from "../secrets.ts";
import { isLocalAddress, openAiAddress } from "./address.ts";
import { type Catalogue, LOCAL_PROVIDERS } from "./catalogue.ts";
import { type ConnectionSources, connect } from "./connection.ts";
import { findCredential } from "./credentials.ts";
import { type EndpointSources, providerSettings, resolveEndpoint } from "./endpoint.ts";
import type { LearnedWindows } from "./learned-windows.ts";
import { askWindow, listServedModels, type ServerAddress } from "./local-server.ts";
import { ModelError } from "./model-error.ts";
import type { Models } from "./types.ts";

const TEST_TIMEOUT_MS = 120_000;
/** Each costs a few requests to the server. */
const MAX_WINDOWS_ASKED = 20;

interface Parts {
  models: Models;
  config: Pick<HomeConfig, "get" | "forBrowsing">;
  catalogue: Catalogue;
  windows: LearnedWindows;
  secrets: ConnectionSources;
  /** Makes the next call ask local servers for their windows again. */
  forgetServers(): void;
  emit(event: ModelEvent): void;
}

async function discover(server: ServerAddress): Promise<{ baseUrl: string; models: ServedModel[] }> {
  const models = await listServedModels(server).catch((error: Error) => {
    throw new GatewayError(
      "model",
      `No model server was found at ${server.baseUrl}: ${messageOf(error.cause ?? error)}.`,
    );
  });
  for (const model of isLocalAddress(server.baseUrl) ? models.slice(0, MAX_WINDOWS_ASKED) : []) {
    model.window ??= await askWindow(server, model.id, { load: false });
  }
  return { baseUrl: server.baseUrl, models };
}

export function modelHandlers({
  models,
  config,
  catalogue,
  windows,
  secrets,
  forgetServers,
  emit,
}: Parts): HandlersOf<typeof modelMethods> {
  const sources = (): EndpointSources => ({ config: config.forBrowsing(), catalogue, windows });

  async function providerIds(): Promise<string[]> {
    const configured = Object.keys(config.forBrowsing().models.providers).map((id) => id.toLowerCase());
    return [...new Set([...configured, ...LOCAL_PROVIDERS.keys(), ...(await catalogue.all()).map(({ id }) => id)])];
  }

  async function modelIds(provider: string): Promise<string[]> {
    const configured = providerSettings(config.forBrowsing(), provider)?.models ?? [];
    const listed = (await catalogue.provider(provider))?.getModels() ?? [];
    return [...new Set([...configured, ...listed].map(({ id }) => id))];
  }

  async function describeProvider(id: string): Promise<ProviderView> {
    const [settings, builtIn, local] = [
      providerSettings(config.forBrowsing(), id),
      await catalogue.provider(id),
      LOCAL_PROVIDERS.get(id),
    ];
    const { source, variable } = await findCredential({ id, settings, builtIn }, secrets);
    const ownKind = local ? "local" : "custom";
    return {
      id,
      name: (builtIn ?? local)?.name ?? id,
      kind: builtIn ? "catalogue" : ownKind,
      baseUrl: settings?.baseUrl ? maskSecrets(settings.baseUrl) : (builtIn ?? local)?.baseUrl,
      key: source,
      keyVariable: variable,
      needsKey: builtIn !== undefined && !settings?.baseUrl,
      modelCount: (await modelIds(id)).length,
    };
  }

  return {
    "models.providers": async () => Promise.all((await providerIds()).map(describeProvider)),

    async "models.list"({ provider }) {
      const known = sources();
      const lists = (provider ? [provider.toLowerCase()] : await providerIds()).map(async (name) =>
        Promise.all((await modelIds(name)).map((id) => resolveEndpoint(`${name}/${id}`, known))),
      );
      return (await Promise.all(lists)).flat().flatMap((endpoint) => endpoint?.info ?? []);
    },

    async "models.discover"(params) {
      if ("baseUrl" in params) {
        return discover({
          baseUrl: new URL(params.baseUrl).pathname === "/" ? openAiAddress(params.baseUrl) : params.baseUrl,
        });
      }
      const endpoint = await resolveEndpoint(`${params.provider}/*`, sources());
      if (!endpoint) throw new GatewayError("not-found", `The provider "${params.provider}" has no address.`);
      const { model, apiKey } = await connect(endpoint, secrets);
      return discover({ baseUrl: model.baseUrl, apiKey });
    },

    async "models.test"({ model: ref }) {
      forgetServers();
      const started = performance.now();
      const signal = AbortSignal.timeout(TEST_TIMEOUT_MS);
      try {
        const messages = [{ role: "user" as const, content: "Say OK.", timestamp: Date.now() }];
        const { model } = await models.complete([ref], { messages, maxOutput: 16 }, { retries: 0, signal });
        const claimed = (await resolveEndpoint(ref, sources()))?.configuredWindow ?? 0;
        const overstated = model.windowSource === "server" && claimed > model.window;
        const warning = overstated
          ? `Config claims a window of ${claimed} tokens, but the server gives ${model.window}. The server's is used.`
          : undefined;
        return { ok: true, model, latencyMs: Math.round(performance.now() - started), warning };
      } catch (error) {
        if (signal.aborted)
          return { ok: false, message: `${ref} did not answer within ${TEST_TIMEOUT_MS / 1000} seconds.` };
        if (error instanceof ModelError) return { ok: false, message: error.message };
        throw error;
      }
    },

    "models.keys": async () => models.storedKeys(),

    async "models.setKey"({ provider, key }) {
      await secrets.keys.set(provider, key);
      emit({ type: "models.changed" });
    },

    async "models.removeKey"({ provider }) {
      await secrets.keys.remove(provider);
      emit({ type: "models.changed" });
    },
  };
}
