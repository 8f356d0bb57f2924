import type { ServedModel } from "../contract/models.ts";
import { asArray, asNumber, asRecord, asString, parseRecord } from "../json.ts";
import { rootAddress } from "./address.ts";

const ANSWER_TIMEOUT_MS = 3000;
const LOAD_TIMEOUT_MS = 300_000;

export interface ServerAddress {
  baseUrl: string;
  apiKey?: string;
  signal?: AbortSignal;
}

type Json = Record<string, unknown>;

function ask(
  { apiKey, signal }: ServerAddress,
  url: string,
  body?: Json,
  timeoutMs = ANSWER_TIMEOUT_MS,
): Promise<Response> {
  return fetch(url, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
    redirect: "error",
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

/** The models that an OpenAI-compatible server lists. */
export async function listServedModels(server: ServerAddress): Promise<ServedModel[]> {
  const response = await ask(server, `${server.baseUrl.replace(/\/+$/, "")}/models`);
  const list = parseRecord(await response.text());
  if (!response.ok) throw new Error(`it answered HTTP ${response.status}`);
  if (!list || !("data" in list)) throw new Error("its answer is no list of models");
  return asArray(list.data).flatMap((item) => {
    const { id, max_model_len, context_length } = asRecord(item);
    return typeof id === "string" ? { id, window: asNumber(max_model_len ?? context_length) } : [];
  });
}
