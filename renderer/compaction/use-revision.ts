import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import type { CompactionResult } from "../../gateway/contract/compaction.ts";
import { toWireError } from "../../gateway/contract/errors.ts";
import { useGateway } from "../data/connection.ts";
import { useSettled } from "../ui/use-settled.ts";
import type { PreviewWork, UpdateWork } from "./preview-work.ts";

const TYPING_REST_MS = 400;

interface FactChange {
  keep?: string[];
  retire?: string[];
}

interface DraftParams {
  key: string;
  draftId: string;
  summary: string;
}

interface Revision {
  change(facts: FactChange): void;
  commit(): Promise<CompactionResult>;
  /** The gateway is about to replace the text, so it must be neither edited nor committed. */
  rewriting: boolean;
  error: Error | null;
}

/** Keeps a draft's sizes and losses in step with its text, and puts facts in or takes them out. */
export function useRevision(key: string, draft: NonNullable<PreviewWork["draft"]>, update: UpdateWork): Revision {
  const gateway = useGateway();

  /** Calls the gateway with the newest text. If a restart has lost the draft there, it is first taken up again. */
  async function withDraft<Result>(call: (params: DraftParams) => Promise<Result>): Promise<Result> {
    // An earlier revision in the queue may have changed the text since this one was asked for.
    let latest = draft;
    update((work) => {
      latest = work.draft ?? draft;
      return work;
    });
    const { draftId, summary, original, leafId, model, firstKeptEntryId } = latest;
    try {
      return await call({ key, draftId, summary });
    } catch (error) {
      if (toWireError(error).code !== "not-found") throw error;
      const resumed = await gateway.call("compaction.draft", {
        key,
        firstKeptEntryId,
        resume: { summary: original, leafId, model },
      });
      update((work) =>
        work.draft?.draftId === draftId ? { draft: { ...work.draft, draftId: resumed.draftId } } : work,
      );
      return call({ key, draftId: resumed.draftId, summary });
    }
  }

  function revise(facts: FactChange): Promise<void> {
    return withDraft(async (params) => {
      const { draftId, summary: sent } = params;
      const revised = await gateway.call("compaction.revise", { ...params, ...facts });
      const measured = facts.keep || facts.retire ? revised.summary : sent;
      update((work) => {
        if (work.draft?.draftId !== draftId) return work;
        const { original, summary } = work.draft;
        return { draft: { ...revised, original, measured, summary: summary === sent ? measured : summary } };
      });
    });
  }

  const options = { mutationFn: revise, scope: { id: `revise ${key}` } };
  const { mutate: measure, error: measureError } = useMutation(options);
  const changing = useMutation(options);
  const settled = useSettled(draft.summary, TYPING_REST_MS);
  const due = settled === draft.summary && settled !== draft.measured && settled.trim() ? settled : undefined;
  useEffect(() => {
    if (due !== undefined) measure({});
  }, [due, measure]);

  return {
    change: changing.mutate,
    commit: () => withDraft((params) => gateway.call("compaction.commit", params)),
    rewriting: changing.isPending,
    error: changing.error ?? measureError,
  };
}
