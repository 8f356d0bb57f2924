import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { LossReport } from "../../gateway/contract/compaction.ts";
import { formatNumber } from "../../gateway/contract/format-number.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { formatCount } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { FACT_KINDS, FactList } from "./facts.tsx";

/** What is still missing: an item that was put back since no longer counts. */
export function countLost({ counts, items }: LossReport, kinds = FACT_KINDS): number {
  const putBack = items.filter(({ kind, kept }) => kept && kinds.includes(kind)).length;
  return kinds.reduce((sum, kind) => sum + counts[kind].lost, 0) - putBack;
}

interface LossReportViewProps {
  sessionKey: string;
  report: LossReport;
  /** Why nothing can be kept now. */
  unavailable?: string;
  keepHint?: string;
  /** Without it, the report is only to be read. */
  onKeep?(factIds: string[]): void;
}

export function InventedQuotes({ quotes }: { quotes: string[] }): ReactNode {
  if (quotes.length === 0) return null;
  return (
    <Notice tone="warning" quiet>
      <p className="font-medium">The summary quotes words that the user never typed</p>
      {quotes.map((quote, index) => (
        <q key={index} dir="auto" className="line-clamp-3">
          {quote}
        </q>
      ))}
    </Notice>
  );
}

/** What the summarised messages held and the new context lacks. */
export function LossReportView({
  sessionKey,
  report,
  unavailable,
  keepHint = "Put it in the context",
  onKeep,
}: LossReportViewProps): ReactNode {
  const lost = countLost(report);
  const unlisted = lost - report.items.filter(({ kept }) => !kept).length;
  const kinds = FACT_KINDS.filter((kind) => report.counts[kind].total > 0);
  const action = ({ id, kept }: LossReport["items"][number]): ReactNode =>
    kept ? (
      <Badge tone="success" className="mt-0.75">
        <Check />
        Kept
      </Badge>
    ) : (
      onKeep && (
        <Button size="small" unavailable={unavailable} tooltip={keepHint} onClick={() => onKeep([id])}>
          Keep
        </Button>
      )
    );
  return (
    <section aria-label="Loss report" className="flex flex-col gap-2">
      <InventedQuotes quotes={report.inventedQuotes} />
      <p className="text-sm text-faint">
        {lost === 0
          ? "No pin, request, changed file or identifier is missing. Replies and tool results live on only as the summary tells them."
          : "In the summarised messages, and missing from the new context. All of it stays in the transcript."}
      </p>
      {kinds.map((kind) => {
        const { total } = report.counts[kind];
        const missing = countLost(report, [kind]);
        return (
          <FactList
            key={kind}
            source={{ key: sessionKey, transcriptId: report.transcriptId }}
            kind={kind}
            facts={report.items.filter((item) => item.kind === kind)}
            figure={
              missing ? `${formatNumber(missing)} of ${formatNumber(total)} lost` : `all ${formatNumber(total)} kept`
            }
            action={action}
          />
        );
      })}
      {unlisted > 0 && <p className="text-sm text-faint">And {formatCount(unlisted, "more item")}, not listed.</p>}
    </section>
  );
}
