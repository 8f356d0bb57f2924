import type { Clearing } from "../../conversation/entry.ts";
import type { StoredRecord } from "../../conversation/format.ts";
import { asArray, asRecord, asString, textIn } from "../../shared/json.ts";

/** Where it could save a result to a file, Claude Code sends that file's path instead. */
const CLEARED = "[Old tool result content cleared]";

const stringsIn = (list: unknown): string[] => asArray(list).filter((item) => typeof item === "string");

/** The earlier entries that a line can mean without naming them. */
export interface Earlier {
  /** By reply, the entry in which it first thinks. */
  firstThoughts: Map<string, string>;
  lastWithImage?: string;
}

/** What a line says that Claude Code no longer sends. */
export function readClearings(record: StoredRecord, { firstThoughts, lastWithImage }: Earlier): Clearing[] | undefined {
  if (record.apiError === "media_removed" && asRecord(record.apiErrorParams).media === "image" && lastWithImage)
    return [{ kind: "refusedImages", id: lastWithImage }];
  if (record.retractedMessageUuids) return [clearEntries(record.retractedMessageUuids)];
  if (record.type === "content-replacement") {
    const standIns = new Map<string, string>();
    for (const { toolUseId, replacement } of asArray(record.replacements).map(asRecord))
      if (typeof replacement === "string") standIns.set(textIn(toolUseId), replacement);
    return [{ kind: "results", standIns }];
  }
  if (record.subtype === "microcompact_boundary") {
    const { compactedToolIds, clearedAttachmentUUIDs } = asRecord(record.microcompactMetadata);
    return [clearResults(compactedToolIds), clearEntries(clearedAttachmentUUIDs), { kind: "images" }];
  }
  if (record.type !== "attachment") return undefined;
  const { type, callIds, standIn, from, identity, prompts, rest } = asRecord(record.attachment);
  if (type === "tool_results_cut") return [clearResults(callIds, asString(standIn))];
  if (type === "blocked_prompts_withdrawn") return [clearEntries(prompts, asString(standIn)), clearEntries(rest)];
  if (type === "thinking_stripped")
    return [{ kind: "thinking", fromId: firstThoughts.get(textIn(asRecord(from).messageId)) }];
  // A reply names its model without a mark such as "[1m]".
  const model = type === "model" && asString(asRecord(identity).modelId)?.replace(/\[.*/, "");
  return model ? [{ kind: "model", model: `anthropic/${model}` }] : undefined;
}

function clearResults(callIds: unknown, standIn = CLEARED): Clearing {
  return { kind: "results", standIns: new Map(stringsIn(callIds).map((id) => [id, standIn])) };
}

function clearEntries(uuids: unknown, standIn?: string): Clearing {
  return { kind: "entries", ids: new Set(stringsIn(uuids)), standIn };
}
