import { createHmac, randomBytes } from "node:crypto";
import type { HomeConfig } from "../config/config.ts";
import { GatewayError, toWireError } from "../contract/errors.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { ModelEvent, modelMethods, ProviderView } from "../contract/models.ts";
import { maskSecrets } from "../secrets.ts";
import { isLocalAddress, openAiAddress } from "./address.ts";
import { LOCAL_PROVIDERS, type ProviderCatalogue } from "./catalogue.ts";
import { type ConnectionSources, connect } from "./connection.ts";
import { findCredential } from "./credentials.ts";
import { type EndpointSources, providerSettings, resolveEndpoint } from "./endpoint.ts";
import { checkKey } from "./key-store.ts";
import type { LearnedModels } from "./learned-models.ts";
import { ModelError } from "./model-error.ts";
import type { Models } from "./types.ts";

const TEST_TIMEOUT_MS = 120_000;

interface Parts {
  models: Models;
  config: Pick<HomeConfig, "get" | "forBrowsing">;
  catalogue: ProviderCatalogue;
  learned: LearnedModels;
  secrets: ConnectionSources;
  /** Makes the next call ask local servers for their windows again. */
  forgetServers(): void;
  emit(event: ModelEvent): void;
}

export function modelHandlers({
  models,
  config,
  catalogue,
  learned,
  secrets,
  forgetServers,
  emit,
}: Parts): HandlersOf<typeof modelMethods> {
  const sources = (): EndpointSources => ({ config: config.forBrowsing(), catalogue, learned });
  // Keeps a revision from telling anything of the key that went into it.
  const salt = randomBytes(16);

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
    const { source, variable, apiKey } = await findCredential(
      { id, settings, builtIn },
      { keys: secrets.keys, env: secrets.config.variables() },
    );
    const writtenUrl = providerSettings(secrets.config.forShowing(), id)?.baseUrl;
    const ownKind = local ? "local" : "custom";
    return {
      id,
      name: (builtIn ?? local)?.name ?? id,
      kind: builtIn ? "catalogue" : ownKind,
      baseUrl: writtenUrl ? maskSecrets(writtenUrl) : (builtIn ?? local)?.baseUrl,
      key: source,
      keyVariable: variable,
      needsKey: builtIn !== undefined && !settings?.baseUrl,
      revision: createHmac("sha256", salt)
        .update(JSON.stringify([apiKey, settings]))
        .digest("hex")
        .slice(0, 12),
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
      const { discoverModels } = await import("./discover.ts");
      const { fetch, proxyFor } = secrets.network;
      const remember = async (baseUrl: string, found: Parameters<LearnedModels["add"]>[1]): Promise<void> => {
        if (await learned.add(baseUrl, found, { stated: true })) emit({ type: "models.changed" });
      };
      if ("baseUrl" in params) {
        const { apiKey } = params;
        if (apiKey) checkKey(apiKey);
        const { pathname, host } = new URL(params.baseUrl);
        const baseUrl = pathname === "/" ? openAiAddress(params.baseUrl) : params.baseUrl;
        const where = { baseUrl, local: isLocalAddress(baseUrl), proxy: proxyFor(baseUrl), ownAddress: true };
        const credential = { source: apiKey ? "stored" : "none" } as const;
        return discoverModels(
          { baseUrl, apiKey, fetch },
          { ...where, name: host, ollama: false, credential },
          remember,
        );
      }
      const endpoint = await resolveEndpoint(`${params.provider}/*`, sources());
      if (!endpoint) {
        throw new GatewayError("not-found", `The provider "${params.provider}" has no address. Give it one.`, {
          remedies: [{ kind: "edit-server", provider: params.provider }],
        });
      }
      const { model, apiKey, headers, callee } = await connect(endpoint, secrets);
      return discoverModels(
        { baseUrl: model.baseUrl, apiKey, headers, fetch },
        { ...callee, modelId: undefined },
        remember,
      );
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
        if (signal.aborted) {
          const message = `${ref} did not answer within ${TEST_TIMEOUT_MS / 1000} seconds. Test again once it has loaded, or choose another model.`;
          return { ok: false, code: "model", message };
        }
        if (error instanceof ModelError) return { ok: false, ...toWireError(error) };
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
