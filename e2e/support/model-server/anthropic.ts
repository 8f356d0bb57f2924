import { randomUUID } from "node:crypto";
import type { SentMessage, Wire } from "./types.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "image" }
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content?: Content };
type Content = string | Block[];

const STOP_REASONS = { stop: "end_turn", tools: "tool_use", length: "max_tokens", refusal: "refusal" };

const blocksOf = (content: Content = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

function toMessage(role: SentMessage["role"], blocks: Block[]): SentMessage {
  return {
    role,
    text: blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n"),
    images: blocks.filter((block) => block.type === "image").length,
    thinking: blocks.flatMap((block) =>
      block.type === "thinking" ? { text: block.thinking, signature: block.signature } : [],
    ),
    toolCalls: blocks.flatMap((block) =>
      block.type === "tool_use" ? { id: block.id, name: block.name, arguments: block.input } : [],
    ),
  };
}

/** Tool results travel inside a user message here; they become messages of their own. */
function parseMessage({ role, content }: { role: SentMessage["role"]; content: Content }): SentMessage[] {
  const blocks = blocksOf(content);
  if (blocks.some((block) => block.type === "text" && !block.text.trim())) {
    throw new Error("messages: text content blocks must contain non-whitespace text");
  }
  const results = blocks.flatMap((block) =>
    block.type === "tool_result"
      ? { ...toMessage("tool", blocksOf(block.content)), toolCallId: block.tool_use_id }
      : [],
  );
  const rest = blocks.filter((block) => block.type !== "tool_result");
  return rest.length > 0 || results.length === 0 ? [...results, toMessage(role, rest)] : results;
}

export const anthropic: Wire = {
  parse: (body) => ({
    system: toMessage("user", blocksOf(body.system)).text,
    messages: body.messages.flatMap(parseMessage),
    tools: (body.tools ?? []).map((tool: { name: string }) => tool.name),
    maxOutput: body.max_tokens,
  }),
  errorBody: (message, code) => ({ type: "error", error: { type: code ?? "invalid_request_error", message } }),
  overflowMessage: (prompt, output, window) =>
    prompt > window
      ? `prompt is too long: ${prompt} tokens > ${window} maximum`
      : `input length and \`max_tokens\` exceed context limit: ${prompt} + ${output} > ${window}, decrease input length or \`max_tokens\` and try again`,
  writer(write, model) {
    let index = -1;
    let openType: string | undefined;
    const send = (type: string, data: object = {}): void =>
      write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    const close = (): void => {
      if (openType) send("content_block_stop", { index });
      openType = undefined;
    };
    const delta = (block: { type: string } & Record<string, unknown>, delta: object): void => {
      if (openType !== block.type) {
        close();
        send("content_block_start", { index: ++index, content_block: block });
        openType = block.type;
      }
      send("content_block_delta", { index, delta });
    };
    return {
      start: ({ input, cached } = { input: 0, output: 0, cached: 0 }) =>
        send("message_start", {
          message: {
            id: `msg_${randomUUID()}`,
            type: "message",
            role: "assistant",
            model,
            content: [],
            usage: { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: 0 },
          },
        }),
      thinking: (thinking) => delta({ type: "thinking", thinking: "" }, { type: "thinking_delta", thinking }),
      sign: (signature) => delta({ type: "thinking" }, { type: "signature_delta", signature }),
      text: (text) => delta({ type: "text", text: "" }, { type: "text_delta", text }),
      toolCall(id, name, partial_json) {
        delta({ type: "tool_use", id, name, input: {} }, { type: "input_json_delta", partial_json });
        close();
      },
      finish(stop, usage) {
        close();
        send("message_delta", {
          delta: { stop_reason: STOP_REASONS[stop] },
          usage: { output_tokens: usage?.output ?? 0 },
        });
        send("message_stop");
      },
      error: (body) => send("error", body),
    };
  },
};
