import { type Entry, findModelCall } from "../conversation/entry.ts";
import type { StoredRecord } from "../conversation/format.ts";
import { FLUSH } from "../conversation/marks.ts";
import type { Usage } from "../conversation/message.ts";
import { asNumber, asRecord, asString } from "../shared/json.ts";
import { decodeCounts } from "./session-format/message.ts";

/** A call to a model that someone paid for, whether or not its reply was kept. */
export interface BilledCall {
  usage: Usage;
  model?: string;
  /** The part of `usage.cacheWrite` that is kept for an hour, at a higher price. */
  longCacheWrite?: number;
  /** Its prompt does not continue that of the call before it. */
  isAside?: boolean;
  /** It was made for a compaction, though its entry is not one. */
  isForCompaction?: boolean;
}

/** How a program records what its calls used. */
export interface Billing {
  /** Matches the start of a line that holds no call, reply, request or compaction. Such lines are most of the bytes. */
  skips: RegExp;
  /** Records come in order, each with its entries. `memory` is plain data that lasts for the transcript. */
  readCalls(record: StoredRecord, entries: Entry[], memory: Record<string, unknown>): BilledCall[];
}

/** Local servers answer with ids such as "chatcmpl-12", which recur. */
const SHORTEST_UNIQUE_ID = 16;

/** That of OpenClaw, pi and ourselves. */
export const SESSION_BILLING: Billing = {
  skips: /^\{"type":"message",[^{]*"message":\{"role":"toolResult"/,
  readCalls(record, [entry], memory) {
    const call = entry && (readReply(record, entry) ?? findModelCall(entry) ?? readOwnWork(entry));
    if (!call) return [];
    const { usage, model = asString(memory.model) } = call;
    if (entry.message?.role === "assistant") memory.model = model;
    const isUnique = (usage.callId?.length ?? 0) >= SHORTEST_UNIQUE_ID;
    const callId = isUnique ? usage.callId : `${usage.callId} ${entry.message?.time ?? entry.time ?? entry.id}`;
    // Counts that are summed over several calls say nothing of one prompt.
    const isAside = entry.message?.role !== "assistant" || usage.lastCall !== undefined;
    const { longCacheWrite, isForCompaction }: BilledCall = call;
    return [{ usage: { ...usage, callId }, model, longCacheWrite, isAside, isForCompaction }];
  },
};

/** A reply that failed or was stopped says nothing of the context's size, but it was paid for. */
function readReply(record: StoredRecord, { message }: Entry): BilledCall | undefined {
  if (message?.role !== "assistant" || message.outcome === "injected") return undefined;
  const stored = asRecord(record.message);
  const usage = message.usage ?? decodeCounts(stored);
  return usage && { usage, model: message.model, longCacheWrite: asNumber(asRecord(stored.usage).cacheWrite1h) };
}

/** Our own summaries and memory flushes. Those of 0.1.0 have a cost, but no tokens. */
function readOwnWork(entry: Entry): BilledCall | undefined {
  const flush = entry.type === "custom" && entry.customType === FLUSH ? entry.data : undefined;
  const stored = entry.type === "compaction" ? entry.ours : flush;
  const [cost, counts] = [asNumber(stored?.cost), stored && decodeCounts(stored)];
  if (!cost && !counts) return undefined;
  const usage = { prompt: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...counts, cost };
  return { usage, model: asString(stored?.model), isForCompaction: true };
}
