import type { AssistantMessage, ImageContent, TextContent, Message as WireMessage } from "@earendil-works/pi-ai";
import { type Message, proseOf, textOf } from "../../../conversation/message.ts";
import type { ModelInfo } from "../../../models/types.ts";

type Content = (TextContent | ImageContent)[];

const PORTABLE_ID = /^[\w-]{1,40}$/;
/** OpenAI's Responses API and Kimi read meaning into their own ids. */
const NATIVE_ID = /^[\w-]+\|\S+$|^functions\.[\w-]+:\d+$/;

export const NO_USAGE: AssistantMessage["usage"] = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};

const text = (words: string): TextContent => ({ type: "text", text: words });

const contentOf = ({ blocks }: Message): Content =>
  blocks.filter((block) => block.type === "text" || block.type === "image");

function toUserContent(message: Message): Content {
  switch (message.role) {
    case "compactionSummary":
      return [
        text(`The earlier conversation was compacted into this summary.\n<summary>\n${proseOf(message)}\n</summary>`),
      ];
    case "branchSummary":
      return [
        text(`The conversation came back from a branch, summarised here.\n<summary>\n${proseOf(message)}\n</summary>`),
      ];
    case "bashExecution":
      return [text(`The user ran a command:\n${textOf(message)}`)];
    default: {
      // OpenClaw writes the sender into the text; we keep it beside the text.
      const sender = message.role === "user" && message.speech.trigger ? message.speech.sender : undefined;
      return [...(sender ? [text(`[From ${sender}]`)] : []), ...contentOf(message)];
    }
  }
}

/** Turns a context that has been through hygiene into a provider's messages: strictly alternating, with valid, unique tool ids. */
export function toWireMessages(messages: readonly Message[], model: ModelInfo): WireMessage[] {
  const wire: WireMessage[] = [];
  const usedIds = new Set<string>();
  let unanswered: { id: string; name: string }[] = [];

  function addUser(content: Content, timestamp: number): void {
    const last = wire.at(-1);
    if (last?.role === "user") (last.content as Content).push(...content);
    else wire.push({ role: "user", content, timestamp });
  }
  function awaitUser(timestamp: number): void {
    if (wire.length === 0 || wire.at(-1)?.role === "assistant") addUser([text("(Continue.)")], timestamp);
  }
  function claimId(id: string, isNative: boolean): string {
    let claimed = PORTABLE_ID.test(id) || (isNative && NATIVE_ID.test(id)) ? id : `call_${usedIds.size}`;
    for (let count = usedIds.size; usedIds.has(claimed); count++) claimed = `call_${count}`;
    usedIds.add(claimed);
    return claimed;
  }

  for (const message of messages) {
    const { role, blocks } = message;
    const timestamp = message.time ?? 0;
    if (role === "assistant") {
      awaitUser(timestamp);
      const isNative = message.model === model.ref;
      const content = blocks.map((block) =>
        block.type === "toolCall"
          ? { ...block, id: claimId(block.id, isNative), name: block.name.replace(/[^\w-]/g, "_").slice(0, 64) }
          : block,
      ) as AssistantMessage["content"];
      unanswered = content.filter((block) => block.type === "toolCall");
      const replay = message.replay ?? { api: "", provider: "", model: "" };
      const stopReason = unanswered.length > 0 ? "toolUse" : "stop";
      wire.push({ ...replay, role, content, usage: NO_USAGE, stopReason, timestamp });
    } else if (role === "toolResult") {
      // Hygiene has put the results in the order of their calls.
      const call = unanswered.shift() as (typeof unanswered)[number];
      const content = blocks.length > 0 ? contentOf(message) : [text("(No output.)")];
      wire.push({
        role,
        toolCallId: call.id,
        toolName: call.name,
        content,
        isError: message.isError,
        timestamp,
      });
    } else addUser(toUserContent(message), timestamp);
  }
  awaitUser(0);
  return wire;
}
