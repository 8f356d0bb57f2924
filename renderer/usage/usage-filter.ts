import { create } from "zustand";
import type { UsageGrouping, UsageTotals } from "../../gateway/contract/usage.ts";
import { describeCost } from "../../gateway/shared/describe-cost.ts";
import { formatTokens } from "../ui/format.ts";

export const PERIODS = [
  { id: "week", title: "7 days", days: 7 },
  { id: "month", title: "30 days", days: 30 },
  { id: "all", title: "All time", days: undefined },
] as const;

export type Measure = "cost" | "tokens";

/** What the Usage screen shows. It outlasts a visit to a session. */
interface UsageFilter {
  period: (typeof PERIODS)[number]["id"];
  /** Until the user chooses: cost, where any is known. */
  measure?: Measure;
  only: Partial<Record<UsageGrouping, { id: string; label: string }>>;
}

export const useUsageFilter = create<UsageFilter>(() => ({ period: "month", only: {} }));

/** Narrows everything to one row, or if it is narrowed to that already, widens it again. */
export function toggleFilter(grouping: UsageGrouping, { id, label }: { id: string; label: string }): void {
  useUsageFilter.setState(({ only: { [grouping]: current, ...others } }) => ({
    only: current?.id === id ? others : { ...others, [grouping]: { id, label } },
  }));
}

export function sumTokens({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: UsageTotals): number {
  return inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens;
}

export function measureRow(row: UsageTotals, measure: Measure): number {
  return measure === "cost" ? (row.cost ?? 0) : sumTokens(row);
}

export function describeRow(row: UsageTotals, measure: Measure): string {
  return measure === "cost" ? describeCost(row) : formatTokens(sumTokens(row));
}
