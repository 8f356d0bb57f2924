import type { CompactionTotals, Cost, MissCause, UsageReport } from "../contract/usage.ts";
import { formatCount, formatNumber } from "./format-number.ts";

const MODELS_NAMED = 5;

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

/** With the summaries whose call was not recorded. */
export function describeCompactionCost({ unrecorded, ...recorded }: CompactionTotals): string {
  const dollars = (recorded.cost ?? 0) + (unrecorded.cost ?? 0);
  const unpricedCalls = recorded.unpricedCalls + unrecorded.unpricedCalls;
  const cost = dollars === 0 && unpricedCalls > 0 ? null : dollars;
  return describeCost({ cost, estimated: recorded.estimated || unrecorded.estimated, unpricedCalls });
}

/** Sentences on what a report's costs leave out or only estimate. */
export function explainCosts(report: Pick<UsageReport, "totals" | "compactions" | "unpricedModels">): string[] {
  const { estimated, unpricedCalls } = report.totals;
  const { unrecorded } = report.compactions;
  const models = report.unpricedModels.map((model) => model || "an unnamed model");
  const named = models.length > MODELS_NAMED ? [...models.slice(0, MODELS_NAMED), "others"] : models;
  return [
    estimated && "~ marks an estimate at list prices, which a subscription does not pay.",
    unpricedCalls > 0 &&
      `The cost leaves out ${formatCount(unpricedCalls, "call")} with no known price (${named.join(", ")}).`,
    unrecorded.count > 0 &&
      `The totals leave out ${formatCount(unrecorded.count, "unrecorded call")} for a summary${unrecorded.cost ? ` (${describeCost(unrecorded)})` : ""}.`,
  ].flatMap((sentence) => sentence || []);
}
