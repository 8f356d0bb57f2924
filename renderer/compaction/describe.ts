import type { CompactionTrigger } from "../../gateway/contract/compaction.ts";
import { formatCount, formatNumber } from "../../gateway/shared/format-number.ts";
import { formatTokens } from "../ui/format.ts";

export const TRIGGERS: Record<CompactionTrigger, { short: string; long: string }> = {
  manual: { short: "manual", long: "Asked for" },
  threshold: { short: "automatic", long: "The context passed the threshold" },
  overflow: { short: "after an overflow", long: "The model refused the size" },
  bytes: { short: "file size", long: "The transcript file passed its limit" },
  "mid-turn": { short: "mid-turn", long: "A tool result filled the context" },
  timeout: { short: "after a timeout", long: "A full context timed out" },
};

/** "175k → ~24k", as far as it is known. */
export function formatShrink({ tokensBefore, tokensAfter }: { tokensBefore?: number; tokensAfter?: number }): string {
  if (tokensBefore === undefined) return "";
  if (tokensAfter === undefined) return `from ${formatTokens(tokensBefore)}`;
  return `${formatTokens(tokensBefore)} → ${formatTokens(tokensAfter, "estimated")}`;
}

/** `absent` rules are not there word for word. One that is only reworded still tells it, so it is no lack. */
export function describeLack(absent: number, reworded: number, total: number): string {
  if (reworded === absent) return `The model has ${describeShare(reworded, total)} only reworded.`;
  const lack = `The model lacks ${describeShare(absent - reworded, total)}.`;
  return reworded > 0 ? `${lack} ${formatNumber(reworded)} more ${reworded === 1 ? "is" : "are"} only reworded.` : lack;
}

/** "your rule", "all 3 rules", "1 of 3 rules". */
export function describeShare(count: number, total: number): string {
  if (count < total) return `${formatNumber(count)} of ${formatCount(total, "rule")}`;
  return total === 1 ? "your rule" : `${total === 2 ? "both" : `all ${formatNumber(total)}`} rules`;
}
