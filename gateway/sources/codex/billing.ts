import type { StoredRecord } from "../../conversation/format.ts";
import type { Usage } from "../../conversation/message.ts";
import { asRecord, asString, textIn } from "../../shared/json.ts";
import type { Billing } from "../billing.ts";
import { decodeUsage } from "./decode.ts";

export const codexBilling: Billing = {
  skips: /^\{[^{]*"payload":\{"type":"(?:\w+_output|item_completed|exec_command_end)"/,
  readCalls(record, _entries, memory) {
    const { model } = asRecord(record.payload);
    if (typeof model === "string") memory.model = `openai/${model}`;
    const usage = readUsage(record, memory);
    return usage ? [{ usage, model: asString(memory.model) }] : [];
  },
};

/** The call that a record reports, if it is a new one. */
export function readUsage(record: StoredRecord, memory: Record<string, unknown>): Usage | undefined {
  const payload = asRecord(record.payload);
  if (record.type === "token_usage_record") {
    memory.hasUsageRecords = true;
    return decodeUsage(payload.usage, asString(payload.response_id));
  }
  if (record.type !== "event_msg" || payload.type !== "token_count" || memory.hasUsageRecords) return undefined;
  // Older releases have only these, which repeat. A fork copies them with their times.
  const { total_token_usage: sum, last_token_usage: last } = asRecord(payload.info);
  const total = asRecord(sum).total_tokens;
  if (total === undefined || total === memory.lastTotal) return undefined;
  memory.lastTotal = total;
  return decodeUsage(last, `${textIn(record.timestamp)} ${textIn(total)}`);
}
