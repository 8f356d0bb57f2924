import { LRUCache } from "lru-cache";
import type { CompactionOptions, CompactionPlan, CompactionResult, compactionMethods } from "../contract/compaction.ts";
import { GatewayError } from "../contract/errors.ts";
import type { HandlersOf, TranscriptAddress } from "../contract/method.ts";
import type { Core, Feature } from "../core.ts";
import type { Choice } from "../ledger/choices.ts";
import type { RuleService } from "../rules/service.ts";
import { previewOfMessage } from "../views/transcript/view.ts";
import { findFailure } from "./commit/attempt.ts";
import { branchFromCompaction, restoreCompaction, undoCompaction, wasJustUndone } from "./commit/undo.ts";
import { listCompactions } from "./history/history.ts";
import { describeCompaction, findDropped } from "./history/losses.ts";
import { findCompaction, type PastCompaction } from "./history/origin.ts";
import { Pipeline } from "./pipeline.ts";
import { type Job, sizeNarrative } from "./plan/prepare.ts";
import type { CompactionRequest, Compactor } from "./plan/request.ts";
import { requireWorthwhile } from "./plan/worthwhile.ts";
import { type Draft, reviseDraft, viewOfDraft } from "./summarise/draft.ts";

const MAX_CUTS = 300;

export type CompactionFeature = Feature &
  Compactor & {
    /** Stops a session's compaction, running or waiting, as a reset must. */
    cancel(key: string): void;
  };

export function createCompaction(core: Core, ruleService: RuleService): CompactionFeature {
  const { sessions, lanes, now } = core;
  const pipeline = new Pipeline(core, ruleService);
  const drafts = new LRUCache<string, Draft>({ max: 8 });
  const running = new Map<string, Promise<CompactionResult>>();

  async function manual(options: CompactionOptions): Promise<CompactionRequest> {
    return { ...options, key: (await sessions.get(options.key)).key, trigger: "manual" };
  }

  async function draftOf({ key, draftId }: { key: string; draftId: string }): Promise<Draft> {
    const draft = drafts.get(draftId);
    if (draft?.job.session.key !== (await sessions.get(key)).key)
      throw new GatewayError("not-found", "This draft is no longer held. Draft it again.");
    return draft;
  }

  function show(draft: Draft): ReturnType<typeof viewOfDraft> {
    drafts.set(draft.id, draft);
    return viewOfDraft(draft);
  }

  async function inLane<Result>(
    params: TranscriptAddress & { entryId?: string },
    work: (core: Core, past: PastCompaction) => Promise<Result>,
  ): Promise<Result> {
    const { key } = await sessions.get(params.key);
    return lanes.run(key, async () => {
      const past = await findCompaction(sessions, params, params.entryId);
      return ruleService.across(past.session, () => work(core, past));
    });
  }

  const handlers: Omit<HandlersOf<typeof compactionMethods>, "compaction.retire"> = {
    async "compaction.run"({ dryRun, ...options }) {
      const request = await manual(options);
      if (dryRun) {
        const draft = await pipeline.draft(request);
        requireWorthwhile(draft.job, draft);
        const { loss, ledger: _ledger, draftId: _id, leafId: _leaf, ...result } = viewOfDraft(draft);
        return { ...result, entryId: null, dropped: loss.items };
      }
      const { key } = request;
      // A double click shares one compaction. A call with other options waits its turn.
      const call = JSON.stringify(request, Object.keys(request).sort());
      const result =
        running.get(call) ??
        pipeline
          .cancellable(key, undefined, (signal) => lanes.run(key, () => pipeline.run({ ...request, signal }), signal))
          .finally(() => running.delete(call));
      running.set(call, result);
      return result;
    },
    "compaction.cancel": async ({ key }) => pipeline.cancel((await sessions.get(key)).key),
    "compaction.plan": async (options) => viewOfPlan(await pipeline.plan(await manual(options))),
    "compaction.draft": async (options) => show(await pipeline.draft(await manual(options))),
    async "compaction.revise"({ summary, keep, retire, ...params }) {
      const revised = await reviseDraft(await draftOf(params), summary, now(), { keep, retire });
      // Mere typing is only measured: a line that was cut may yet be pasted back.
      return keep.length + retire.length > 0 ? show(revised) : viewOfDraft(revised);
    },
    async "compaction.commit"(params) {
      const draft = await reviseDraft(await draftOf(params), params.summary, now());
      const result = await lanes.run(draft.job.session.key, () => pipeline.commit(draft));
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
      const undone = await inLane(params, undoCompaction);
      // What the user keeps has been put back since.
      const { session, transcript } = await sessions.open({ key: params.key });
      return { ...undone, tokens: (await core.contexts.view(session, transcript)).tokens };
    },
    "compaction.restore": (params) => inLane(params, restoreCompaction),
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
    compactInLane: (request) => pipeline.run(request),
    wasJustUndone: (key) => wasJustUndone(core, key),
    cancel: (key) => pipeline.cancel(key),
  };
}

function viewOfPlan(job: Job): CompactionPlan {
  const { plan, ledger, refs, settings, request } = job;
  const step = Math.ceil(plan.cuts.length / MAX_CUTS);
  const cuts = plan.cuts.filter(
    ({ first }, at) => at % step === 0 || first === plan.kept[0] || at === plan.cuts.length - 1,
  );
  return {
    firstKeptEntryId: plan.kept[0]?.entryId ?? null,
    summarisedCount: plan.summarised.length,
    keptCount: plan.kept.length,
    tokensBefore: plan.tokensBefore,
    summarisedTokens: plan.replacedTokens,
    keptTokens: plan.keptTokens,
    summaryTokens: plan.narrativeTokens,
    maxSummaryTokens: plan.maxNarrativeTokens,
    tokensAfter: plan.fixedTokens + sizeNarrative(job) + ledger.size + plan.keptTokens,
    model: settings.provider && request.useModel ? `plugin/${settings.provider}` : (refs[0] ?? null),
    cuts: cuts.map(({ first, keptTokens }) => ({
      entryId: first?.entryId ?? null,
      keptTokens,
      preview: first ? previewOfMessage(first) : "",
    })),
  };
}
