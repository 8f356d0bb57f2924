import { keepPreviousData } from "@tanstack/react-query";
import { FoldVertical } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { CompactionPlan } from "../../gateway/contract/compaction.ts";
import { toWireError } from "../../gateway/contract/errors.ts";
import type { Activity } from "../../gateway/contract/home.ts";
import { useActivity } from "../data/home.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { useSettings } from "../settings/use-setting.ts";
import { setPreview } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { confirm } from "../ui/dialog-host.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Field, Select } from "../ui/fields.tsx";
import { PaneSection } from "../ui/layout.tsx";
import { EmptyState, ErrorState, LoadingState } from "../ui/states.tsx";
import { useSettled } from "../ui/use-settled.ts";
import { CompactionProgress } from "./compaction-progress.tsx";
import { FocusField } from "./focus-field.tsx";
import { CutControl, SizeControl } from "./plan-controls.tsx";
import { PreviewFooter, Shrink } from "./preview-parts.tsx";
import type { PreviewWork, UpdateWork } from "./preview-work.ts";
import { useCompaction } from "./use-compaction.ts";
import { OFFLINE_SUMMARY, useSummariser } from "./use-summariser.ts";

const SLIDER_REST_MS = 80;

interface PlanStepProps {
  sessionKey: string;
  work: PreviewWork;
  update: UpdateWork;
}

/** The last plan stays while a choice is refused, so that the controls are there to change it. */
function usePlan(key: string, work: PreviewWork): { plan?: CompactionPlan; error: Error | null; refetch(): unknown } {
  const params = {
    key,
    firstKeptEntryId: useSettled(work.firstKeptEntryId, SLIDER_REST_MS),
    summaryTokens: useSettled(work.summaryTokens, SLIDER_REST_MS),
    useModel: !work.offline,
  };
  const { data, error, refetch } = useGatewayQuery("compaction.plan", params, {
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const [plan, setPlan] = useState(data);
  if (data && data !== plan) setPlan(data);
  return { plan, error, refetch };
}

/** The first plan of a very long history reads all of it, and reports as it goes. */
function Planning({ activity, onCancel }: { activity?: Activity; onCancel(): void }): ReactNode {
  return (
    <>
      <LoadingState label="Planning" />
      {activity && (
        <PreviewFooter>
          <CompactionProgress activity={activity} className="flex-1" />
          <Button onClick={onCancel}>Cancel</Button>
        </PreviewFooter>
      )}
    </>
  );
}

export function PlanStep({ sessionKey: key, work, update }: PlanStepProps): ReactNode {
  const { plan, error, refetch } = usePlan(key, work);
  const summariser = useSummariser(key);
  const keepsTail = useSettings()?.values["agents.defaults.compaction.keepRecentTokens"] !== undefined;
  const { cancel } = useCompaction(key);
  const activity = useActivity({ key, kind: "compaction" });
  const drafting = useGatewayMutation("compaction.draft", {
    onSuccess: (draft) =>
      update(() => ({ draft: { ...draft, measured: draft.summary, original: draft.summary }, showsDraft: true })),
    onError: undefined,
  });
  const cutId = work.firstKeptEntryId === undefined ? plan?.firstKeptEntryId : work.firstKeptEntryId;
  const tokensAfter = plan?.tokensAfter;
  useEffect(() => setPreview({ firstKeptEntryId: cutId, tokensAfter }), [cutId, tokensAfter]);

  if (!plan || cutId === undefined) {
    if (!error) return <Planning activity={activity} onCancel={() => cancel().then(() => setPreview(undefined))} />;
    // A cut that was chosen earlier may be gone, and the usual one may keep everything.
    const usualCut = work.firstKeptEntryId === undefined;
    const cutEverything = (): void => update(() => ({ firstKeptEntryId: null }));
    if (toWireError(error).code !== "nothing-to-do" || work.firstKeptEntryId) {
      return <ErrorState error={error} onRetry={work.firstKeptEntryId ? cutEverything : refetch} />;
    }
    const actions = usualCut && keepsTail && <Button onClick={cutEverything}>Keep less</Button>;
    return (
      <EmptyState icon={FoldVertical} title="Nothing to compact" actions={actions}>
        {error.message}
      </EmptyState>
    );
  }

  const hasModel = summariser?.useModel ?? true;
  const chosen = work.offline ? OFFLINE_SUMMARY : summariser;
  const working = drafting.isPending || activity !== undefined;
  const failure = drafting.error && toWireError(drafting.error);

  const hasMovedCut = work.draft !== undefined && work.draft.firstKeptEntryId !== cutId;

  async function draft(useModel: boolean): Promise<void> {
    const question = {
      title: "Replace the draft that you edited?",
      description: "Your edits go when the new draft arrives.",
      action: "Replace",
      danger: true,
    };
    if (work.draft && work.draft.summary !== work.draft.original && !(await confirm(question))) return;
    const focus = work.focus?.trim() || undefined;
    drafting.mutate({ key, firstKeptEntryId: cutId, summaryTokens: work.summaryTokens, useModel, focus });
  }

  const notice = (
    <>
      {error && <ErrorNotice tone="warning" error={error} />}
      {failure && failure.code !== "cancelled" && (
        <ErrorNotice
          error={failure}
          actions={
            failure.offerDigest && (
              <Button size="small" onClick={() => draft(false)}>
                Use an offline summary
              </Button>
            )
          }
        />
      )}
    </>
  );
  return (
    <>
      <div tabIndex={working ? 0 : undefined} className="min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        <fieldset disabled={working} className="min-w-0">
          <div className="border-b px-4 py-3">
            <Shrink before={plan.tokensBefore} after={plan.tokensAfter} bound />
            <p className="text-sm text-faint">Nothing changes until you apply it.</p>
          </div>
          <CutControl plan={plan} cutId={cutId} onMove={(firstKeptEntryId) => update(() => ({ firstKeptEntryId }))} />
          <PaneSection title="The summary">
            <div className="flex flex-col gap-3">
              <SizeControl
                tokens={Math.min(work.summaryTokens ?? plan.summaryTokens, plan.maxSummaryTokens)}
                most={plan.maxSummaryTokens}
                onChange={(summaryTokens) => update(() => ({ summaryTokens }))}
              />
              <Field label="Written by" hint={chosen?.description}>
                <Select
                  value={hasModel && !work.offline ? "model" : "digest"}
                  options={[
                    ...(hasModel ? [{ value: "model", title: summariser?.name ?? "The model" }] : []),
                    { value: "digest", title: OFFLINE_SUMMARY.name },
                  ]}
                  onChange={(writer) => update(() => ({ offline: writer === "digest" }))}
                />
              </Field>
              <FocusField value={work.focus ?? ""} onChange={(focus) => update(() => ({ focus }))} />
            </div>
          </PaneSection>
        </fieldset>
      </div>
      <PreviewFooter notice={notice}>
        {working && <CompactionProgress activity={activity} className="flex-1" />}
        {!working && work.draft && (
          <Button
            tooltip={
              hasMovedCut ? "The draft was written for the cut as it was. Draft again to use the new one." : undefined
            }
            onClick={() => update(({ draft }) => ({ showsDraft: true, firstKeptEntryId: draft?.firstKeptEntryId }))}
          >
            {hasMovedCut ? "Back to the old cut" : "Back to the draft"}
          </Button>
        )}
        <Button
          variant={working ? "secondary" : "primary"}
          onClick={working ? cancel : () => draft(chosen?.useModel ?? true)}
        >
          {working ? "Cancel" : `Draft ${work.draft ? "again" : "the summary"}`}
        </Button>
      </PreviewFooter>
    </>
  );
}
