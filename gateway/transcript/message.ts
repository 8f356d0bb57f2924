import { asArray, asNumber, asRecord, asString } from "../json.ts";
import type { Entry } from "./entry.ts";

/** Blocks keep their other stored fields, such as signatures. */
export type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string; thinkingSignature?: string; redacted?: boolean }
  | { type: "toolCall"; id: string; name: string; arguments: Record<string, unknown> }
  | { type: "image"; data: string; mimeType: string }
  | { type: "unknown"; stored: unknown };

export type ToolCall = Extract<Block, { type: "toolCall" }>;

/** What an entry gives the model, in one shape whatever the entry's type. */
export interface Message {
  entryId: string;
  /** user, assistant, toolResult, bashExecution, custom, branchSummary, compactionSummary, or whatever was stored. */
  role: string;
  blocks: Block[];
  /** The stored message, or the entry itself for those that have none. */
  stored: Record<string, unknown>;
}

export interface Usage {
  /** Everything that was sent, cached or not. */
  prompt: number;
  output: number;
  cost?: number;
}

export function messageOfEntry(entry: Entry): Message | undefined {
  const entryId = entry.id;
  switch (entry.type) {
    case "message": {
      const stored = asRecord(entry.message);
      const role = asString(stored.role) ?? "unknown";
      const content = role === "bashExecution" ? stored.output : (stored.content ?? stored.summary);
      return { entryId, role, blocks: blocksOf(content), stored };
    }
    case "custom_message":
      return { entryId, role: "custom", blocks: blocksOf(entry.content), stored: entry };
    case "branch_summary":
      return entry.summary
        ? { entryId, role: "branchSummary", blocks: blocksOf(entry.summary), stored: entry }
        : undefined;
    case "compaction":
      return { entryId, role: "compactionSummary", blocks: blocksOf(entry.summary), stored: entry };
    default:
      return undefined;
  }
}

function blocksOf(content: unknown): Block[] {
  return (typeof content === "string" ? [content] : asArray(content)).map((stored): Block => {
    if (typeof stored === "string") return { type: "text", text: stored };
    const block = asRecord(stored);
    const field = (name: string): string => asString(block[name]) ?? "";
    switch (block.type) {
      case "text":
        return { ...block, type: "text", text: field("text") };
      case "thinking":
        return { ...block, type: "thinking", thinking: field("thinking") };
      case "toolCall":
        return {
          ...block,
          type: "toolCall",
          id: field("id"),
          name: field("name"),
          arguments: asRecord(block.arguments),
        };
      case "image":
        return { ...block, type: "image", data: field("data"), mimeType: field("mimeType") };
      default:
        return { type: "unknown", stored };
    }
  });
}

/** What was said: the text blocks alone. */
export function proseOf({ blocks }: Message): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** Everything in a message that is text to a model: prose, thinking, tool calls and a shell command. */
export function textOf(message: Message): string {
  const command = message.role === "bashExecution" ? [`$ ${asString(message.stored.command) ?? ""}`] : [];
  return [...command, ...message.blocks.map(textOfBlock)].filter(Boolean).join("\n");
}

function textOfBlock(block: Block): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "thinking":
      return block.thinking;
    case "toolCall":
      return `${block.name} ${JSON.stringify(block.arguments)}`;
    case "image":
      return "[image]";
    case "unknown":
      return "";
  }
}

export function toolCallsOf({ blocks }: Message): ToolCall[] {
  return blocks.filter((block) => block.type === "toolCall");
}

/** The argument that says most about a call: its file, command or query. */
export function subjectOf(call: ToolCall): string {
  const { path, file_path, command, query, pattern, url } = call.arguments;
  const candidates = [command, query, pattern, path, file_path, url, ...Object.values(call.arguments)];
  return candidates.find((value) => typeof value === "string") ?? "";
}

export function isFailedReply({ stopReason }: Record<string, unknown>): boolean {
  return stopReason === "error" || stopReason === "aborted";
}

/** Written by a gateway in the assistant's place. */
export function isInjectedReply({ model }: Record<string, unknown>): boolean {
  return model === "gateway-injected" || model === "delivery-mirror";
}

export const SILENT_TOKEN = "NO_REPLY";

export function isSilentText(text: string): boolean {
  return /^\s*NO_REPLY(?![\p{L}\p{N}_])/iu.test(text);
}

/** What the provider counted for a finished call. Zeros mean that it reported nothing. */
export function usageOf(stored: Record<string, unknown>): Usage | undefined {
  if (stored.role !== "assistant" || isFailedReply(stored) || isInjectedReply(stored)) return undefined;
  const usage = asRecord(stored.usage);
  const tokens = (name: string): number => Math.max(0, asNumber(usage[name]) ?? 0);
  const output = tokens("output");
  const prompt = tokens("input") + tokens("cacheRead") + tokens("cacheWrite") || tokens("totalTokens") - output;
  return prompt > 0 ? { prompt, output, cost: asNumber(asRecord(usage.cost).total) } : undefined;
}

/** As "provider/id". */
export function modelOfReply(stored: Record<string, unknown>): string | undefined {
  const { role, provider, model } = stored;
  if (role !== "assistant" || typeof model !== "string" || isInjectedReply(stored)) return undefined;
  return typeof provider === "string" ? `${provider}/${model}` : model;
}
