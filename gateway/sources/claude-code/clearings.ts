import type { Clearing, Entry } from "../../conversation/entry.ts";
import type { StoredRecord } from "../../conversation/format.ts";
import { type Message, toolCallsOf } from "../../conversation/message.ts";
import { asArray, asRecord, asString, textIn } from "../../shared/json.ts";

/** Where it could save a result to a file, Claude Code sends that file's path instead. */
const CLEARED = "[Old tool result content cleared]";

const stringsIn = (list: unknown): string[] => asArray(list).filter((item) => typeof item === "string");

/** The earlier entries that a line can mean without naming them. */
export interface Earlier {
  /** By reply, the entry in which it first thinks. */
  firstThoughts: Map<string, string>;
  lastWithImage?: string;
  callIds: Set<string>;
}

/** What a line says that Claude Code no longer sends. */
export function readClearings(record: StoredRecord, entries: Entry[], earlier: Earlier): Clearing[] | undefined {
  const { firstThoughts, lastWithImage } = earlier;
  if (repeatsCall(entries[0]?.message, earlier)) return [{ kind: "repeatedCalls" }];
  if (record.subtype === "local_command") return clearOtherModels(findChosenModel(textIn(record.content)));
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
  return type === "model" ? clearOtherModels(asString(asRecord(identity).modelId)) : undefined;
}

/** Other makers' models, behind a proxy, may count their calls from zero in each turn. */
function repeatsCall(message: Message | undefined, { callIds }: Earlier): boolean {
  if (message?.role !== "assistant") return false;
  const [known, calls] = [callIds.size, toolCallsOf(message)];
  for (const { id } of calls) callIds.add(id);
  return callIds.size < known + calls.length;
}

/** Until the next prompt, only the output of `/model` names the new model, as "Sonnet 5.6 (default)" or by its id. */
function findChosenModel(output: string): string | undefined {
  const [, name = ""] = /^<local-command-stdout>Set model to `([^`]+?)(?: \([^`]*)?`/.exec(output) ?? [];
  if (/^[A-Z][a-z]+ [\d.]+$/.test(name)) return `claude-${name.toLowerCase().replace(/[ .]/g, "-")}`;
  return name.includes(" ") ? undefined : name;
}

/** A reply names its model without a mark such as "[1m]". */
function clearOtherModels(id: string | undefined): Clearing[] | undefined {
  return id ? [{ kind: "model", model: `anthropic/${id.replace(/\[.*/, "")}` }] : undefined;
}

function clearResults(callIds: unknown, standIn = CLEARED): Clearing {
  return { kind: "results", standIns: new Map(stringsIn(callIds).map((id) => [id, standIn])) };
}

function clearEntries(uuids: unknown, standIn?: string): Clearing {
  return { kind: "entries", ids: new Set(stringsIn(uuids)), standIn };
}
