import { createHash } from "node:crypto";
import type { SentRequest } from "./types.ts";

/** The signature that the server puts on thinking, and demands back unchanged. */
export const signThinking = (text: string): string => createHash("sha256").update(text).digest("base64");

/** The server's own tokenizer, on purpose unlike the client's: four ASCII characters, or one other, to a token. */
export function countServerTokens(text: string): number {
  let quarters = 0;
  for (let index = 0; index < text.length; index++) quarters += text.charCodeAt(index) < 128 ? 1 : 4;
  return Math.ceil(quarters / 4);
}

/** Says why a provider would refuse this history, if it would. */
export function findHistoryFault({ format, messages: all }: SentRequest, alternate: boolean): string | undefined {
  // The Responses API takes items in any order.
  if (format === "responses") return undefined;
  const messages = all.filter(({ role }) => role !== "system");
  if (messages[0]?.role !== "user") return "messages: the first message must use the user role";
  if (messages.at(-1)?.role === "assistant") return "messages: the conversation must end with a user message";
  const seen = new Set<string>();
  const pending = new Set<string>();
  const unanswered = (): string =>
    `tool calls were found without tool results immediately after: ${[...pending].join(", ")}`;

  for (const [index, message] of messages.entries()) {
    const at = `messages.${index}`;
    if (message.role === "tool") {
      if (!pending.delete(message.toolCallId ?? "")) return `${at}: unexpected tool result for ${message.toolCallId}`;
      continue;
    }
    if (pending.size > 0) return `${at}: ${unanswered()}`;
    if (message.role === messages[index - 1]?.role && (alternate || message.role === "assistant")) {
      return `${at}: roles must alternate between user and assistant`;
    }
    if (!message.text.trim() && message.images + message.toolCalls.length === 0)
      return `${at}: content must not be empty`;
    if (message.thinking.some(({ text, signature }) => signature !== signThinking(text))) {
      return `${at}: Invalid \`signature\` in \`thinking\` block`;
    }
    for (const { id } of message.toolCalls) {
      if (seen.has(id)) return `${at}: tool call ids must be unique: ${id}`;
      if (!(format === "anthropic" ? /^[\w-]{1,64}$/ : /^.{1,40}$/).test(id))
        return `${at}: invalid tool call id: ${id}`;
      seen.add(id);
      pending.add(id);
    }
  }
  return pending.size > 0 ? unanswered() : undefined;
}
