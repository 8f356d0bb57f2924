import type { Provider, ProviderStreams } from "@earendil-works/pi-ai";

/** Servers that people run themselves, at the addresses where they listen unless told otherwise. */
export const LOCAL_PROVIDERS = new Map([
  ["ollama", { name: "Ollama", baseUrl: "http://127.0.0.1:11434/v1" }],
  ["lmstudio", { name: "LM Studio", baseUrl: "http://127.0.0.1:1234/v1" }],
  ["llamacpp", { name: "llama.cpp", baseUrl: "http://127.0.0.1:8080/v1" }],
  ["vllm", { name: "vLLM", baseUrl: "http://127.0.0.1:8000/v1" }],
]);

/** The usual providers load alone, in a quarter of the time that the whole catalogue takes. */
const COMMON_PROVIDERS = new Map<string, () => Promise<Provider>>([
  ["anthropic", async () => (await import("@earendil-works/pi-ai/providers/anthropic")).anthropicProvider()],
  ["openai", async () => (await import("@earendil-works/pi-ai/providers/openai")).openaiProvider()],
  ["google", async () => (await import("@earendil-works/pi-ai/providers/google")).googleProvider()],
  ["openrouter", async () => (await import("@earendil-works/pi-ai/providers/openrouter")).openrouterProvider()],
]);

/** Of all pi-ai's providers, so that a user's own can be told from them without loading the catalogue. */
export const BUILT_IN_IDS = new Set(
  `amazon-bedrock ant-ling anthropic azure baseten cerebras cloudflare-ai-gateway cloudflare-workers-ai deepseek
  fireworks github-copilot google google-vertex groq huggingface kimi-coding meta minimax
  minimax-cn mistral moonshotai moonshotai-cn nvidia openai openai-codex opencode opencode-go openrouter
  qwen-token-plan qwen-token-plan-cn qwen-token-plan-individual qwen-token-plan-individual-cn radius together
  typesafe vercel-ai-gateway xai xiaomi xiaomi-token-plan-ams xiaomi-token-plan-cn xiaomi-token-plan-sgp zai
  zai-coding-cn`.split(/\s+/),
);

/** The wire protocols that config can name. */
export const PROTOCOLS = new Map<string, () => Promise<ProviderStreams>>([
  [
    "openai-completions",
    async () => (await import("@earendil-works/pi-ai/api/openai-completions.lazy")).openAICompletionsApi(),
  ],
  [
    "openai-responses",
    async () => (await import("@earendil-works/pi-ai/api/openai-responses.lazy")).openAIResponsesApi(),
  ],
  [
    "azure-openai-responses",
    async () => (await import("@earendil-works/pi-ai/api/azure-openai-responses.lazy")).azureOpenAIResponsesApi(),
  ],
  [
    "anthropic-messages",
    async () => (await import("@earendil-works/pi-ai/api/anthropic-messages.lazy")).anthropicMessagesApi(),
  ],
  [
    "google-generative-ai",
    async () => (await import("@earendil-works/pi-ai/api/google-generative-ai.lazy")).googleGenerativeAIApi(),
  ],
]);

/** pi-ai's built-in providers, each loaded on first use. */
export class ProviderCatalogue {
  readonly #providers = new Map<string, Promise<Provider | undefined>>();
  #all?: Promise<Provider[]>;

  provider(id: string): Promise<Provider | undefined> {
    const loading = this.#providers.get(id) ?? this.#load(id);
    this.#providers.set(id, loading);
    return loading;
  }

  /** Those that take a key and serve chat models. */
  all(): Promise<Provider[]> {
    this.#all ??= import("@earendil-works/pi-ai/providers/all").then(({ builtinProviders }) =>
      builtinProviders().filter((provider) => provider.auth.apiKey && provider.getModels().length > 0),
    );
    return this.#all;
  }

  async #load(id: string): Promise<Provider | undefined> {
    if (!BUILT_IN_IDS.has(id)) return undefined;
    return COMMON_PROVIDERS.get(id)?.() ?? (await this.all()).find((provider) => provider.id === id);
  }
}
