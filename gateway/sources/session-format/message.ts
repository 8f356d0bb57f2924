import { changesOfCalls } from "../../conversation/changed-files.ts";
import { parseTimestamp } from "../../conversation/format.ts";
import type { Block, FileChange, Message, Outcome, Reply, Usage } from "../../conversation/message.ts";
import { asArray, asNumber, asRecord, asString, textIn } from "../../shared/json.ts";
import type { Audience } from "./owner.ts";
import { decodeSpeech } from "./speech.ts";
import type { StoredEntry } from "./stored-entry.ts";

type Stored = Record<string, unknown>;

/** Decodes what an entry of OpenClaw's gives the model. */
export function messageOfEntry(entry: StoredEntry, audience: Audience = {}): Message | undefined {
  switch (entry.type) {
    case "message":
      return decodeMessage(entry, asRecord(entry.message), undefined, audience);
    case "custom_message":
      return decodeMessage(entry, entry, "custom");
    case "branch_summary":
      return entry.summary ? decodeMessage(entry, entry, "branchSummary") : undefined;
    case "compaction":
      return decodeMessage(entry, entry, "compactionSummary");
    default:
      return undefined;
  }
}

function decodeMessage(
  entry: StoredEntry,
  stored: Stored,
  role: unknown = stored.role,
  audience: Audience = {},
): Message {
  const blocks = decodeBlocks(role === "bashExecution" ? stored.output : (stored.content ?? stored.summary));
  // OpenClaw never sends a stopped reply again. We send the words of our own, so that "continue" works.
  const isTheirStopped = stored.stopReason === "aborted" && !stored.tidemark;
  const excluded = stored.excludeFromContext || isTheirStopped ? true : undefined;
  const base = { entryId: entry.id, time: parseTimestamp(stored) ?? parseTimestamp(entry), blocks, excluded };
  switch (role) {
    case "user":
      return { ...base, role, speech: decodeSpeech(stored, blocks, audience) };
    case "assistant":
      return { ...base, role, ...decodeReply(stored, blocks) };
    case "toolResult": {
      const [toolCallId, toolName] = [textIn(stored.toolCallId), textIn(stored.toolName)];
      return { ...base, role, toolCallId, toolName, isError: stored.isError === true, changes: copiedChanges(stored) };
    }
    case "bashExecution":
      return { ...base, role, command: textIn(stored.command), exitCode: asNumber(stored.exitCode) };
    case "custom":
      return { ...base, role, customType: asString(stored.customType) ?? "note", hidden: stored.display === false };
    case "branchSummary":
      return { ...base, role };
    case "compactionSummary": {
      const paths = asArray(asRecord(stored.details).modifiedFiles).flatMap((path) => asString(path) || []);
      return { ...base, role, changes: paths.map((path) => ({ path })) };
    }
    default:
      return { ...base, role: "unknown" };
  }
}

function decodeReply(stored: Stored, blocks: Block[]): Omit<Reply, "entryId" | "role" | "blocks"> {
  const outcome = decodeOutcome(stored);
  const [api = "", provider = "", model = ""] = [stored.api, stored.provider, stored.model].map(asString);
  return {
    outcome,
    error: asString(stored.errorMessage),
    model: model && !isInjected(stored) ? [provider, model].filter(Boolean).join("/") : undefined,
    usage: decodeUsage(stored),
    changes: outcome === "error" || outcome === "aborted" ? [] : changesOfCalls(blocks),
    replay: { api, provider, model, providerThinkingLevel: asString(stored.providerThinkingLevel) },
  };
}

/** In a copy of a session whose program names the changed files in a result. */
function copiedChanges({ tidemark }: Stored): FileChange[] {
  return asArray(asRecord(tidemark).changes)
    .map(asRecord)
    .flatMap(({ path, deleted }) => (typeof path === "string" ? { path, deleted: deleted === true } : []));
}

function isInjected({ model }: Stored): boolean {
  return model === "gateway-injected" || model === "delivery-mirror";
}

function decodeOutcome(stored: Stored): Outcome {
  const { stopReason } = stored;
  if (stopReason === "error" || stopReason === "aborted") return stopReason;
  if (isInjected(stored)) return "injected";
  return stopReason === "toolUse" || stopReason === "length" ? stopReason : "finished";
}

/** What the provider counted for a finished call. Zeros mean that it reported nothing. */
export function decodeUsage(stored: Stored): Usage | undefined {
  if (stored.role !== "assistant" || ["error", "aborted", "injected"].includes(decodeOutcome(stored))) return undefined;
  return decodeCounts(stored);
}

export function decodeCounts(stored: Stored): Usage | undefined {
  const usage = asRecord(stored.usage);
  const tokens = (name: string): number => Math.max(0, asNumber(usage[name]) ?? 0);
  const [output, cacheRead, cacheWrite] = [tokens("output"), tokens("cacheRead"), tokens("cacheWrite")];
  const lastCall = decodeLastCall(stored);
  const counted = tokens("input") + cacheRead + cacheWrite || tokens("totalTokens") - output;
  const prompt = counted > 0 ? counted : lastCall?.prompt;
  if (!prompt) return undefined;
  return {
    prompt,
    output,
    cacheRead,
    cacheWrite,
    cost: asNumber(asRecord(usage.cost).total),
    lastCall,
    callId: asString(stored.responseId),
  };
}

/** OpenClaw sums the calls behind one reply, and puts the last in `contextUsage`. Older replies of a CLI lack it. */
function decodeLastCall({ api, usage }: Stored): Usage["lastCall"] {
  const { state, promptTokens, totalTokens } = asRecord(asRecord(usage).contextUsage);
  if (state === undefined) return api === "cli" ? null : undefined;
  const prompt = asNumber(promptTokens) ?? 0;
  if (state !== "available" || prompt <= 0) return null;
  return { prompt, output: Math.max(0, (asNumber(totalTokens) ?? 0) - prompt) };
}

export function decodeBlocks(content: unknown): Block[] {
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
        return { type: "unknown", value: stored };
    }
  });
}
