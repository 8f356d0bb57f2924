import { asArray, asNumber, asRecord, asString, parseRecord } from "../shared/json.ts";
import { rootAddress } from "./address.ts";
import type { ProviderError } from "./classify-error.ts";
import type { ModelFacts } from "./learned-models.ts";
import type { Fetch } from "./network.ts";

const ANSWER_TIMEOUT_MS = 3000;
const LIST_TIMEOUT_MS = 15_000;
const LOAD_TIMEOUT_MS = 300_000;

export interface ServerAddress {
  baseUrl: string;
  apiKey?: string;
  headers?: Record<string, string>;
  fetch: Fetch;
  signal?: AbortSignal;
}

type Json = Record<string, unknown>;

const lowerCaseNames = (headers: Record<string, string> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

function ask(
  { apiKey, headers, fetch, signal }: ServerAddress,
  url: string,
  body?: Json,
  timeoutMs = ANSWER_TIMEOUT_MS,
): Promise<Response> {
  return fetch(url, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...lowerCaseNames(headers) },
    redirect: "manual",
    signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
  });
}

/** Each kind of server has routes of its own, so getting no answer on one is normal. */
async function askRoot(server: ServerAddress, path: string, body?: Json, timeoutMs?: number): Promise<Json> {
  try {
    const response = await ask(server, rootAddress(server.baseUrl) + path, body, timeoutMs);
    const text = await response.text();
    return (response.ok && parseRecord(text)) || {};
  } catch {
    server.signal?.throwIfAborted();
    return {};
  }
}

function findModel(list: unknown, id: string): Json {
  const names = [id, `${id}:latest`];
  return asRecord(
    asArray(list).find((model) => names.includes(asString(asRecord(model).id ?? asRecord(model).name) ?? "")),
  );
}

/**
 * The window that a local server really gives a model, which is often far below the model's own.
 * Ollama only tells once the model is loaded; with `load` it is asked to load it, as the next call would anyway.
 */
export async function askWindow(
  server: ServerAddress,
  id: string,
  { load }: { load: boolean },
): Promise<number | undefined> {
  const [llamaCpp, vllm, lmStudio, ollama] = await Promise.all([
    askRoot(server, `/props?model=${encodeURIComponent(id)}&autoload=${load}`),
    askRoot(server, "/v1/models"),
    askRoot(server, "/api/v0/models"),
    askRoot(server, "/api/ps"),
  ]);
  const window =
    asNumber(asRecord(llamaCpp.default_generation_settings).n_ctx) ||
    asNumber(findModel(vllm.data, id).max_model_len) ||
    asNumber(findModel(lmStudio.data, id).loaded_context_length) ||
    asNumber(findModel(ollama.models, id).context_length);
  if (window || !load || !Array.isArray(ollama.models)) return window || undefined;
  await askRoot(server, "/api/generate", { model: id, stream: false }, LOAD_TIMEOUT_MS);
  return asNumber(findModel((await askRoot(server, "/api/ps")).models, id).context_length) || undefined;
}

/** Only Ollama lists its loaded models at this route. */
export async function isOllama(server: ServerAddress): Promise<boolean> {
  return Array.isArray((await askRoot(server, "/api/ps")).models);
}

/** What Ollama knows of a model without loading it. Old releases list no capabilities. */
export async function askOllama(server: ServerAddress, id: string): Promise<ModelFacts> {
  const { capabilities, model_info } = await askRoot(server, "/api/show", { model: id });
  const details = asRecord(model_info);
  const can = (what: string): boolean | undefined =>
    Array.isArray(capabilities) ? capabilities.includes(what) : undefined;
  return {
    trainedWindow: asNumber(details[`${details["general.architecture"]}.context_length`]),
    seesImages: can("vision"),
    thinks: can("thinking"),
  };
}

/** The models that an OpenAI-compatible server lists, or why it gave no list. */
export async function listServedModels(
  server: ServerAddress,
): Promise<({ id: string } & ModelFacts)[] | ProviderError> {
  let response: Response;
  let text: string;
  try {
    response = await ask(server, `${server.baseUrl.replace(/\/+$/, "")}/models`, undefined, LIST_TIMEOUT_MS);
    text = await response.text();
  } catch (error) {
    const { withCauseDetail } = await import("@earendil-works/pi-ai/utils/error-body");
    return {
      message: (error as Error).name === "TimeoutError" ? "timed out: ETIMEDOUT" : withCauseDetail(error as Error),
    };
  }
  const list = parseRecord(text);
  if (!response.ok || !list || !("data" in list))
    return { message: text, status: response.status, headers: Object.fromEntries(response.headers) };
  return asArray(list.data).flatMap((item) => {
    const { id, max_model_len, context_length } = asRecord(item);
    return typeof id === "string" ? { id, window: asNumber(max_model_len ?? context_length) } : [];
  });
}
