import type { Cost, MissCause } from "../contract/usage.ts";
import { formatNumber } from "./format-number.ts";

/** "$3.20". An estimate carries "~", one that leaves calls out "+", and an unknown cost is never zero. */
export function describeCost({ cost, estimated, unpricedCalls }: Cost): string {
  if (cost === null) return "unknown";
  const more = unpricedCalls > 0 ? "+" : "";
  if (cost > 0 && cost < 0.005) return more ? "unknown" : "<$0.01";
  return `${estimated ? "~" : ""}$${cost < 999.995 ? cost.toFixed(2) : formatNumber(Math.round(cost))}${more}`;
}

export const MISS_CAUSE_TITLES: Record<MissCause, string> = {
  idle: "The cache expired while idle",
  model: "The model changed",
  prompt: "The prompt or tools changed",
  compaction: "The context was compacted",
};
