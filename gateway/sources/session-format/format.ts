import type { Entry } from "../../conversation/entry.ts";
import type { Follower, Format, RecordPlace, StoredRecord } from "../../conversation/format.ts";
import { parseTimestamp } from "../../conversation/format.ts";
import { lastCallOf, type Message } from "../../conversation/message.ts";
import type { NodeLink, Tree } from "../../conversation/tree.ts";
import { asArray, asNumber, asRecord, asString, textIn } from "../../shared/json.ts";
import { decodeBlocks, decodeCounts, decodeUsage, messageOfEntry } from "./message.ts";
import type { Audience } from "./owner.ts";
import { readHeader, type StoredEntry, upgradeEntry } from "./stored-entry.ts";

/** The types that move the leaf wherever they hang. */
const KNOWN_TYPES = new Set([
  "message",
  "compaction",
  "branch_summary",
  "custom_message",
  "custom",
  "model_change",
  "thinking_level_change",
  "label",
  "session_info",
  "reset",
  "context_edit",
  "usage",
]);

/** The format that pi began, and that OpenClaw and we write too: a header, then a tree by `id` and `parentId`. */
export function sessionFormat(audience: Audience = {}): Format {
  return {
    id: "session",
    readHeader,
    decode(record, place) {
      const stored = toStoredEntry(record, place);
      return stored && stored.type !== "leaf" ? [decodeEntry(stored, audience)] : [];
    },
    follow,
  };
}

function follow(tree: Tree): Follower {
  return (record, place) => {
    const stored = toStoredEntry(record, place);
    if (stored) addStored(tree, stored, place);
    return stored !== undefined || record.type === "session";
  };
}

export const SESSION_FORMAT = sessionFormat();

/** In today's version. Undefined for the header, and for what is no entry. */
export function toStoredEntry(record: StoredRecord, { header, index }: RecordPlace): StoredEntry | undefined {
  if (typeof record.type !== "string" || record.type === "session") return undefined;
  const entry = upgradeEntry(record, header?.version ?? 3, index);
  return typeof entry.id === "string" ? (entry as StoredEntry) : undefined;
}

function addStored(tree: Tree, entry: StoredEntry, place: RecordPlace): void {
  const { id, type } = entry;
  if (type === "leaf") {
    tree.moveLeaf(id, entry.targetId, "appendParentId" in entry ? entry.appendParentId : entry.targetId);
    return;
  }
  const message = type === "message" ? asRecord(entry.message) : undefined;
  const call = message && lastCallOf(decodeUsage(message));
  const link: NodeLink = {
    id,
    type: message?.role === "system" ? "system_prompt" : type,
    parentId: "parentId" in entry ? (asString(entry.parentId) ?? null) : undefined,
    side: entry.appendMode === "side",
    unknown: !KNOWN_TYPES.has(type),
    detail: asString(message ? message.role : entry.customType),
    reportedTokens: call ? call.prompt + call.output : 0,
    firstKeptId: asString(entry.firstKeptEntryId),
    data: message ? undefined : asRecord(entry.data),
  };
  tree.add(link, place);
}

function decodeEntry(stored: StoredEntry, audience?: Audience): Entry {
  const base = { id: stored.id, time: parseTimestamp(stored) };
  const event = (text: string, name = stored.type): Entry => ({ ...base, type: "event", name, text });
  const stated = (name: string): string => asString(stored[name]) ?? "";
  const message = messageOfEntry(stored, audience);
  // pi counts the call that wrote a summary.
  const usage = stored.usage === undefined ? undefined : decodeCounts(stored);
  switch (stored.type) {
    case "message":
    case "custom_message":
    case "branch_summary":
      if (asRecord(stored.message).role === "system")
        return event(describePrompt(asRecord(stored.message)), "system_prompt");
      if (message?.role === "unknown") return { ...base, type: "unknown", name: stored.type, value: stored, message };
      return message ? { ...base, type: "message", message, usage } : event("Left another branch");
    case "compaction": {
      const { tidemark } = asRecord(stored.details);
      const ours = tidemark === undefined ? undefined : asRecord(tidemark);
      const [tokensBefore, tokensAfter] = [stored.tokensBefore, stored.tokensAfter ?? ours?.tokensAfter].map(asNumber);
      const trigger = asString(ours?.trigger);
      return {
        ...base,
        type: "compaction",
        message: message as Message,
        trigger,
        tokensBefore,
        tokensAfter,
        ours,
        usage,
      };
    }
    case "reset":
      return { ...base, type: "reset", reason: asString(stored.reason) };
    case "context_edit": {
      const { replacement = null } = stored;
      const blocks = replacement === null ? null : decodeBlocks(asRecord(replacement).content ?? replacement);
      return { ...base, type: "edit", targetId: stated("targetId"), blocks };
    }
    case "custom":
      return { ...base, type: "custom", customType: stated("customType"), data: asRecord(stored.data) };
    case "usage": {
      const model = [stated("provider"), stated("model")].filter(Boolean).join("/") || undefined;
      return { ...base, type: "event", name: "usage", text: "A call to the model, with no reply", usage, model };
    }
    case "model_change":
      return event(`Model: ${stated("provider")}/${stated("modelId")}`);
    case "thinking_level_change":
      return event(`Thinking: ${stated("thinkingLevel")}`);
    case "label":
      return event(stored.label ? `Label: ${stated("label")}` : "Label removed");
    case "session_info":
      return event(`Session named ${stated("name")}`);
    default:
      return { ...base, type: "unknown", name: stored.type, value: stored };
  }
}

/** pi stores its system prompt and tools, and later changes to them. They are sent apart from the messages. */
function describePrompt({ sections, toolsAdded }: StoredRecord): string {
  const tools = asArray(toolsAdded).map((tool) => textIn(asRecord(tool).name));
  const parts = [Object.keys(asRecord(sections)).join(", "), tools.length > 0 && `tools ${tools.join(", ")}`];
  return ["System prompt", parts.filter(Boolean).join("; ")].filter(Boolean).join(": ");
}
