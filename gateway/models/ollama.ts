import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { asArray, asNumber, asRecord, asString, parseRecord } from "../shared/json.ts";
import { rootAddress } from "./address.ts";
import type { Fetch } from "./network.ts";
import type { ModelInfo } from "./types.ts";

// Ollama's OpenAI-compatible route has no way to set the window. So pi-ai speaks OpenAI's format, as for any local
// server, and this file translates to and from Ollama's own `/api/chat`.

type Json = Record<string, unknown>;

/** A fetch that takes a chat completion request to Ollama's own route, and streams the answer back as OpenAI would. */
export function fetchFromOllama(fetch: Fetch, baseUrl: string, model: ModelInfo): Fetch {
  return async (_url, init) => {
    const body = JSON.stringify(toChatRequest(JSON.parse(String(init?.body)), model));
    const response = await fetch(`${rootAddress(baseUrl)}/api/chat`, { ...init, body });
    if (!response.ok || !response.body) return response;
    const events = Readable.from(toEvents(Readable.fromWeb(response.body as never)), { objectMode: false });
    return new Response(Readable.toWeb(events) as never, { headers: response.headers });
  };
}

function toChatRequest(request: Json, { window, windowSource }: ModelInfo): Json {
  const toolNames = new Map<unknown, unknown>();
  const messages = asArray(request.messages).map((item) => {
    const { role, content, reasoning, tool_calls, tool_call_id } = asRecord(item);
    const parts = typeof content === "string" ? [{ text: content }] : asArray(content).map(asRecord);
    const images = parts.flatMap(
      (part: Json) => asString(asRecord(part.image_url).url)?.replace(/^data:.*?,/, "") ?? [],
    );
    const calls = asArray(tool_calls).map((call) => {
      const { id, function: called } = asRecord(call);
      const { name, arguments: written } = asRecord(called);
      toolNames.set(id, name);
      return { id, function: { name, arguments: parseRecord(String(written)) ?? {} } };
    });
    return {
      role: role === "developer" ? "system" : role,
      content: parts.flatMap(({ text }) => asString(text) ?? []).join("\n"),
      thinking: reasoning,
      images: images.length > 0 ? images : undefined,
      tool_calls: calls.length > 0 ? calls : undefined,
      tool_call_id,
      tool_name: tool_call_id ? toolNames.get(tool_call_id) : undefined,
    };
  });
  return {
    model: request.model,
    messages,
    tools: request.tools,
    stream: true,
    think: chooseThinking(String(request.model), asString(request.reasoning_effort)),
    // Ollama would drop the oldest messages without a word. An error lets us compact instead.
    truncate: false,
    options: {
      num_ctx: windowSource === "assumed" ? undefined : window,
      num_predict: request.max_tokens ?? request.max_completion_tokens,
    },
  };
}

/** Ollama thinks unless told not to. gpt-oss takes a level and cannot stop, and other models may refuse a level. */
function chooseThinking(id: string, effort: string | undefined): boolean | string {
  if (!effort || !id.includes("gpt-oss")) return effort !== undefined;
  return effort === "minimal" ? "low" : effort;
}

async function* toEvents(body: Readable): AsyncGenerator<string> {
  const event = (data: Json): string => `data: ${JSON.stringify(data)}\n\n`;
  let callCount = 0;
  for await (const line of createInterface({ input: body })) {
    const { error, message, done, done_reason, prompt_eval_count, eval_count } = parseRecord(line) ?? {};
    if (error) yield event({ error: { message: error } });
    const { content, thinking, tool_calls } = asRecord(message);
    const calls = asArray(tool_calls).map((call) => {
      const { id = `call_${randomUUID().slice(0, 8)}`, function: called } = asRecord(call);
      const { name, arguments: given = {} } = asRecord(called);
      return { index: callCount++, id, type: "function", function: { name, arguments: JSON.stringify(given) } };
    });
    if (thinking) yield event({ choices: [{ delta: { reasoning: thinking } }] });
    if (content || calls.length > 0) yield event({ choices: [{ delta: { content, tool_calls: calls } }] });
    if (!done) continue;
    const ending = callCount > 0 ? "tool_calls" : "stop";
    yield event({
      choices: [{ delta: {}, finish_reason: done_reason === "length" ? "length" : ending }],
      usage: { prompt_tokens: asNumber(prompt_eval_count) ?? 0, completion_tokens: asNumber(eval_count) ?? 0 },
    });
  }
}
