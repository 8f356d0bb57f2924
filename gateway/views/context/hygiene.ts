import {
  type Block,
  isInjectedReply,
  isSilentText,
  isThought,
  type Message,
  proseOf,
  toolCallsOf,
} from "../../conversation/message.ts";

export interface CleanContext {
  /** What is sent, in order: each tool call is followed by exactly one result. */
  messages: Message[];
  /** Why a message is left out, by entry id. */
  omitted: Map<string, string>;
}

const NO_RESULT = "No result was recorded: this call was interrupted, and may or may not have taken effect.";

function isUsable(block: Block, role: string, thinkingIsStale: boolean): boolean {
  switch (block.type) {
    case "text":
      return block.text.trim() !== "";
    case "thinking":
      // A signature vouches for thinking in the context in which it was made, and a summary replaces that context.
      return role === "assistant" && (block.thinkingSignature ? !thinkingIsStale : block.thinking.trim() !== "");
    case "toolCall":
      return role === "assistant" && block.name !== "";
    case "image":
      return role !== "assistant" && block.data !== "" && block.mimeType !== "";
    case "unknown":
      return false;
  }
}

const isStoppedReply = (message: Message): boolean => message.role === "assistant" && message.outcome === "aborted";

/** Of a stopped reply only the words are sent, so that "continue" works. Its calls never ran, and nothing signed is whole. */
function keepUsableBlocks<Kept extends Message & { kept?: boolean }>(message: Kept): Kept {
  const blocks = message.blocks.filter((block) => isUsable(block, message.role, message.kept === true));
  if (!isStoppedReply(message)) return blocks.length === message.blocks.length ? message : { ...message, blocks };
  const words = blocks.filter((block) => block.type === "text").map(({ type, text }) => ({ type, text }));
  return { ...message, blocks: words };
}

const isSilentReply = (message: Message | undefined): boolean =>
  message?.role === "assistant" && toolCallsOf(message).length === 0 && isSilentText(proseOf(message));

function reasonToOmit(message: Message, next: Message | undefined): string | undefined {
  const { role, blocks } = message;
  if (role === "unknown") return "unknown role";
  if (message.excluded && isStoppedReply(message)) return "aborted reply";
  if (message.excluded) return isThought(message) ? "thinking that is not sent back" : "marked as not for the model";
  if (role === "toolResult" || role === "bashExecution" || message.sentAsIs) return undefined;
  if (isInjectedReply(message)) return "written by the program, not the model";
  if (role === "assistant" && message.outcome === "error") return "failed reply";
  if (isStoppedReply(message) && blocks.length === 0) return "aborted reply";
  if (isSilentReply(message)) return "silent reply";
  if (role === "user" && message.speech.trigger === "heartbeat" && isSilentReply(next))
    return "heartbeat with nothing to report";
  return blocks.every((block) => block.type === "thinking") ? "nothing to send" : undefined;
}

/** Makes a context acceptable to any provider. The messages given, and the transcript, stay as they are. */
export function applyHygiene(context: readonly (Message & { kept?: boolean })[]): CleanContext {
  const messages: Message[] = [];
  const omitted = new Map<string, string>();
  /** For each call id, the places in `messages` that still hold a stand-in for its result. */
  const awaited = new Map<string, number[]>();

  for (const [index, original] of context.entries()) {
    const message = keepUsableBlocks(original);
    const reason = reasonToOmit(message, context[index + 1]);
    if (reason) {
      omitted.set(message.entryId, reason);
    } else if (message.role === "toolResult") {
      const places = awaited.get(message.toolCallId);
      const place = places?.shift();
      if (place !== undefined) messages[place] = message;
      else omitted.set(message.entryId, places ? "repeated tool result" : "tool result without its call");
    } else {
      messages.push(message);
      const calls = toolCallsOf(message);
      // Some providers reuse ids from turn to turn; a result answers the latest call that had its id.
      for (const { id } of calls) awaited.set(id, []);
      for (const { id, name } of calls) {
        awaited.get(id)?.push(messages.length);
        messages.push({
          entryId: `${message.entryId}:${id}`,
          role: "toolResult",
          blocks: [{ type: "text", text: NO_RESULT }],
          toolCallId: id,
          toolName: name,
          isError: true,
          changes: [],
        });
      }
    }
  }
  return { messages, omitted };
}
