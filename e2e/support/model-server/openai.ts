import type { SentMessage, Wire } from "./types.ts";

type Content = string | null | { type: string; text?: string }[];
interface WireMessage {
  role: string;
  content: Content;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

const FINISH_REASONS = { stop: "stop", tools: "tool_calls", length: "length", refusal: "content_filter" };

const textOf = (content: Content): string =>
  Array.isArray(content) ? content.flatMap((part) => part.text ?? []).join("\n") : (content ?? "");
const isSystem = (message: WireMessage): boolean => message.role === "system" || message.role === "developer";

function parseMessage({ role, content, tool_call_id, tool_calls = [] }: WireMessage): SentMessage {
  return {
    role: role as SentMessage["role"],
    text: textOf(content),
    images: Array.isArray(content) ? content.filter((part) => part.type === "image_url").length : 0,
    thinking: [],
    toolCalls: tool_calls.map(({ id, function: call }) => ({
      id,
      name: call.name,
      arguments: JSON.parse(call.arguments),
    })),
    toolCallId: tool_call_id,
  };
}

export const openai: Wire = {
  parse(body) {
    const messages: WireMessage[] = body.messages;
    return {
      system: messages
        .filter(isSystem)
        .map((message) => textOf(message.content))
        .join("\n"),
      messages: messages.filter((message) => !isSystem(message)).map(parseMessage),
      tools: (body.tools ?? []).map((tool: { function: { name: string } }) => tool.function.name),
      maxOutput: body.max_completion_tokens ?? body.max_tokens,
    };
  },
  errorBody: (message, code) => ({ error: { message, type: "invalid_request_error", code: code ?? null } }),
  overflowMessage: (prompt, output, window) =>
    `This model's maximum context length is ${window} tokens. However, ${
      prompt > window
        ? `your messages resulted in ${prompt} tokens.`
        : `you requested ${prompt + output} tokens (${prompt} in the messages, ${output} in the completion).`
    }`,
  writer(write, model) {
    let calls = 0;
    const send = (data: object): void => write(`data: ${JSON.stringify(data)}\n\n`);
    const chunk = (fields: object): void =>
      send({ id: "chatcmpl-1", object: "chat.completion.chunk", model, ...fields });
    const delta = (delta: object, finish_reason: string | null = null): void =>
      chunk({ choices: [{ index: 0, delta, finish_reason }] });
    return {
      start: () => delta({ role: "assistant", content: "" }),
      thinking: (reasoning_content) => delta({ reasoning_content }),
      sign() {},
      text: (content) => delta({ content }),
      toolCall: (id, name, json) =>
        delta({ tool_calls: [{ index: calls++, id, type: "function", function: { name, arguments: json } }] }),
      finish(stop, usage) {
        delta({}, FINISH_REASONS[stop]);
        if (usage) {
          chunk({
            choices: [],
            usage: {
              prompt_tokens: usage.input,
              completion_tokens: usage.output,
              total_tokens: usage.input + usage.output,
              prompt_tokens_details: { cached_tokens: usage.cached },
            },
          });
        }
        write("data: [DONE]\n\n");
      },
      error: send,
    };
  },
};
