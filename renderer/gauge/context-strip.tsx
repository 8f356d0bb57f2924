import { clsx } from "clsx";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { ContextGauge } from "../../gateway/contract/context.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { useView } from "../state/view.ts";
import { formatTokens } from "../ui/format.ts";
import { Tooltip } from "../ui/tooltip.tsx";
import { MissMarks } from "../usage/miss-marks.tsx";
import { GaugeBar } from "./gauge-bar.tsx";
import { UsageChart } from "./usage-chart.tsx";

function Headroom({ gauge: { tokens, window, windowNote, budget } }: { gauge: ContextGauge }): ReactNode {
  if (windowNote) {
    return (
      <Tooltip content={windowNote}>
        <span className="truncate underline decoration-dotted underline-offset-3">
          {window ? "Context window assumed" : "Context window not known"}
        </span>
      </Tooltip>
    );
  }
  if (!window) return <span className="truncate">Context window not known</span>;
  if (tokens > window) return <span className="truncate font-medium text-warning">Over the context window</span>;
  if (!budget) return null;
  if (budget.compactAt === null) {
    return (
      <span className={clsx("truncate", tokens > window * 0.9 && "font-medium text-warning")}>
        Automatic compaction is off
      </span>
    );
  }
  const room = budget.compactAt - tokens;
  const event = budget.program ? `${budget.program} compacts` : "compaction";
  const text = room < 0 ? "Due for compaction" : `${formatTokens(room)} until ${event}`;
  return <span className={clsx("truncate", room < budget.compactAt / 10 && "font-medium text-warning")}>{text}</span>;
}

/** How full the context is now, and how it got there. */
export function ContextStrip({ session, address }: { session: SessionSummary; address: TranscriptAddress }): ReactNode {
  const entryId = useView((view) => view.entryId);
  const predicted = useView((view) => view.preview?.tokensAfter);
  const { data: gauge, error } = useGatewayQuery("context.gauge", address);
  // The chart reads the whole file, so it lets the gauge go first.
  const { data: points } = useGatewayQuery("transcript.usage", gauge && address);
  const selected = useGatewayQuery("transcript.entry", entryId ? { ...address, entryId } : undefined).data?.entry;
  // With no entries the file may be missing, and then the size is unknown, not zero.
  const counted = gauge?.leafId ? gauge : undefined;
  const { tokens, tokensSource } = counted ?? (address.transcriptId ? {} : session);
  const window = gauge?.window ?? session.window;
  const isAssumed = (gauge ?? session).windowNote !== undefined;

  return (
    <section aria-label="Context size" className="flex shrink-0 flex-col gap-2 border-b px-5 pt-2.5 pb-2.5">
      <div className="flex items-baseline gap-1.5 text-sm text-faint">
        <p
          title="Tokens in the context, and the most that the model which answers next can take"
          className="figures me-auto pe-3"
        >
          <span className="text-lg font-semibold tracking-tight text-ink">{formatTokens(tokens, tokensSource)}</span>
          {predicted !== undefined && (
            <span className="text-lg font-semibold tracking-tight text-accent">
              <ArrowRight aria-label="after compaction" className="mx-1 inline align-[-1px]" />
              {formatTokens(predicted, "estimated")}
            </span>
          )}
          {window ? ` / ${formatTokens(window, isAssumed ? "estimated" : undefined)}` : ""} tokens
          {tokensSource && predicted === undefined && ` · ${tokensSource}`}
        </p>
        {counted && !address.transcriptId && <Headroom gauge={counted} />}
        {!gauge &&
          (error ? (
            <span className="truncate">Not counted</span>
          ) : (
            <span className="animate-appear-late">Counting…</span>
          ))}
      </div>
      {counted ? (
        <GaugeBar gauge={counted} predicted={predicted} />
      ) : (
        <div className="h-2 rounded-[3px] border border-dashed" />
      )}
      <div className="relative mt-0.5 h-9">
        {points && points.length > 1 ? (
          <>
            <UsageChart points={points} compactAt={gauge?.budget?.compactAt ?? undefined} selected={selected} />
            <MissMarks address={address} points={points} />
          </>
        ) : (
          <p className="flex h-full animate-appear-late items-center justify-center text-xs text-faint">
            {points ? "No history to chart yet" : !error && "Reading the history…"}
          </p>
        )}
      </div>
    </section>
  );
}
