import type { Entry } from "../../conversation/entry.ts";
import { type Block, type Message, proseOf, type Reply } from "../../conversation/message.ts";
import type { TreeNode } from "../../conversation/tree.ts";
import type { StoredEntry } from "./stored-entry.ts";

/** Another program's entry in the format that we write, for a copy or an export. */
export function encodeEntry(entry: Entry, node: Pick<TreeNode, "parentId" | "firstKeptId">): StoredEntry {
  const timestamp = entry.time === undefined ? undefined : new Date(entry.time).toJSON();
  const { type, ...fields } = encodeBody(entry, node.firstKeptId);
  return { type, id: entry.id, parentId: node.parentId ?? null, timestamp, ...fields };
}

function encodeBody(entry: Entry, firstKeptId: string | undefined): { type: string; [field: string]: unknown } {
  switch (entry.type) {
    case "message": {
      const { message } = entry;
      if (message.role !== "custom") return { type: "message", message: encodeMessage(message) };
      const { customType, hidden, blocks, aboutProgram } = message;
      return {
        type: "custom_message",
        customType,
        display: !hidden,
        content: blocks.map(encodeBlock),
        excludeFromContext: aboutProgram || undefined,
      };
    }
    case "compaction": {
      const { id, message, tokensBefore = 0 } = entry;
      return { type: "compaction", summary: proseOf(message), firstKeptEntryId: firstKeptId ?? id, tokensBefore };
    }
    case "reset":
      return { type: "reset", reason: entry.reason };
    case "edit": {
      const replacement = entry.blocks && { content: entry.blocks.map(encodeBlock) };
      return { type: "context_edit", targetId: entry.targetId, replacement };
    }
    case "custom":
      return { type: "custom", customType: entry.customType, data: entry.data };
    case "event":
      return { type: "custom", customType: entry.name, data: { text: entry.text } };
    case "unknown":
      return { type: "custom", customType: entry.name, data: { record: entry.value } };
  }
}

function encodeMessage(message: Message): Record<string, unknown> {
  const { role, time: timestamp, excluded: excludeFromContext } = message;
  const stored = { role, content: message.blocks.map(encodeBlock), timestamp, excludeFromContext };
  switch (message.role) {
    case "user": {
      const { origin, text } = message.speech;
      const typed = text === proseOf(message) ? undefined : text;
      return { ...stored, tidemark: origin === "owner" ? { origin: "person", typed } : { origin: "notice" } };
    }
    case "assistant":
      return { ...stored, ...encodeReply(message) };
    case "toolResult": {
      const { toolCallId, toolName, isError, changes } = message;
      return { ...stored, toolCallId, toolName, isError, tidemark: changes.length > 0 ? { changes } : undefined };
    }
    case "bashExecution":
      return { ...stored, content: undefined, command: message.command, output: proseOf(message) };
    default:
      return { ...stored, content: undefined, summary: proseOf(message) };
  }
}

function encodeReply({ model = "", usage, outcome, error }: Reply): Record<string, unknown> {
  const { prompt = 0, output = 0, cacheRead = 0, cacheWrite = 0, callId } = usage ?? {};
  const slash = model.indexOf("/");
  return {
    // No provider's own, so that none expects signatures of it.
    api: "imported",
    provider: model.slice(0, Math.max(0, slash)),
    model: outcome === "injected" ? "gateway-injected" : model.slice(slash + 1),
    responseId: callId,
    usage: { input: prompt - cacheRead - cacheWrite, output, cacheRead, cacheWrite, totalTokens: prompt + output },
    stopReason: outcome === "finished" || outcome === "injected" ? "stop" : outcome,
    errorMessage: error,
  };
}

function encodeBlock(block: Block): unknown {
  return block.type === "unknown" ? block.value : block;
}
