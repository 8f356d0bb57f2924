import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { useGateway } from "../data/connection.ts";
import { useSettled } from "../ui/use-settled.ts";
import type { PreviewWork, UpdateWork } from "./preview-work.ts";

const TYPING_REST_MS = 400;

interface FactChange {
  keep?: string[];
  retire?: string[];
}

interface Revision {
  change(facts: FactChange): void;
  /** The gateway is about to replace the text, so it must be neither edited nor committed. */
  rewriting: boolean;
  error: Error | null;
}

/** Keeps a draft's sizes and losses in step with its text, and puts facts in or takes them out. */
export function useRevision(key: string, draft: NonNullable<PreviewWork["draft"]>, update: UpdateWork): Revision {
  const gateway = useGateway();

  async function revise(facts: FactChange): Promise<void> {
    // An earlier revision in the queue may have changed the text since this one was asked for.
    let latest = draft;
    update((work) => {
      latest = work.draft ?? draft;
      return work;
    });
    const { draftId, summary: sent } = latest;
    const revised = await gateway.call("compaction.revise", { key, draftId, summary: sent, ...facts });
    const measured = facts.keep || facts.retire ? revised.summary : sent;
    update((work) => {
      if (work.draft?.draftId !== draftId) return work;
      return { draft: { ...revised, measured, summary: work.draft.summary === sent ? measured : work.draft.summary } };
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

  return { change: changing.mutate, rewriting: changing.isPending, error: changing.error ?? measureError };
}
