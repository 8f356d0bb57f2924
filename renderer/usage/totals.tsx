import type { ReactNode } from "react";
import type { UsageReport } from "../../gateway/contract/usage.ts";
import { describeCompactionCost, describeCost } from "../../gateway/shared/describe-cost.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { formatPercent, formatTokens } from "../ui/format.ts";
import { sumTokens } from "./usage-filter.ts";

function Figure({
  name,
  value,
  hint,
  children,
}: {
  name: string;
  value: string;
  hint: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div title={hint} className="min-w-0 rounded-lg border px-3.5 py-3">
      <dt className="text-sm text-faint">{name}</dt>
      <dd className="figures text-xl font-semibold tracking-tight">{value}</dd>
      <dd className="truncate text-sm text-faint">{children}</dd>
    </div>
  );
}

export function Totals({ report, busy }: { report: UsageReport; busy: boolean }): ReactNode {
  const { totals, misses, compactions } = report;
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = totals;
  const parts = {
    input: inputTokens,
    output: outputTokens,
    "read from the cache": cacheReadTokens,
    "written to it": cacheWriteTokens,
  };
  const missShare = misses.cost && totals.cost ? ` · ${formatPercent(misses.cost / totals.cost)} of cost` : "";
  return (
    <section aria-label="Totals" aria-busy={busy}>
      <dl className="grid grid-cols-2 gap-3 @2xl:grid-cols-4">
        <Figure name="Cost" value={describeCost(totals)} hint="As recorded, or else at list prices">
          {formatCount(totals.calls, "call")}
        </Figure>
        <Figure
          name="Tokens"
          value={formatTokens(sumTokens(totals))}
          hint={Object.entries(parts)
            .map(([name, tokens]) => `${formatTokens(tokens)} ${name}`)
            .join(", ")}
        >
          {formatPercent(cacheReadTokens / (sumTokens(totals) || 1))} from the cache
        </Figure>
        <Figure
          name="Cache misses"
          value={describeCost(misses)}
          hint="What was paid beyond the price of reading the cache"
        >
          {formatCount(misses.count, "miss", "misses") + missShare}
        </Figure>
        <Figure
          name="Compactions"
          value={describeCompactionCost(compactions)}
          hint="Writing the summaries, and filling the cache again"
        >
          {formatCount(compactions.count, "compaction")}
        </Figure>
      </dl>
    </section>
  );
}
