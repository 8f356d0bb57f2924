import { LRUCache } from "lru-cache";
import type {
  CompactionDraft,
  CompactionOptions,
  CompactionResult,
  compactionMethods,
} from "../contract/compaction.ts";
import { GatewayError } from "../contract/errors.ts";
import type { HandlersOf, TranscriptAddress } from "../contract/method.ts";
import type { Choice } from "../ledger/choices.ts";
import type { RuleService } from "../rules/service.ts";
import { type Draft, requireWorthwhile } from "./draft.ts";
import { findFailure, listCompactions } from "./history/list.ts";
import { describeCompaction, findDropped } from "./history/losses.ts";
import { findCompaction, type PastCompaction } from "./history/origin.ts";
import { branchFromCompaction, restoreCompaction, undoCompaction, wasJustUndone } from "./history/undo.ts";
import { type CompactionCore, Pipeline } from "./pipeline.ts";
import type { CompactionRequest } from "./plan.ts";
import { describeDraft, describePlan, reviseDraft } from "./preview.ts";

export interface CompactionFeature {
  handlers: Omit<HandlersOf<typeof compactionMethods>, "compaction.retire">;
  /**
   * Plans, summarises and commits. Call it in the session's queue. A failure is recorded in the transcript and thrown:
   * `nothing-to-do`, `model` (with `offerDigest`) or `cancelled`.
   */
  compactInQueue(request: CompactionRequest, signal: AbortSignal): Promise<CompactionResult>;
  /** Whether the user undid a compaction and has sent nothing since; the threshold must then not fire by itself. */
  wasJustUndone(key: string): Promise<boolean>;
  /** Stops a session's compaction, running or waiting, as a reset must. */
  cancel(key: string): void;
}

export function createCompaction(core: CompactionCore, ruleService: RuleService): CompactionFeature {
  const { sessions, queues, meter, now } = core;
  const pipeline = new Pipeline(core, ruleService);
  const drafts = new LRUCache<string, Draft>({ max: 8 });
  const running = new Map<string, Promise<CompactionResult>>();

  async function manual(options: CompactionOptions): Promise<CompactionRequest> {
    return { ...options, key: (await sessions.get(options.key)).key, trigger: "manual" };
  }

  async function findDraft({ key, draftId }: { key: string; draftId: string }): Promise<Draft> {
    const draft = drafts.get(draftId);
    if (draft?.plan.session.key !== (await sessions.get(key)).key)
      throw new GatewayError("not-found", "This draft is no longer held. Draft it again.");
    return draft;
  }

  function show(draft: Draft): CompactionDraft {
    drafts.set(draft.id, draft);
    return describeDraft(draft);
  }

  async function inQueue<Result>(
    params: TranscriptAddress & { entryId?: string },
    work: (core: CompactionCore, past: PastCompaction) => Promise<Result>,
  ): Promise<Result> {
    const { key } = await sessions.get(params.key);
    return queues.run(key, async () => {
      const past = await findCompaction(sessions, params, params.entryId);
      return ruleService.across(past.session, () => work(core, past));
    });
  }

  const handlers: CompactionFeature["handlers"] = {
    async "compaction.run"({ dryRun, ...options }) {
      const request = await manual(options);
      if (dryRun) {
        const draft = await pipeline.draft(request);
        requireWorthwhile(draft);
        const { loss, ledger: _ledger, draftId: _id, leafId: _leaf, ...result } = describeDraft(draft);
        return { ...result, entryId: null, dropped: loss.items };
      }
      const { key } = request;
      // A double click shares one compaction. A call with other options waits its turn.
      const call = JSON.stringify(request, Object.keys(request).sort());
      const result =
        running.get(call) ??
        pipeline
          .cancellable(key, undefined, (signal) => queues.run(key, () => pipeline.run(request, signal), signal))
          .finally(() => running.delete(call));
      running.set(call, result);
      return result;
    },
    "compaction.cancel": async ({ key }) => pipeline.cancel((await sessions.get(key)).key),
    "compaction.plan": async (options) => describePlan(await pipeline.plan(await manual(options))),
    "compaction.draft": async (options) => show(await pipeline.draft(await manual(options))),
    async "compaction.revise"({ summary, keep, retire, ...params }) {
      const revised = await reviseDraft(meter, await findDraft(params), summary, now(), { keep, retire });
      // Mere typing is only measured: a line that was cut may yet be pasted back.
      return keep.length + retire.length > 0 ? show(revised) : describeDraft(revised);
    },
    async "compaction.commit"(params) {
      const draft = await reviseDraft(meter, await findDraft(params), params.summary, now());
      const result = await queues.run(draft.plan.session.key, () => pipeline.commit(draft));
      drafts.delete(draft.id);
      return result;
    },
    "compaction.history": async ({ key }) => listCompactions(core, await sessions.get(key)),
    "compaction.failure": async ({ key }) => findFailure((await sessions.open({ key })).transcript),
    "compaction.detail": async (params) =>
      describeCompaction(sessions, ruleService, await findCompaction(sessions, params, params.entryId)),
    async "compaction.keep"(params) {
      const { chosen, revisions } = await findDropped(sessions, ruleService, params);
      const choices = chosen.map((item): Choice => ({ id: item.id, action: "keep", item }));
      await ruleService.choose((await sessions.get(params.key)).key, choices, [...chosen, ...revisions]);
    },
    async "compaction.undo"(params) {
      const undone = await inQueue(params, undoCompaction);
      // What the user keeps has been put back since.
      const { session, transcript } = await sessions.open({ key: params.key });
      return { ...undone, tokens: (await core.contexts.view(session, transcript)).tokens };
    },
    "compaction.restore": (params) => inQueue(params, restoreCompaction),
    async "compaction.branch"(params) {
      const past = await findCompaction(sessions, params, params.entryId);
      const { key } = await ruleService.across(
        past.session,
        () => branchFromCompaction(core, past),
        (branch) => branch.key,
      );
      return { key };
    },
  };

  return {
    handlers,
    compactInQueue: (request, signal) => pipeline.run(request, signal),
    wasJustUndone: (key) => wasJustUndone(core, key),
    cancel: (key) => pipeline.cancel(key),
  };
}
