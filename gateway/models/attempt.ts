import type { AssistantMessage, AssistantMessageEventStream, SimpleStreamOptions } from "@earendil-works/pi-ai";
import { MASK, maskSecrets } from "../secrets.ts";
import { LONGEST_TIMER_MS } from "../units.ts";
import { PROTOCOLS } from "./catalogue.ts";
import { classifyError } from "./classify-error.ts";
import type { Connection } from "./connection.ts";
import { authContext } from "./credentials.ts";
import { ModelError } from "./model-error.ts";
import { FETCH_PATIENCE_SECONDS, patientFetch } from "./patient-fetch.ts";
import type { CallOptions, ModelRequest } from "./types.ts";

const SILENCE_SECONDS = { remote: 300, local: 900 };
/** Providers that budget thinking need 1,024 tokens for it and as many for the answer. */
const MIN_OUTPUT_FOR_THINKING = 2048;
const DELTAS = { text_delta: "text", thinking_delta: "thinking", toolcall_delta: "toolCall" } as const;

async function openStream(
  { model, builtIn, apiKey, headers, env }: Connection,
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
    { ...options, apiKey, headers, sessionId, maxRetries: 0, reasoning: level === "off" ? undefined : level },
  );
}

function nameAddress(message: string, { info, model }: Connection): string {
  const address = model.baseUrl.replace(/(?<=\/\/)[^/]*@|\?.*/g, "");
  const code = /\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)\b/.exec(message)?.[0];
  if (!code) return `${message} (${address})`;
  return `Nothing answers at ${address} (${code}). ${info.local ? "Is the server running?" : "Check the address and the network."}`;
}

/** Makes one request. Rejects with the abort's reason or a `ModelError`. */
export async function attempt(
  connection: Connection,
  request: ModelRequest,
  { signal, onProgress }: CallOptions,
): Promise<AssistantMessage> {
  const { info, settings, apiKey, headers, model } = connection;
  const seconds = settings?.timeoutSeconds ?? SILENCE_SECONDS[info.local ? "local" : "remote"];
  const timeoutMs = Math.min(seconds * 1000, LONGEST_TIMER_MS);
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), timeoutMs);
  let response: { status: number; headers: Record<string, string> } | undefined;
  let message: AssistantMessage;
  try {
    const stream = await openStream(connection, request, {
      signal: signal ? AbortSignal.any([signal, silence.signal]) : silence.signal,
      timeoutMs,
      fetch: seconds > FETCH_PATIENCE_SECONDS && PROTOCOLS.has(model.api) ? patientFetch : undefined,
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
  if (silence.signal.aborted)
    throw new ModelError(info.ref, { kind: "unavailable", message: `Nothing arrived for ${seconds} seconds.` });
  if (message.stopReason !== "error" && message.stopReason !== "aborted") return message;

  // Providers quote a rejected key, and this text goes to the transcript and the log.
  const said = message.errorMessage ?? "The provider gave no reason.";
  const secrets = [apiKey ?? "", ...Object.values(headers)].filter(({ length }) => length >= 8);
  const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), said);
  const failure = classifyError({ message: text, ...response });
  failure.message = maskSecrets(failure.message);
  if (message.rawStopReason === "refusal") failure.kind = "refusal";
  if (failure.kind === "unavailable" && !response) failure.message = nameAddress(failure.message, connection);
  throw new ModelError(info.ref, failure);
}
