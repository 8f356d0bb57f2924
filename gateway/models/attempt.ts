import type { AssistantMessage, AssistantMessageEventStream, SimpleStreamOptions } from "@earendil-works/pi-ai";
import { LONGEST_TIMER_MS } from "../shared/units.ts";
import { PROTOCOLS } from "./catalogue.ts";
import { classifyError } from "./classify-error.ts";
import type { ModelConnection } from "./connection.ts";
import { authContext, hideSecrets } from "./credentials.ts";
import { explainFailure } from "./explain-failure.ts";
import { ModelError } from "./model-error.ts";
import type { Fetch } from "./network.ts";
import { fetchFromOllama } from "./ollama.ts";
import type { CallOptions, ModelFailure, ModelRequest } from "./types.ts";

const SILENCE_SECONDS = { remote: 300, local: 900 };
/** Providers that budget thinking need 1,024 tokens for it and as many for the answer. */
const MIN_OUTPUT_FOR_THINKING = 2048;
/** The SDKs insist on a key even where the server wants none. They are given this, and it is never sent. */
const NO_KEY = "tidemark-has-no-key";
/** Amazon's client takes no fetch of ours. It reads the proxy variables by itself. */
const OWN_TRANSPORT = "bedrock-converse-stream";
const DELTAS = { text_delta: "text", thinking_delta: "thinking", toolcall_delta: "toolCall" } as const;

async function openStream(
  { model, builtIn, apiKey, headers, env, callee }: ModelConnection,
  { systemPrompt, messages, tools, thinking = "off", sessionId, maxOutput = model.maxTokens }: ModelRequest,
  options: SimpleStreamOptions,
): Promise<AssistantMessageEventStream> {
  const { createModels, createProvider, clampThinkingLevel } = await import("@earendil-works/pi-ai/models");
  const { auth = { apiKey: { name: model.provider, resolve: async () => ({ auth: {} }) } } } = builtIn ?? {};
  const provider = builtIn?.getModels().some(({ api }) => api === model.api)
    ? builtIn
    : createProvider({ id: model.provider, auth, models: [model], api: await PROTOCOLS.get(model.api)?.() });
  const client = createModels({ authContext: authContext(env) });
  client.setProvider(provider);
  const level = clampThinkingLevel(model, maxOutput < MIN_OUTPUT_FOR_THINKING ? "off" : thinking);
  // pi-ai holds back 4,096 tokens of a known window, which leaves a small model one token to answer in.
  // A window of 0 turns that off; the allowance is ours to fit.
  return client.streamSimple(
    { ...model, contextWindow: 0, maxTokens: maxOutput },
    { systemPrompt, messages, tools: tools?.length ? tools : undefined },
    {
      ...options,
      apiKey: callee.credential.source === "none" ? NO_KEY : apiKey,
      headers,
      sessionId,
      maxRetries: 0,
      reasoning: level === "off" ? undefined : level,
    },
  );
}

/** `onRefusal` is given the body of an error, which the SDKs drop unless it has their provider's shape. */
function createFetch({ network, model, info, ollama }: ModelConnection, onRefusal: (body: string) => void): Fetch {
  const fetch: Fetch = async (input, init) => {
    const headers = [...new Headers(init?.headers)].filter(([, value]) => !value.includes(NO_KEY));
    const response = await network.fetch(input, init?.headers ? { ...init, headers } : init);
    if (!response.ok) onRefusal(await response.clone().text());
    return response;
  };
  return ollama ? fetchFromOllama(fetch, model.baseUrl, info) : fetch;
}

/** Makes one request. Rejects with the abort's reason or a `ModelError`. */
export async function attempt(
  connection: ModelConnection,
  request: ModelRequest,
  { signal, onProgress }: CallOptions,
): Promise<AssistantMessage> {
  const { info, settings, model, callee } = connection;
  const fail = (failure: ModelFailure): ModelError =>
    new ModelError(info.ref, failure, explainFailure(failure, callee));
  const seconds = settings?.timeoutSeconds ?? SILENCE_SECONDS[info.local ? "local" : "remote"];
  const timeoutMs = Math.min(seconds * 1000, LONGEST_TIMER_MS);
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), timeoutMs);
  let response: { status: number; headers: Record<string, string> } | undefined;
  let refusal = "";
  let message: AssistantMessage;
  const fetch = createFetch(connection, (body) => {
    refusal = body;
  });
  try {
    const stream = await openStream(connection, request, {
      signal: signal ? AbortSignal.any([signal, silence.signal]) : silence.signal,
      timeoutMs,
      fetch: model.api === OWN_TRANSPORT ? undefined : fetch,
      // Keep-alives during hidden thinking become no event of pi-ai's.
      onProviderStreamEvent: () => void watchdog.refresh(),
      onResponse: (received) => {
        response = received;
      },
    });
    for await (const event of stream) {
      watchdog.refresh();
      if ("delta" in event && !signal?.aborted) onProgress?.({ type: DELTAS[event.type], delta: event.delta });
    }
    message = await stream.result();
  } finally {
    clearTimeout(watchdog);
  }

  signal?.throwIfAborted();
  if (silence.signal.aborted) throw fail({ kind: "unavailable", message: "", silentSeconds: seconds });
  if (message.stopReason !== "error" && message.stopReason !== "aborted") return message;

  const said = response && refusal ? refusal : (message.errorMessage ?? "");
  const failure = classifyError({ message: hideSecrets(said, connection), ...response });
  if (message.rawStopReason === "refusal") failure.kind = "refusal";
  throw fail(failure);
}
