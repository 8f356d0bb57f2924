import type { ReactNode } from "react";
import { describeCompactionCost, describeCost } from "../../gateway/shared/describe-cost.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { formatTokens } from "../ui/format.ts";
import { Facts, PaneSection } from "../ui/layout.tsx";
import { sumTokens } from "./usage-filter.ts";

/** What a session has used so far, with its sub-agents. */
export function CostSection({ sessionKey }: { sessionKey: string }): ReactNode {
  const { data } = useGatewayQuery("usage.session", { key: sessionKey });
  if (!data || data.totals.calls === 0) return null;
  const { totals, misses, compactions } = data;
  // A compaction of ours records its cost, but not its tokens.
  const tokens = sumTokens(totals);
  return (
    <PaneSection title="Usage">
      <div className="tabular-nums">
        <Facts
          rows={[
            ["Cost", describeCost(totals)],
            [`Tokens, in ${formatCount(totals.calls, "call")}`, tokens > 0 && formatTokens(tokens)],
            [formatCount(misses.count, "cache miss", "cache misses"), misses.count > 0 && describeCost(misses)],
            [
              formatCount(compactions.count, "compaction"),
              compactions.count > 0 && describeCompactionCost(compactions),
            ],
          ]}
        />
      </div>
    </PaneSection>
  );
}
