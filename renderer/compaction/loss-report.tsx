import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { FactKind, LossReport, LostFact } from "../../gateway/contract/compaction.ts";
import { formatCount, formatNumber } from "../../gateway/shared/format-number.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { describeLack, describeShare } from "./describe.ts";
import { FACT_KINDS, FACT_TITLES, FactList } from "./facts.tsx";

/** The kinds whose loss is worth an alarm. The rest is mostly chatter, and is shown folded. */
const SERIOUS: FactKind[] = ["rule", "pin"];
const FOLDED: FactKind[] = ["request", "identifier"];

/** What is still missing, by default of rules and kept messages. What the model has again no longer counts. */
export function countLost({ counts, items }: LossReport, kinds = SERIOUS): number {
  const putBack = items.filter(({ kind, kept }) => kept && kinds.includes(kind)).length;
  return kinds.reduce((sum, kind) => sum + counts[kind].lost, 0) - putBack;
}

interface LossReportViewProps {
  sessionKey: string;
  report: LossReport;
  /** Why nothing can be kept now. */
  unavailable?: string;
  keepHint?: string;
  /** The compaction has happened, and what is kept reaches the model. */
  putsBack?: boolean;
  /** Nothing else can be kept. */
  rulesOnly?: boolean;
  /** Shown if a rule is lost: a way to lose no more. */
  offer?: ReactNode;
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
  putsBack,
  rulesOnly,
  offer,
  onKeep,
}: LossReportViewProps): ReactNode {
  const lost = countLost(report);
  const unlisted = countLost(report, FACT_KINDS) - report.items.filter(({ kept }) => !kept).length;
  const ofKind = (kind: FactKind): LostFact[] => report.items.filter((item) => item.kind === kind);
  const groups = [
    {
      title: report.encrypted ? "Rules not kept word for word" : "Rules lost",
      facts: ofKind("rule").filter(({ rewordedAs }) => !rewordedAs),
    },
    { title: "Rules that seem reworded", facts: ofKind("rule").filter(({ rewordedAs }) => rewordedAs) },
    ...FACT_KINDS.slice(1).map((kind) => ({ title: FACT_TITLES[kind], facts: ofKind(kind) })),
  ];
  function action({ id, kind, kept }: LostFact): ReactNode {
    if (kept) {
      return (
        <Badge tone="success" className="mt-0.75">
          <Check />
          Back
        </Badge>
      );
    }
    if (!onKeep || kind === "attachment" || kind === "secret" || (rulesOnly && kind !== "rule")) return null;
    return (
      <Button size="small" unavailable={unavailable} tooltip={keepHint} onClick={() => onKeep([id])}>
        {putsBack ? "Put back" : "Keep"}
      </Button>
    );
  }
  return (
    <section aria-label="Loss report" className="flex flex-col gap-2">
      <InventedQuotes quotes={report.inventedQuotes} />
      {report.encrypted && <Notice quiet>The summary is encrypted, so what it holds cannot be checked.</Notice>}
      <p className="text-sm text-faint">
        <span className="font-medium text-ink">{describeRules(report, lost)}</span>{" "}
        {report.items.length > 0
          ? `What is listed here ${report.encrypted ? "may or may not be in the summary" : "is not in the context word for word"}, and stays in the transcript.`
          : "Replies and tool results live on only as the summary tells them."}
      </p>
      {lost > 0 && offer}
      {groups.map(({ title, facts }) => {
        const [{ kind } = { kind: undefined }] = facts;
        if (!kind) return null;
        const missing = kind === "rule" ? facts.filter(({ kept }) => !kept).length : countLost(report, [kind]);
        return (
          <FactList
            key={title}
            source={{ key: sessionKey, transcriptId: report.transcriptId }}
            title={title}
            facts={facts}
            folded={FOLDED.includes(kind)}
            figure={`${formatNumber(missing)} of ${formatNumber(report.counts[kind].total)}`}
            action={action}
          />
        );
      })}
      {unlisted > 0 && <p className="text-sm text-faint">And {formatCount(unlisted, "more item")}, not listed.</p>}
    </section>
  );
}

function describeRules({ counts, encrypted, items }: LossReport, lost: number): string {
  const total = counts.rule.total + counts.pin.total;
  if (total === 0) return "No rule had been stated.";
  if (lost === 0) return "No rule is missing.";
  if (encrypted) return `Not kept word for word: ${describeShare(lost, total)}.`;
  return describeLack(lost, items.filter(({ kept, rewordedAs }) => rewordedAs && !kept).length, total);
}
