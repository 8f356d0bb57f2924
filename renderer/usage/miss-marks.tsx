import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { UsagePoint } from "../../gateway/contract/transcript.ts";
import type { CacheMiss } from "../../gateway/contract/usage.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { revealEntry } from "../state/view.ts";
import { formatTokens } from "../ui/format.ts";
import { Tooltip } from "../ui/tooltip.tsx";
import { describeCause, describeWaste } from "./misses.tsx";

/** More marks than this run together, so the smallest are left out. */
const MAX_MARKS = 30;

/** The chart holds only some of the entries, so most misses are placed by their time. */
function findPosition(points: UsagePoint[], { entryId, time }: CacheMiss): number | undefined {
  const point = points.find((one) => one.entryId === entryId) ?? points.find((one) => (one.time ?? 0) >= time);
  return point?.position;
}

/** Cache misses, along the foot of a session's chart. */
export function MissMarks({ address, points }: { address: TranscriptAddress; points: UsagePoint[] }): ReactNode {
  const misses = useGatewayQuery("usage.session", { key: address.key }).data?.missList ?? [];
  const marked = misses
    .filter(({ transcriptId }) => transcriptId === address.transcriptId)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, MAX_MARKS)
    .sort((a, b) => a.time - b.time);
  return marked.map((miss) => {
    const position = findPosition(points, miss);
    if (position === undefined) return null;
    const cost = miss.cost === null ? "" : `, for ${describeWaste(miss)} more`;
    const label = `Cache miss: ${formatTokens(miss.tokens)} tokens sent again${cost}. Likely cause: ${describeCause(miss).toLowerCase()}.`;
    return (
      <Tooltip key={miss.entryId} content={label}>
        <button
          type="button"
          aria-label={label}
          className="absolute -bottom-1.5 flex size-3.5 -translate-x-1/2 items-center justify-center rounded-xs"
          style={{ left: `${100 * position}%` }}
          onClick={() => revealEntry(miss.entryId)}
        >
          <span className="h-1.5 w-2 bg-warning [clip-path:polygon(50%_0,100%_100%,0_100%)]" />
        </button>
      </Tooltip>
    );
  });
}
