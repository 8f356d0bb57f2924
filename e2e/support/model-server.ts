import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { anthropic } from "./model-server/anthropic.ts";
import { openai } from "./model-server/openai.ts";
import { play, sendJson } from "./model-server/play.ts";
import { responses } from "./model-server/responses.ts";
import { countServerTokens, findHistoryFault } from "./model-server/rules.ts";
import type { Reply, SentRequest, Step, WireFormat } from "./model-server/types.ts";

export { countServerTokens, signThinking } from "./model-server/rules.ts";
export type { Reply, Responder, SentMessage, SentRequest, Step, WireFormat } from "./model-server/types.ts";

const WIRES = { openai, anthropic, responses };
const FORMATS: Record<string, WireFormat> = {
  "/v1/chat/completions": "openai",
  "/v1/messages": "anthropic",
  "/v1/responses": "responses",
};
const IMAGE_TOKENS = 1000;
const MESSAGE_TOKENS = 4;

export interface ModelServerOptions {
  /** The real window, for every model or by model id. Default 200,000. */
  window?: number | Record<string, number>;
  /** The longest answer that config says a model can give. */
  maxTokens?: number;
  /** Answers whenever the script is empty. Default: "OK". */
  respond?: Step;
  /** When set, any other key gets a 401. */
  apiKey?: string;
  /** Larger requests get a 413. */
  maxBytes?: number;
  /** Also refuses two user messages in a row, as many chat templates do. */
  alternate?: boolean;
  /** JSON to serve by path, for posing as a local server that tells its window: `{ "/props": {...} }`. */
  routes?: Record<string, object>;
}

export interface ProviderOptions {
  format?: Exclude<WireFormat, "responses">;
  /** Model ids. Default: "model". */
  ids?: string[];
  /** The window that config claims. Default: the real one. */
  window?: number;
}

export interface ModelServer {
  url: string;
  /** Every model request so far, refused ones included. */
  requests: SentRequest[];
  /** Why requests were refused. A healthy run leaves this empty. */
  rejections(): string[];
  /** Queues replies, one for each accepted request. */
  script(...steps: Step[]): void;
  /** Replaces what answers when the script is empty. */
  respond(step: Step): void;
  /** Resolves with the `count`th request once it has arrived. */
  waitForRequest(count: number): Promise<SentRequest>;
  /** A value for `models.providers.<id>`. */
  provider(options?: ProviderOptions): Record<string, unknown>;
  /** A whole config that makes "mock/model" the agent's model. */
  config(options?: ProviderOptions): {
    models: { providers: { mock: Record<string, unknown> } };
    agents: { defaults: { model: { primary: string } } };
  };
  close(): Promise<void>;
}

function readRequest(format: WireFormat, incoming: IncomingMessage, json: string): SentRequest {
  const body = JSON.parse(json);
  const parsed = WIRES[format].parse(body);
  const parts = parsed.messages.flatMap((message) => [
    message.text,
    ...message.thinking.map((block) => block.text),
    ...message.toolCalls.map((call) => call.name + JSON.stringify(call.arguments)),
  ]);
  const text = [parsed.system, ...parts].join("\n");
  const framing = parsed.messages.reduce((sum, message) => sum + MESSAGE_TOKENS + message.images * IMAGE_TOKENS, 0);
  return {
    ...parsed,
    format,
    model: body.model,
    text,
    last: parsed.messages.at(-1)?.text ?? "",
    promptTokens: countServerTokens(text + (body.tools ? JSON.stringify(body.tools) : "")) + framing,
    apiKey: (incoming.headers["x-api-key"] as string) ?? incoming.headers.authorization?.replace("Bearer ", ""),
    body,
    aborted: false,
  };
}

/**
 * Starts a scripted model on loopback. It streams OpenAI's formats at /v1/chat/completions and /v1/responses and
 * Anthropic's at /v1/messages, and refuses what providers refuse: unpaired tool calls, bad turn order, altered
 * thinking, oversized prompts.
 */
export async function startModelServer(options: ModelServerOptions = {}): Promise<ModelServer> {
  const requests: SentRequest[] = [];
  const steps: Step[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  let standing: Step = options.respond ?? "OK";
  const windowOf = (id: string): number =>
    (typeof options.window === "object" ? options.window[id] : options.window) ?? 200_000;

  function findRefusal(request: SentRequest, bytes: number): Reply["error"] {
    const { promptTokens, maxOutput = 0 } = request;
    const window = windowOf(request.model);
    if (options.apiKey && request.apiKey !== options.apiKey)
      return { status: 401, message: "Incorrect API key provided" };
    if (bytes > (options.maxBytes ?? Infinity)) {
      return { status: 413, code: "request_too_large", message: "Request exceeds the maximum size" };
    }
    const message =
      findHistoryFault(request, options.alternate ?? false) ??
      (promptTokens + maxOutput > window && WIRES[request.format].overflowMessage(promptTokens, maxOutput, window));
    return message ? { message } : undefined;
  }

  async function answer(format: WireFormat, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const json = await readText(incoming);
    const request = readRequest(format, incoming, json);
    const error = findRefusal(request, Buffer.byteLength(json));
    request.rejected = error?.message;
    response.on("close", () => {
      request.aborted = !response.writableEnded;
    });
    const step = error ? { error } : (steps.shift() ?? standing);
    requests.push(request);
    arrivals.emit("request");
    const reply = typeof step === "function" ? await step(request) : step;
    await play(typeof reply === "string" ? { text: reply } : reply, request, WIRES[format], response);
  }

  const faults: string[] = [];
  const server = createServer((incoming, response) => {
    const path = new URL(incoming.url ?? "/", "http://localhost").pathname;
    const format = FORMATS[path];
    if (!format) {
      const body = options.routes?.[path];
      return sendJson(response, body ? 200 : 404, body ?? openai.errorBody(`No route ${path}`));
    }
    answer(format, incoming, response).catch((error: Error) => {
      faults.push(error.message);
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, WIRES[format].errorBody(error.message));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const provider: ModelServer["provider"] = ({ format = "openai", ids = ["model"], window } = {}) => ({
    baseUrl: format === "openai" ? `${url}/v1` : url,
    api: format === "openai" ? "openai-completions" : "anthropic-messages",
    apiKey: options.apiKey ?? "test-key",
    models: ids.map((id) => ({
      id,
      name: id,
      contextWindow: window ?? windowOf(id),
      ...(options.maxTokens && { maxTokens: options.maxTokens }),
      reasoning: true,
      input: ["text", "image"],
      cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
    })),
  });

  return {
    url,
    requests,
    rejections: () => [...requests.flatMap((request) => request.rejected ?? []), ...faults],
    script: (...added) => void steps.push(...added),
    respond(step) {
      standing = step;
    },
    async waitForRequest(count) {
      while (requests.length < count) await once(arrivals, "request");
      return requests[count - 1] as SentRequest;
    },
    provider,
    config: (chosen) => ({
      models: { providers: { mock: provider(chosen) } },
      agents: { defaults: { model: { primary: `mock/${chosen?.ids?.[0] ?? "model"}` } } },
    }),
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
