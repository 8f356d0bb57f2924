import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type MouseEvent, memo, type ReactNode } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { describeCost } from "../../gateway/shared/describe-cost.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { AttentionMarks } from "../attention/marks.tsx";
import { formatAge, formatModel, formatPercent, formatTokens } from "../ui/format.ts";
import { Spinner } from "../ui/progress.tsx";

const NEARLY_FULL = 0.8;

function SmallGauge({ session: { tokens, tokensSource, window, windowNote } }: { session: SessionSummary }): ReactNode {
  const share = tokens !== undefined && window ? tokens / window : undefined;
  const figure = formatTokens(tokens, tokensSource);
  const label =
    tokens === undefined
      ? "Context size not known yet"
      : `${figure} tokens${share === undefined ? "" : `, ${formatPercent(share)} of ${windowNote ? "an assumed " : ""}${formatTokens(window)}`}`;
  const nearlyFull = share !== undefined && share >= NEARLY_FULL;
  return (
    <span role="img" aria-label={label} title={label} className="flex items-center gap-1.5">
      {tokens !== undefined && (
        <span className={clsx("figures", nearlyFull ? "font-medium text-warning" : "@max-[14rem]:hidden")}>
          {figure}
        </span>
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

/** The list handles its clicks. The keyboard has the arrow keys. */
function Unfolder({ count, unfolded }: { count: number; unfolded: boolean }): ReactNode {
  const label = `${unfolded ? "Hide" : "Show"} ${formatCount(count, "sub-agent")}`;
  return (
    <button
      type="button"
      tabIndex={-1}
      data-unfolder
      aria-label={label}
      title={label}
      className="figures flex items-center rounded-sm bg-ink/6 ps-0.5 pe-1.5 text-muted hover:bg-ink/12"
    >
      <ChevronRight className={clsx("size-3! transition-transform", unfolded && "rotate-90")} />
      {count}
    </button>
  );
}

export function isOnUnfolder({ target }: MouseEvent): boolean {
  return (target as Element).closest("[data-unfolder]") !== null;
}

interface SessionRowProps {
  session: SessionSummary;
  origin: string;
  /** Whether its sub-agents are shown. Absent where there are none to show. */
  unfolded?: boolean;
  /** What is being done in it now. */
  phase?: string;
  now: number;
}

export const SessionRow = memo(function SessionRow({
  session,
  origin,
  unfolded,
  phase,
  now,
}: SessionRowProps): ReactNode {
  const compactions = formatCount(session.compactionCount, "compaction");
  return (
    <div className="min-w-0 flex-1">
      <div className="flex items-center gap-2">
        <span dir="auto" title={session.title} className="truncate font-medium">
          {session.title}
        </span>
        <AttentionMarks sessionKey={session.key} />
        <span className="figures ms-auto text-xs text-faint group-hover/row:invisible">
          {phase ? <Spinner /> : formatAge(session.updatedAt, now)}
        </span>
      </div>
      <div className="flex h-4 items-center gap-2 text-xs text-faint">
        <span title={session.project} className="flex-1 truncate">
          {phase ? `${phase}…` : origin || formatModel(session.model ?? "")}
        </span>
        {unfolded !== undefined && <Unfolder count={session.childCount ?? 0} unfolded={unfolded} />}
        {session.compactionCount > 0 && (
          <span role="img" aria-label={compactions} title={compactions} className="figures flex items-center gap-1">
            <span className="size-1.5 rotate-45 bg-chart-summary" />
            {session.compactionCount}
          </span>
        )}
        {session.cost ? (
          <span className="figures font-medium text-muted">{describeCost(session.cost)}</span>
        ) : (
          <SmallGauge session={session} />
        )}
      </div>
    </div>
  );
});
