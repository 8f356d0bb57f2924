import { findModelCall } from "../../conversation/entry.ts";
import { asArray, asNumber, asRecord, textIn } from "../../shared/json.ts";
import type { BilledCall, Billing } from "../billing.ts";
import { decodeUsage } from "./decode.ts";

export const claudeCodeBilling: Billing = {
  skips:
    /^\{(?:"type":"(?:file-history|api-request)|"parentUuid":[^{]*(?:"attachment":\{|"type":"progress"|"message":\{"role":"user","content":\[\{"(?:tool_use_id"|type":"tool_result")))/,
  readCalls(record, [entry]) {
    const call = entry && findModelCall(entry);
    if (!call) return [];
    const stored = asRecord(asRecord(record.message).usage);
    const calls: BilledCall[] = [
      {
        usage: call.usage,
        // Fast mode has prices of its own.
        model: stored.speed === "fast" ? `${call.model}-fast` : call.model,
        longCacheWrite: readLongCacheWrite(stored),
        isAside: record.isSidechain === true && record.agentId === undefined,
      },
    ];
    // A model that the provider consulted on the way is not in the reply's own counts.
    for (const [at, step] of asArray(stored.iterations).map(asRecord).entries()) {
      const usage =
        step.type === "advisor_message" && decodeUsage({ id: `${call.usage.callId} ${at}`, usage: step }, undefined);
      if (usage)
        calls.push({
          usage,
          model: `anthropic/${textIn(step.model)}`,
          longCacheWrite: readLongCacheWrite(step),
          isAside: true,
        });
    }
    return calls;
  },
};

function readLongCacheWrite(usage: Record<string, unknown>): number | undefined {
  return asNumber(asRecord(usage.cache_creation).ephemeral_1h_input_tokens);
}
