import { changesOfCalls } from "../../conversation/changed-files.ts";
import { type Entry, entryOfMessage, HOOK_CONTEXT } from "../../conversation/entry.ts";
import { idAt, parseTimestamp, type RecordPlace, type StoredRecord } from "../../conversation/format.ts";
import { type Block, isBlank, type Message, type Outcome, type Usage } from "../../conversation/message.ts";
import { asArray, asNumber, asRecord, asString, textIn } from "../../shared/json.ts";
import { decodeSpeech } from "./speech.ts";

/** Lines that are neither conversation nor worth a row: titles, queues, snapshots and the log of requests. */
const BOOKKEEPING =
  /^(?:api-request.*|file-history-.*|(?:custom|ai)-title|agent-(?:name|color|setting)|summary|tag|mode|permission-mode|last-prompt|queue-operation|tools-used|call-started|cost-state|atis-latch|attribution-snapshot|pr-link|worktree-state|progress)$/;
const QUIET = new Set(["turn_duration", "stop_hook_summary", "compact_boundary", "prompt_snapshot", "hook_success"]);

const EVENT_TEXTS = new Map([
  ["microcompact_boundary", "Old tool results and images were cleared from the context"],
  ["tool_results_cut", "Old tool results were cleared from the context"],
  ["content-replacement", "Long tool results were shortened for the model"],
  ["blocked_prompts_withdrawn", "A blocked message was taken out of the context"],
  ["thinking_stripped", "Earlier thinking was cleared from the context"],
]);

const ABOUT_PROGRAM = new Set(["deferred_tools_delta", "agent_listing_delta", "skill_listing", "model"]);

interface Base {
  entryId: string;
  time?: number;
  sentAsIs: true;
}

export function decodeRecord(record: StoredRecord, place: RecordPlace): Entry[] {
  const name = asString(record.type);
  if (name === undefined || BOOKKEEPING.test(name)) return [];
  const base: Base = { entryId: asString(record.uuid) ?? idAt(place), time: parseTimestamp(record), sentAsIs: true };
  switch (name) {
    case "user":
      return decodeUser(record, base);
    case "assistant":
      return [entryOfMessage(decodeReply(record, base))];
    case "attachment":
      return decodeAttachment(record, base);
    case "system":
      return decodeSystem(record, base);
    case "content-replacement":
      return event(base, name, name);
    default:
      return [{ type: "unknown", id: base.entryId, time: base.time, name, value: record }];
  }
}

function decodeUser(record: StoredRecord, base: Base): Entry[] {
  const { content } = asRecord(record.message);
  const parts = typeof content === "string" ? [content] : asArray(content);
  const isResult = (part: unknown): boolean => asRecord(part).type === "tool_result";
  const blocks = decodeContent(parts.filter((part) => !isResult(part)));
  if (record.isCompactSummary === true) {
    const message: Message = { ...base, role: "compactionSummary", blocks, changes: [] };
    return [{ type: "compaction", id: base.entryId, time: base.time, message }];
  }
  const messages = parts.filter(isResult).map((part): Message => {
    const { tool_use_id: callId, is_error: isError, content: output } = asRecord(part);
    const result = { toolCallId: textIn(callId), toolName: "", isError: isError === true, changes: [] };
    return { ...base, ...result, role: "toolResult", blocks: decodeContent(output) };
  });
  if (messages.length === 0 || blocks.length > 0) {
    const speech = decodeSpeech(messages.length > 0 ? { isMeta: true } : record, blocks);
    const customType = speech.origin === "system" && !record.isSidechain ? "reminder" : undefined;
    messages.push(
      customType
        ? { ...base, role: "custom", customType, hidden: true, blocks }
        : { ...base, role: "user", speech, blocks },
    );
  }
  return messages.map((message, at) =>
    entryOfMessage(at > 0 ? { ...message, entryId: `${base.entryId}.${at}` } : message),
  );
}

function decodeReply(record: StoredRecord, base: Base): Message {
  const stored = asRecord(record.message);
  const blocks = decodeContent(stored.content);
  const outcome = decodeOutcome(record, stored, blocks);
  const isModels = outcome !== "error" && outcome !== "injected";
  return {
    // Spreading `base` here would be a fifth of the time that it takes to sum up usage.
    entryId: base.entryId,
    time: base.time,
    role: "assistant",
    blocks,
    outcome,
    // Blank text is never sent, nor is the error that it shows in a reply's place.
    sentAsIs: outcome !== "error" && !isBlank(blocks),
    model: isModels && typeof stored.model === "string" ? `anthropic/${stored.model}` : undefined,
    usage: isModels ? decodeUsage(stored, record.costUSD) : undefined,
    changes: changesOfCalls(blocks),
  };
}

function decodeOutcome(record: StoredRecord, { model, stop_reason: reason }: StoredRecord, blocks: Block[]): Outcome {
  if (record.isApiErrorMessage === true) return "error";
  if (model === "<synthetic>") return "injected";
  if (reason === "max_tokens") return "length";
  return reason === "tool_use" || blocks.some(({ type }) => type === "toolCall") ? "toolUse" : "finished";
}

export function decodeUsage({ id, usage }: StoredRecord, cost: unknown): Usage | undefined {
  const tokens = (name: string): number => Math.max(0, asNumber(asRecord(usage)[name]) ?? 0);
  const [cacheRead, cacheWrite] = [tokens("cache_read_input_tokens"), tokens("cache_creation_input_tokens")];
  const prompt = tokens("input_tokens") + cacheRead + cacheWrite;
  if (prompt === 0) return undefined;
  return { prompt, output: tokens("output_tokens"), cacheRead, cacheWrite, cost: asNumber(cost), callId: asString(id) };
}

function decodeAttachment(record: StoredRecord, base: Base): Entry[] {
  const attachment = asRecord(record.attachment);
  const kind = textIn(attachment.type) || "attachment";
  const rendered = asArray(record.rendered).flatMap((part) => decodeContent(asRecord(part).content));
  if (kind === "queued_command") {
    // What is typed in mid-turn has no line in the user's role.
    const typed = decodeContent(attachment.prompt);
    const isMeta = attachment.isMeta || (attachment.commandMode ?? "prompt") !== "prompt";
    const speech = decodeSpeech({ ...record, origin: attachment.origin, isMeta }, typed);
    return [entryOfMessage({ ...base, role: "user", speech, blocks: rendered.length > 0 ? rendered : typed })];
  }
  const isFromHook =
    kind === "hook_additional_context" ||
    (kind === "hook_success" &&
      (rendered.length > 0 || /^(?:SessionStart|UserPromptSubmit)$/.test(textIn(attachment.hookEvent))));
  const blocks = rendered.length === 0 && isFromHook ? decodeContent(attachment.content || undefined) : rendered;
  if (blocks.length === 0) return event(base, kind, `Attached: ${kind.replaceAll("_", " ")}`);
  const customType = isFromHook ? HOOK_CONTEXT : kind;
  return [
    entryOfMessage({
      ...base,
      role: "custom",
      customType,
      hidden: !isFromHook,
      aboutProgram: ABOUT_PROGRAM.has(kind),
      blocks,
    }),
  ];
}

function decodeSystem(record: StoredRecord, base: Base): Entry[] {
  const kind = textIn(record.subtype) || "system";
  if (kind === "local_command") return decodeUser({ message: { content: record.content } }, base);
  return event(base, kind, textIn(record.content) || kind.replaceAll("_", " "));
}

function event({ entryId: id, time }: Base, kind: string, text: string): Entry[] {
  return QUIET.has(kind)
    ? []
    : [{ type: "event", id, time, name: `claude-code:${kind}`, text: EVENT_TEXTS.get(kind) ?? text }];
}

function decodeContent(content: unknown): Block[] {
  return (typeof content === "string" ? [content] : asArray(content)).map((value): Block => {
    if (typeof value === "string") return { type: "text", text: value };
    const block = asRecord(value);
    const source = asRecord(block.source);
    if (block.type === "text") return { type: "text", text: textIn(block.text) };
    if (block.type === "thinking") return { type: "thinking", thinking: textIn(block.thinking) };
    if (block.type === "redacted_thinking") return { type: "thinking", thinking: "", redacted: true };
    if (block.type === "tool_use")
      return { type: "toolCall", id: textIn(block.id), name: textIn(block.name), arguments: asRecord(block.input) };
    if (block.type === "image" && typeof source.data === "string")
      return { type: "image", data: source.data, mimeType: textIn(source.media_type) };
    return { type: "unknown", value };
  });
}
