import { clsx } from "clsx";

import { memo, type ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { describeOrigin } from "../data/describe-origin.ts";
import { formatAge, formatCount, formatModel, formatPercent, formatTokens } from "../ui/format.ts";
import { Spinner } from "../ui/progress.tsx";

const NEARLY_FULL = 0.8;

function SmallGauge({ session: { tokens, tokensSource, window } }: { session: SessionSummary }): ReactNode {
  const share = tokens !== undefined && window ? tokens / window : undefined;
  const figure = formatTokens(tokens, tokensSource);
  const label =
    tokens === undefined
      ? "Context size not known yet"
      : `${figure} tokens${share === undefined ? "" : `, ${formatPercent(share)} of ${formatTokens(window)}`}`;
  const nearlyFull = share !== undefined && share >= NEARLY_FULL;
  return (
    <span role="img" aria-label={label} title={label} className="flex items-center gap-1.5">
      {tokens !== undefined && (
        <span className={clsx("figures", nearlyFull && "font-medium text-warning")}>{figure}</span>
      )}
      {share === undefined ? (
        <span className="w-7 border-t-2 border-dotted border-line-strong" />
      ) : (
        <span className="h-1 w-7 overflow-hidden rounded-full bg-ink/12">
          <span
            className={clsx("block h-full min-w-0.5 rounded-full", nearlyFull ? "bg-warning" : "bg-accent")}
            style={{ width: `${Math.min(share, 1) * 100}%` }}
          />
        </span>
      )}
    </span>
  );
}

interface SessionRowProps {
  session: SessionSummary;
  defaultAgentId?: string;
  /** What is being done in it now. */
  phase?: string;
  now: number;
}

export const SessionRow = memo(function SessionRow({
  session,
  defaultAgentId,
  phase,
  now,
}: SessionRowProps): ReactNode {
  const compactions = formatCount(session.compactionCount, "compaction");
  return (
    <div className="min-w-0 flex-1">
      <div className="flex items-center gap-2">
        <span dir="auto" title={session.title} className="me-auto truncate font-medium">
          {session.title}
        </span>
        <span className="figures text-xs text-faint group-hover/row:invisible">
          {phase ? <Spinner /> : formatAge(session.updatedAt, now)}
        </span>
      </div>
      <div className="flex h-4 items-center gap-2 text-xs text-faint">
        <span className="flex-1 truncate">
          {phase ? `${phase}…` : describeOrigin(session, defaultAgentId) || formatModel(session.model ?? "")}
        </span>
        {session.compactionCount > 0 && (
          <span role="img" aria-label={compactions} title={compactions} className="figures flex items-center gap-1">
            <span className="size-1.5 rotate-45 bg-chart-summary" />
            {session.compactionCount}
          </span>
        )}
        <SmallGauge session={session} />
      </div>
    </div>
  );
});
