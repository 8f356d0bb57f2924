import type { Api, Model, Provider } from "@earendil-works/pi-ai";
import { resolveModelAlias } from "../config/agents.ts";
import type { Config, ProviderConfig } from "../config/schema.ts";
import { asNumber } from "../shared/json.ts";
import { isLocalAddress, openAiAddress } from "./address.ts";
import { LOCAL_PROVIDERS, type ProviderCatalogue } from "./catalogue.ts";
import type { LearnedModels } from "./learned-models.ts";
import type { ModelInfo, ModelRef } from "./types.ts";

const ASSUMED_WINDOW = 200_000;
const ASSUMED_MAX_OUTPUT = 8192;
const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** All that it takes to call one model, gathered from config and the catalogue. */
export interface Endpoint {
  info: ModelInfo;
  model: Model<Api>;
  settings?: ProviderConfig;
  builtIn?: Provider;
  /** Config's headers as written; their values may name secrets. */
  headers: Record<string, unknown>;
  /** Config sends requests somewhere other than the provider's own address. */
  redirected: boolean;
  /** It is called by Ollama's own protocol, in which the caller sets the window. */
  ollama: boolean;
  /** What config claims, to tell the user when the server disagrees. */
  configuredWindow?: number;
}

export interface EndpointSources {
  config: Config;
  catalogue: ProviderCatalogue;
  learned: LearnedModels;
}

export function splitRef(ref: ModelRef): { provider: string; id: string } {
  const [provider = "", ...id] = ref.trim().split("/");
  return { provider: provider.toLowerCase(), id: id.join("/") };
}

export function providerSettings({ models }: Config, provider: string): ProviderConfig | undefined {
  return Object.entries(models.providers).find(([id]) => id.toLowerCase() === provider)?.[1];
}

export async function resolveEndpoint(
  ref: ModelRef,
  { config, catalogue, learned }: EndpointSources,
): Promise<Endpoint | undefined> {
  const { provider, id } = splitRef(resolveModelAlias(config, ref));
  if (!id) return undefined;
  const settings = providerSettings(config, provider);
  const own = settings?.models.find((model) => model.id === id);
  const builtIn = await catalogue.provider(provider);
  const listed = builtIn?.getModels().find((model) => model.id === id);
  // A model newer than the catalogue is reached the way its provider's others are.
  const sibling = listed ?? builtIn?.getModels().at(-1);
  // Some providers serve each protocol at an address of its own.
  const chosenApi = own?.api ?? settings?.api;
  const alike = sibling?.api === chosenApi ? sibling : builtIn?.getModels().find(({ api }) => api === chosenApi);
  const usualAddress = (alike ?? sibling)?.baseUrl ?? LOCAL_PROVIDERS.get(provider)?.baseUrl;
  const address = own?.baseUrl ?? settings?.baseUrl ?? usualAddress;
  if (address === undefined) return undefined;

  const protocol = chosenApi ?? sibling?.api ?? (provider === "ollama" ? "ollama" : "openai-completions");
  const ollama = protocol === "ollama";
  const api = ollama ? "openai-completions" : protocol;
  const baseUrl = normaliseAddress(address, protocol);
  const facts = learned.get(baseUrl, id);
  const claimed = own?.contextTokens ?? own?.contextWindow ?? settings?.contextTokens ?? settings?.contextWindow;
  const numCtx = Math.floor((ollama && asNumber(own?.params?.num_ctx)) || 0);
  const configuredWindow = numCtx > 0 ? Math.min(numCtx, own?.contextTokens ?? numCtx) : claimed;
  // Only Settings writes a provider's `input`, to overrule whatever is said of its models.
  const input = settings?.input ?? own?.input ?? (facts.seesImages ? ["image"] : listed?.input);
  const { window, windowSource } = chooseWindow({
    server: ollama && configuredWindow ? facts.trainedWindow : facts.window,
    config: configuredWindow,
    catalogue: listed?.contextWindow,
    cap: config.agents.defaults.contextTokens,
  });
  const local = isLocalAddress(baseUrl);
  const info: ModelInfo = {
    ref: `${provider}/${id}`,
    provider,
    id,
    name: own?.name ?? listed?.name ?? id,
    api,
    window,
    windowSource,
    maxOutput:
      own?.maxTokens ??
      settings?.maxTokens ??
      listed?.maxTokens ??
      Math.min(ASSUMED_MAX_OUTPUT, Math.floor(window / 4)),
    cost: { ...FREE, ...listed?.cost, ...own?.cost },
    input: input?.includes("image") ? ["text", "image"] : ["text"],
    // Ollama refuses a request to think from a model that cannot.
    reasoning: facts.thinks !== false && (own?.reasoning ?? facts.thinks ?? listed?.reasoning ?? false),
    local,
  };
  // Ollama ignores max_completion_tokens, and every local server takes the older name.
  const localCompat =
    local && api === "openai-completions" ? { maxTokensField: "max_tokens", supportsStore: false } : {};
  // The catalogue lets Anthropic answer for some models with others, which nobody chose.
  const listedCompat = listed?.api === api && { ...listed.compat, allowedFallbackModels: undefined };
  const model = {
    ...listed,
    ...{ id, provider, api, baseUrl, name: info.name, cost: info.cost, input: info.input, reasoning: info.reasoning },
    contextWindow: window,
    maxTokens: info.maxOutput,
    compat: { ...localCompat, ...listedCompat, ...own?.compat },
  } as Model<Api>;
  // The path counts too: on a shared gateway it names the account.
  const redirected = usualAddress === undefined || openAiAddress(address) !== openAiAddress(usualAddress);
  return {
    info,
    model,
    settings,
    builtIn,
    headers: { ...settings?.headers, ...own?.headers },
    redirected,
    ollama,
    configuredWindow,
  };
}

function normaliseAddress(address: string, protocol: string): string {
  if (protocol === "ollama") return openAiAddress(address);
  // Anthropic's client adds the version itself.
  return protocol === "anthropic-messages" ? address.replace(/\/v1\/?$/, "") : address;
}

/** The server knows best, but config may choose to use less than it offers. */
function chooseWindow(
  known: Partial<Record<"server" | "config" | "catalogue" | "cap", number>>,
): Pick<ModelInfo, "window" | "windowSource"> {
  const { server, config = Number.POSITIVE_INFINITY, cap = Number.POSITIVE_INFINITY } = known;
  const source =
    server !== undefined && server <= config
      ? "server"
      : (["config", "catalogue"] as const).find((name) => known[name]);
  const window = (source && known[source]) ?? ASSUMED_WINDOW;
  return cap < window ? { window: cap, windowSource: "config" } : { window, windowSource: source ?? "assumed" };
}
