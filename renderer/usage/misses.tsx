import type { ReactNode } from "react";
import type { CacheMiss, UsageReport } from "../../gateway/contract/usage.ts";
import { describeCost, MISS_CAUSE_TITLES } from "../../gateway/shared/describe-cost.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { SettingGroup } from "../settings/setting-row.tsx";
import { openSession } from "../state/view.ts";
import { formatDuration, formatTime, formatTokens } from "../ui/format.ts";

export function describeCause({ cause, idleMs }: CacheMiss): string {
  return cause === "idle" ? `Idle for ${formatDuration(idleMs)}` : MISS_CAUSE_TITLES[cause];
}

/** Its cost, or where that is unknown, its tokens. */
export function describeWaste({ cost, tokens }: Pick<CacheMiss, "cost" | "tokens">, unpricedCalls = 0): string {
  return cost === null ? `${formatTokens(tokens)} tokens` : describeCost({ cost, estimated: true, unpricedCalls });
}

/** Why the cache was missed, and the turns where that cost most. */
export function Misses({ report: { misses, costliestMisses } }: { report: UsageReport }): ReactNode {
  const causes = (["idle", "model", "prompt"] as const).filter((cause) => misses.byCause[cause].count > 0);
  return (
    <SettingGroup
      title="Cache misses"
      description="Turns that sent the conversation again at full price, and their likely causes."
    >
      <dl className="flex flex-wrap gap-x-10 gap-y-2 px-3.5 py-3">
        {causes.map((cause) => {
          const totals = misses.byCause[cause];
          return (
            <div key={cause}>
              <dt className="text-sm text-faint">{MISS_CAUSE_TITLES[cause]}</dt>
              <dd>
                <span className="figures font-semibold">{describeWaste(totals, totals.unpricedCalls)}</span>
                <span className="text-sm text-faint"> · {formatCount(totals.count, "miss", "misses")}</span>
              </dd>
            </div>
          );
        })}
      </dl>
      {costliestMisses.length > 0 && (
        <ul aria-label="The costliest misses" className="p-1.5">
          {costliestMisses.map((miss) => (
            <li key={`${miss.key} ${miss.transcriptId} ${miss.entryId}`}>
              <button
                type="button"
                className="grid h-7 w-full grid-cols-[minmax(0,3fr)_minmax(0,2fr)_9rem_4.75rem] items-center gap-3 rounded-md px-2 text-start hover:bg-hover"
                onClick={() => openSession(miss)}
              >
                <bdi className="truncate text-left">{miss.title}</bdi>
                <span className="truncate text-sm text-muted">{describeCause(miss)}</span>
                <span className="truncate text-end text-sm text-faint">{miss.time > 0 && formatTime(miss.time)}</span>
                <span className="figures text-end text-sm text-muted">{describeWaste(miss)}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </SettingGroup>
  );
}
