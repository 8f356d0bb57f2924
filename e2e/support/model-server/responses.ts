import { randomUUID } from "node:crypto";
import { asArray, asRecord, asString, textIn } from "../../../gateway/shared/json.ts";
import type { SentMessage, Wire } from "./types.ts";

type Item = Record<string, unknown>;

const encrypt = (text: string): string => Buffer.from(text).toString("base64");
const decrypt = (item: Item): string => Buffer.from(textIn(item.encrypted_content), "base64").toString();

const textOf = (content: unknown): string =>
  asString(content) ??
  asArray(content)
    .flatMap((part) => asString(asRecord(part).text) ?? [])
    .join("\n");

/** Each item is a message of its own. As the provider, the server reads what it has encrypted. */
function parseItem(item: Item): SentMessage[] {
  const type = asString(item.type) ?? "message";
  const content = item.content ?? item.output;
  const images = asArray(content).filter((part) => asRecord(part).type === "input_image").length;
  const message: SentMessage = { role: "user", text: textOf(content), images, thinking: [], toolCalls: [] };
  const id = textIn(item.call_id);
  if (type === "message")
    return [{ ...message, role: item.role === "user" || item.role === "assistant" ? item.role : "system" }];
  if (type === "reasoning")
    return [{ ...message, role: "assistant", thinking: [{ text: textOf(item.summary), signature: decrypt(item) }] }];
  if (type.endsWith("_call")) {
    const stated = typeof item.arguments === "string" ? JSON.parse(item.arguments) : item.input;
    return [{ ...message, role: "assistant", toolCalls: [{ id, name: textIn(item.name), arguments: stated }] }];
  }
  if (type.endsWith("_output")) return [{ ...message, role: "tool", toolCallId: id }];
  if (type === "compaction") return [{ ...message, text: decrypt(item) }];
  return content === undefined ? [] : [message];
}

/** OpenAI's Responses API. */
export const responses: Wire = {
  parse: (body) => ({
    system: body.instructions ?? "",
    messages: body.input.flatMap(parseItem),
    tools: (body.tools ?? []).map((tool: Item) => tool.name ?? tool.type),
    maxOutput: body.max_output_tokens,
  }),
  errorBody: (message, code) => ({ error: { message, type: "invalid_request_error", code: code ?? null } }),
  overflowMessage: () => "Your input exceeds the context window of this model.",
  writer(write, model) {
    const response = { id: `resp_${randomUUID()}`, model };
    let thinking = "";
    let text = "";
    const send = (type: string, data: object): void =>
      write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    const sendItem = (item: Item): void => send("response.output_item.done", { item });
    const endText = (): void => {
      const content = [{ type: "output_text", text }];
      if (text) sendItem({ type: "message", id: `msg_${randomUUID()}`, role: "assistant", content });
      text = "";
    };
    return {
      start: () => send("response.created", { response }),
      thinking(piece) {
        thinking += piece;
      },
      sign(signature) {
        const summary = [{ type: "summary_text", text: thinking }];
        sendItem({ type: "reasoning", id: `rs_${randomUUID()}`, summary, encrypted_content: encrypt(signature) });
      },
      text(piece) {
        text += piece;
      },
      toolCall(call_id, path, json) {
        endText();
        const [name, namespace] = path.split(".").reverse();
        const input: unknown = JSON.parse(json);
        sendItem(
          typeof input === "string"
            ? { type: "custom_tool_call", call_id, name, input }
            : { type: "function_call", call_id, name, namespace, arguments: json },
        );
      },
      compaction: (summary) => sendItem({ type: "compaction", encrypted_content: encrypt(summary) }),
      finish(_stop, usage) {
        endText();
        const counts = usage && {
          input_tokens: usage.input,
          input_tokens_details: { cached_tokens: usage.cached },
          output_tokens: usage.output,
          total_tokens: usage.input + usage.output,
        };
        send("response.completed", { response: { ...response, usage: counts } });
      },
      error: (body) => send("response.failed", { response: { ...response, ...body } }),
    };
  },
};
