import { useMutation } from "@tanstack/react-query";
import { ArrowLeft, Maximize2 } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { setPreview } from "../state/view.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { TextArea } from "../ui/fields.tsx";
import { formatModel } from "../ui/format.ts";
import { Ledger } from "./ledger.tsx";
import { countLost, InventedQuotes, LossReportView } from "./loss-report.tsx";
import { PartTabs } from "./part-tabs.tsx";
import { PreviewFooter, Shrink } from "./preview-parts.tsx";
import type { PreviewWork, UpdateWork } from "./preview-work.ts";
import { useCompaction } from "./use-compaction.ts";
import { useRevision } from "./use-revision.ts";

interface DraftStepProps {
  sessionKey: string;
  draft: NonNullable<PreviewWork["draft"]>;
  update: UpdateWork;
}

export function DraftStep({ sessionKey: key, draft, update }: DraftStepProps): ReactNode {
  const { summary, firstKeptEntryId, tokensAfter, loss } = draft;
  const [enlarged, setEnlarged] = useState(false);
  const { announce } = useCompaction(key);
  const revision = useRevision(key, draft, update);
  const commit = useMutation({
    mutationFn: revision.commit,
    onSuccess(result) {
      announce(result);
      update(() => undefined);
    },
  });
  const unavailable = useSessionUnavailable("compact") ?? (summary.trim() ? undefined : "The summary is empty.");
  const error = commit.error ?? revision.error;
  useEffect(() => setPreview({ firstKeptEntryId, tokensAfter }), [firstKeptEntryId, tokensAfter]);

  const editor = (className: string): ReactNode => (
    <TextArea
      aria-label="Summary text"
      spellCheck={false}
      readOnly={revision.rewriting || commit.isPending}
      value={summary}
      className={className}
      onChange={({ target: { value } }) => update((work) => ({ draft: { ...(work.draft ?? draft), summary: value } }))}
    />
  );
  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col gap-2 px-4 pt-3 pb-2">
        <div>
          <Shrink before={draft.tokensBefore} after={tokensAfter} />
          <p className="truncate text-sm text-faint">
            {draft.model ? `Drafted by ${formatModel(draft.model)}` : "An offline summary, made without a model"}
          </p>
        </div>
        <PartTabs
          first="summary"
          ledgerCount={draft.ledger.length}
          lostCount={countLost(loss)}
          summary={
            <div className="flex flex-1 flex-col gap-1.5">
              <InventedQuotes quotes={loss.inventedQuotes} />
              {editor("min-h-40 flex-1 text-sm")}
              <p className="flex items-center justify-between text-sm text-faint">
                The model will get exactly this text.
                <IconButton size="small" icon={Maximize2} label="Larger editor" onClick={() => setEnlarged(true)} />
              </p>
            </div>
          }
          ledger={
            <Ledger
              source={{ key, transcriptId: loss.transcriptId }}
              facts={draft.ledger}
              onRetire={(factId) => revision.change({ retire: [factId] })}
            />
          }
          loss={<LossReportView sessionKey={key} report={loss} onKeep={(keep) => revision.change({ keep })} />}
        />
      </div>
      <PreviewFooter notice={error && <ErrorNotice error={error} />}>
        <Button
          variant="ghost"
          icon={ArrowLeft}
          className="-ms-2 me-auto"
          onClick={() => update(() => ({ showsDraft: false }))}
        >
          Cut and size
        </Button>
        <Button
          variant="primary"
          busy={commit.isPending || revision.rewriting}
          unavailable={unavailable}
          onClick={() => commit.mutate()}
        >
          Apply
        </Button>
      </PreviewFooter>
      {enlarged && (
        <Dialog
          keepsDraft
          wide
          title="Edit the summary"
          footer={<Button onClick={() => setEnlarged(false)}>Done</Button>}
          onClose={() => setEnlarged(false)}
        >
          {editor("h-[56vh]")}
        </Dialog>
      )}
    </>
  );
}
