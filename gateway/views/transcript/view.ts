import type { CompactionTrigger } from "../../contract/compaction.ts";
import type { BlockView, EntryBody } from "../../contract/transcript.ts";
import type { Compaction, Entry } from "../../conversation/entry.ts";
import { ATTEMPT, CARRIED, FLUSH, PIN, RETIRE } from "../../conversation/marks.ts";
import {
  type Block,
  findTypedPart,
  isInjectedReply,
  isSilentText,
  type Message,
  proseOf,
  speechOf,
  subjectOf,
  textOf,
  toolCallsOf,
} from "../../conversation/message.ts";
import { asString } from "../../shared/json.ts";
import { excerptOf, previewOf } from "../../text.ts";

const MAX_BLOCKS = 500;
const FIELD_CHARS = 2000;

/** An entry for display: masked, and with at most `maxChars` of each block. */
export function renderEntryBody(entry: Entry, maxChars: number): EntryBody {
  const body = entry.message && messageBody(entry.message, entry, maxChars);
  if (body) return body;
  if (entry.type === "reset") return { kind: "reset", reason: field(entry.reason) };
  const text = eventText(entry);
  if (text) return { kind: "event", text: previewOf(text, 300) };
  const shown = JSON.stringify(entry.type === "unknown" ? entry.value : entry.message, null, 2);
  return { kind: "unknown", blocks: [{ type: "unknown", ...excerptOf(shown, maxChars) }] };
}

export function previewOfEntry(entry: Entry): string {
  if (entry.message) return previewOfMessage(entry.message);
  return previewOf(entry.type === "unknown" ? entry.name : (eventText(entry) ?? entry.type));
}

export function previewOfMessage(message: Message): string {
  const [call] = toolCallsOf(message);
  const prose = speechOf(message)?.text ?? proseOf(message);
  if (message.role === "toolResult") return previewOf(`${message.toolName || "tool"}: ${prose.slice(0, 2000)}`);
  if (call && !prose.trim()) return previewOf(`${call.name} ${subjectOf(call)}`);
  const text = message.role === "bashExecution" ? textOf(message) : prose || textOf(message);
  return previewOf(text || (message.role === "assistant" && message.error) || "");
}

function messageBody(message: Message, entry: Entry, maxChars: number): EntryBody | undefined {
  const blocks = message.blocks.slice(0, MAX_BLOCKS).map((block, index) => blockView(block, index, maxChars));
  switch (message.role) {
    case "user": {
      const { origin, sender } = message.speech;
      const own = findTypedPart(message);
      const typed = own && [
        blockView({ type: "text", text: own.text }, 0, maxChars),
        ...blocks.filter(({ type }) => type !== "text"),
      ];
      return { kind: "user", blocks, origin, sender: field(sender), typed };
    }
    case "assistant":
      return {
        kind: "assistant",
        blocks,
        model: field(message.model),
        stopReason: message.outcome === "finished" || message.outcome === "injected" ? "stop" : message.outcome,
        error: field(message.error),
        silent: isSilentText(proseOf(message)),
        injected: isInjectedReply(message),
        usage: message.usage,
      };
    case "toolResult": {
      const [toolCallId, toolName] = [field(message.toolCallId) ?? "", field(message.toolName) || "tool"];
      return { kind: "toolResult", blocks, toolCallId, toolName, isError: message.isError };
    }
    case "bashExecution":
      return { kind: "bash", blocks, command: field(message.command) ?? "", exitCode: message.exitCode };
    case "custom":
      return { kind: "note", blocks, customType: field(message.customType) ?? "note", hidden: message.hidden };
    case "branchSummary":
      return { kind: "branchSummary", blocks };
    case "compactionSummary": {
      const { trigger, tokensBefore, tokensAfter, encrypted } = entry as Partial<Compaction>;
      return {
        kind: "compaction",
        blocks,
        trigger: field(trigger) as CompactionTrigger | undefined,
        tokensBefore,
        tokensAfter,
        encrypted,
      };
    }
    default:
      return undefined;
  }
}

function blockView(block: Block, index: number, maxChars: number): BlockView {
  switch (block.type) {
    case "text":
      return { type: "text", ...excerptOf(block.text, maxChars) };
    case "thinking":
      return { type: "thinking", ...excerptOf(block.thinking, maxChars) };
    case "toolCall":
      return {
        type: "toolCall",
        id: field(block.id) ?? "",
        name: previewOf(block.name),
        headline: previewOf(subjectOf(block), 200),
        ...excerptOf(JSON.stringify(block.arguments, null, 2), maxChars),
      };
    case "image":
      return { type: "image", index, mimeType: previewOf(block.mimeType), bytes: Math.floor(block.data.length * 0.75) };
    case "unknown":
      return { type: "unknown", ...excerptOf(JSON.stringify(block.value, null, 2), maxChars) };
  }
}

function eventText(entry: Entry): string | undefined {
  if (entry.type === "custom") return recordText(entry.customType, entry.data);
  if (entry.type === "edit") return `An earlier message was ${entry.blocks ? "replaced" : "hidden"} for the model`;
  return entry.type === "event" ? entry.text : undefined;
}

const MODEL_SNAPSHOT = "model-snapshot";

function recordText(customType: string, data: Record<string, unknown>): string {
  const outcome = [data.outcome, data.outcome === "cancelled" || data.reason].map(asString).filter(Boolean).join(": ");
  switch (customType) {
    case PIN:
      return data.pinned ? "Kept a rule or message" : "Stopped keeping a rule or message";
    case RETIRE:
      return data.retired ? "Retired a rule or item" : "Brought back a rule or item";
    case CARRIED:
      return "Rules carried over the reset";
    case ATTEMPT:
      return `Compaction ${outcome}`;
    case FLUSH:
      return `Saving notes ${outcome}`;
    case MODEL_SNAPSHOT:
      return `Model in use: ${[data.provider, data.modelId].map(asString).filter(Boolean).join("/") || "not recorded"}`;
    default:
      return `Log entry, not sent to the model: ${customType}`;
  }
}

function field(value: unknown): string | undefined {
  return typeof value === "string" ? excerptOf(value, FIELD_CHARS).text : undefined;
}
