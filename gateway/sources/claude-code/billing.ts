import { callOf } from "../../conversation/entry.ts";
import { asNumber, asRecord } from "../../shared/json.ts";
import type { Billing } from "../billing.ts";

export const claudeCodeBilling: Billing = {
  skips:
    /^\{(?:"type":"(?:file-history|api-request)|"parentUuid":[^{]*(?:"attachment":\{|"type":"progress"|"message":\{"role":"user","content":\[\{"(?:tool_use_id"|type":"tool_result")))/,
  readCalls(record, [entry]) {
    const call = entry && callOf(entry);
    if (!call) return [];
    const { cache_creation: written, speed } = asRecord(asRecord(record.message).usage);
    return [
      {
        usage: call.usage,
        // Fast mode has prices of its own.
        model: speed === "fast" ? `${call.model}-fast` : call.model,
        longCacheWrite: asNumber(asRecord(written).ephemeral_1h_input_tokens),
        isAside: record.isSidechain === true && record.agentId === undefined,
      },
    ];
  },
};
