import { changesOfCalls } from "../../conversation/changed-files.ts";
import { type Entry, entryOfMessage, HOOK_CONTEXT } from "../../conversation/entry.ts";
import { idAt, parseTimestamp, type RecordPlace, type StoredRecord } from "../../conversation/format.ts";
import type { Block, Message, Usage } from "../../conversation/message.ts";
import { asArray, asNumber, asRecord, asString, parseRecord, textIn } from "../../shared/json.ts";
import { decodeSpeech, isSummary, listContentKinds } from "./speech.ts";

/** These repeat the items for display, or hold settings. */
const BOOKKEEPING = new Set([
  "session_meta",
  "event_msg",
  "turn_context",
  "world_state",
  "token_usage_record",
  "inter_agent_communication_metadata",
]);
const ENCRYPTED = "This summary is encrypted. Only the provider can read it, so what it holds is unknown.";

interface Base {
  entryId: string;
  time?: number;
  sentAsIs: true;
}

export function decodeRecord(record: StoredRecord, place: RecordPlace): Entry[] {
  const name = asString(record.type);
  const payload = asRecord(record.payload);
  const base: Base = { entryId: idAt(place), time: parseTimestamp(record), sentAsIs: true };
  const { entryId: id, time } = base;
  if (name === "event_msg" && payload.type === "turn_aborted")
    return [{ type: "event", id, time, name: "codex:turn_aborted", text: "The turn was stopped" }];
  if (name === "event_msg" && payload.type === "task_complete" && payload.error) {
    const error = textIn(asRecord(payload.error).message);
    return [{ type: "event", id, time, name: "codex:turn_failed", text: `The turn failed. ${error}`.trim(), error }];
  }
  if (name === undefined || BOOKKEEPING.has(name)) return [];
  if (name === "compacted") return decodeCompaction(payload, base, place);
  // The first releases wrote the items bare.
  const item = name === "response_item" ? payload : record.payload === undefined && record;
  const isBriefing = place.header?.isSubagent === true && !asRecord(record.metadata).inherited_user_message;
  const message = item && decodeItem(item, base, isBriefing);
  return [message ? entryOfMessage(message) : { type: "unknown", id, time, name: `codex:${name}`, value: record }];
}

/** The compaction, among the items that replace the history, in the order in which they are sent. */
function decodeCompaction(payload: StoredRecord, base: Base, place: RecordPlace): Entry[] {
  const items = asArray(payload.replacement_history).map(asRecord);
  const text = textIn(payload.message);
  const summaryAt = items.findLastIndex((item) => isSummary(item, text));
  const encrypted = typeof items[summaryAt]?.encrypted_content === "string";
  const stored = decodeContent(items[summaryAt]?.content ?? text);
  const blocks: Block[] = encrypted ? [{ type: "text", text: ENCRYPTED }] : stored;
  const message: Message = { ...base, role: "compactionSummary", blocks, changes: [] };
  const compaction: Entry = { type: "compaction", id: base.entryId, time: base.time, message, encrypted };
  const entries = items.map((item, at): Entry => {
    if (at === summaryAt) return compaction;
    const copy = { ...base, entryId: `${base.entryId}.${at}` };
    const unknown: Message = {
      ...copy,
      role: "custom",
      customType: "item",
      hidden: true,
      blocks: [{ type: "unknown", value: item }],
    };
    return entryOfMessage(decodeItem(item, copy, place.header?.isSubagent === true) ?? unknown);
  });
  return summaryAt < 0 ? [...entries, compaction] : entries;
}

function decodeItem(item: StoredRecord, base: Base, isBriefing: boolean): Message | undefined {
  const type = textIn(item.type);
  const note = (customType: string, blocks: Block[], hidden = true): Message => ({
    ...base,
    role: "custom",
    customType,
    hidden,
    aboutProgram: hidden && item.role !== "user",
    blocks,
  });
  const reply = (blocks: Block[], isFinal = false): Message => ({
    ...base,
    role: "assistant",
    blocks,
    outcome: isFinal ? "finished" : "toolUse",
    changes: changesOfCalls(blocks),
  });
  if (type === "message") {
    const blocks = decodeContent(item.content);
    if (item.role === "assistant") return reply(blocks, item.phase !== "commentary");
    const [kind = textIn(item.role) || "note"] = listContentKinds(item);
    if (kind === "hooks.additional_context") return note(HOOK_CONTEXT, blocks, false);
    const speech = item.role === "user" ? decodeSpeech(item, blocks) : undefined;
    if (!speech) return note(kind === "user" ? "context" : kind, blocks);
    return { ...base, role: "user", blocks, speech: isBriefing ? { ...speech, origin: "system" } : speech };
  }
  if (type === "reasoning") {
    const thinking = [...asArray(item.summary), ...asArray(item.content)].map((part) => textIn(asRecord(part).text));
    return reply([{ type: "thinking", thinking: thinking.join("\n\n"), redacted: thinking.length === 0 }]);
  }
  const callId = textIn(item.call_id ?? item.id);
  if (type.endsWith("_call")) {
    const name = textIn(item.name) || type.slice(0, -"_call".length);
    return reply([{ type: "toolCall", id: callId, name, arguments: decodeArguments(item) }]);
  }
  if (type.endsWith("_output")) {
    const blocks = decodeContent(asRecord(item.output).content ?? item.output ?? item.tools);
    // What an app adds to a turn, such as a page, comes as the output of no call.
    if (item.call_id === undefined) return note(textIn(item.name) || "context", blocks, false);
    const isError = blocks[0]?.type === "text" && FAILED.test(blocks[0].text.slice(0, 300));
    return { ...base, role: "toolResult", blocks, toolCallId: callId, toolName: "", isError, changes: [] };
  }
  if (type === "agent_message") return note("agent message", decodeContent(item.content), false);
  if (type !== "additional_tools" && type !== "configuration_update") return undefined;
  const { type: _type, id: _id, role: _role, ...settings } = item;
  return note(type, [{ type: "text", text: JSON.stringify(settings) }]);
}

/** An output has no flag for failure, only a heading. */
const FAILED =
  /^(?:Script failed|apply_patch verification failed|aborted|(?:Exit code:|Process exited with code) [1-9-])|"exit_code":[1-9-]/m;

function decodeArguments({ arguments: stated, input, action }: StoredRecord): Record<string, unknown> {
  if (typeof stated === "string") return parseRecord(stated) ?? { input: stated };
  return input === undefined ? asRecord(stated ?? action) : { input };
}

function decodeContent(content: unknown): Block[] {
  return (typeof content === "string" ? [content] : asArray(content)).map((value): Block => {
    const { text = value, image_url: url } = asRecord(value);
    if (typeof text === "string") return { type: "text", text };
    const [lead, mimeType] = /^data:([\w/+.-]+);base64,/.exec(textIn(url)) ?? [];
    return lead && mimeType
      ? { type: "image", mimeType, data: textIn(url).slice(lead.length) }
      : { type: "unknown", value };
  });
}

/** `input_tokens` includes those read from and written to the cache. After a compaction it is 0, and no call's. */
export function decodeUsage(counts: unknown, callId: string | undefined): Usage | undefined {
  const tokens = (name: string): number => Math.max(0, asNumber(asRecord(counts)[name]) ?? 0);
  const prompt = tokens("input_tokens");
  const [cacheRead, cacheWrite] = [tokens("cached_input_tokens"), tokens("cache_write_input_tokens")];
  return prompt > 0 ? { prompt, output: tokens("output_tokens"), cacheRead, cacheWrite, callId } : undefined;
}
