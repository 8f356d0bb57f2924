import type { CompactionResult } from "../contract/compaction.ts";
import { GatewayError, toWireError } from "../contract/errors.ts";
import type { Core } from "../core.ts";
import { requireOpen } from "../home/store/writer.ts";
import type { ReportProgress } from "../host/activities.ts";
import type { RuleService } from "../rules/service.ts";
import { commitDraft, recordAttempt } from "./commit.ts";
import {
  type Draft,
  type DraftMaterial,
  requireLedgerWorthwhile,
  sizeNarrative,
  writeDraft,
  writeLedger,
} from "./draft.ts";
import { type CompactionRequest, type Plan, planCompaction } from "./plan.ts";
import { Plugins, toPluginEvent } from "./summarise/plugins.ts";
import { Summariser, watchProgress } from "./summarise/summariser.ts";

const AFTER_HOOK_SECONDS = 10;

export type CompactionCore = Pick<
  Core,
  | "home"
  | "now"
  | "closing"
  | "config"
  | "log"
  | "activities"
  | "sessions"
  | "listing"
  | "meter"
  | "contexts"
  | "models"
  | "trust"
  | "ownership"
  | "writer"
  | "queues"
>;

/** Every compaction, whatever triggered it, takes these steps: plan, read the history, summarise, draft, commit. */
export class Pipeline {
  readonly #core: CompactionCore;
  readonly #ruleService: RuleService;
  readonly #plugins: Plugins;
  readonly #summariser: Summariser;
  readonly #cancellers = new Set<{ key: string; controller: AbortController }>();

  constructor(core: CompactionCore, ruleService: RuleService) {
    this.#core = core;
    this.#ruleService = ruleService;
    this.#plugins = new Plugins(core);
    this.#summariser = new Summariser(core, this.#plugins);
  }

  /** All the steps. Call it in the session's queue. */
  async run(request: CompactionRequest, outer?: AbortSignal): Promise<CompactionResult> {
    const { log, sessions, writer, ownership } = this.#core;
    const { key, trigger } = request;
    const session = await sessions.get(key);
    // Before anything is spent on a summary that could not be written.
    requireOpen(session);
    await writer.openStore(session.agentId);
    await ownership.claim();

    const name = trigger === "manual" ? "manual compaction" : "embedded run auto-compaction";
    const started = performance.now();
    const elapsed = (): number => Math.round(performance.now() - started);
    let plan: Plan | undefined;
    log.info(`${name} start`, { key, trigger });
    try {
      const result = await this.#track(key, outer, async (signal, report) => {
        const material = await this.#prepare(request, signal, report);
        plan = material.plan;
        requireLedgerWorthwhile(material);
        const draft = await this.#write(material, signal, report);
        report({ phase: "Saving" });
        return this.commit({ ...draft, durationMs: elapsed() }, signal);
      });
      const { tokensBefore, tokensAfter, model } = result;
      log.info(`${name} complete`, { key, trigger, tokensBefore, tokensAfter, model });
      return result;
    } catch (error) {
      log.warn(`${name} failed`, { key, trigger, code: toWireError(error).code });
      await recordAttempt(writer, { session, trigger, plan, error, durationMs: elapsed() });
      throw error;
    }
  }

  /** The cut and the sizes. It is listed as work in progress only while it reads a long history. */
  plan(request: CompactionRequest): Promise<DraftMaterial> {
    const { activities } = this.#core;
    return this.cancellable(request.key, undefined, async (signal) => {
      let show: ReportProgress | undefined;
      const report: ReportProgress = (progress) => {
        if (show) return show(progress);
        void activities.track({ kind: "compaction", key: request.key, ...progress }, (listed) => {
          show = listed;
          return Promise.allSettled([sizing]);
        });
      };
      const sizing = this.#prepare(request, signal, report);
      return sizing;
    });
  }

  /** Everything but the commit. It changes nothing. */
  draft(request: CompactionRequest): Promise<Draft> {
    return this.#track(request.key, undefined, async (signal, report) =>
      this.#write(await this.#prepare(request, signal, report), signal, report),
    );
  }

  async commit(draft: Draft, signal?: AbortSignal): Promise<CompactionResult> {
    const result = await commitDraft(this.#core, this.#ruleService, draft, signal);
    const event = { ...toPluginEvent(draft.plan), tokensAfter: result.tokensAfter, summary: result.summary };
    await watchProgress(AFTER_HOOK_SECONDS, this.#core.closing, () =>
      this.#plugins.fire("after_compaction", event),
    ).catch(() => this.#core.log.warn("an after_compaction hook did not finish"));
    return result;
  }

  cancel(key: string): void {
    for (const canceller of this.#cancellers) {
      if (canceller.key === key)
        canceller.controller.abort(new GatewayError("cancelled", "The compaction was cancelled."));
    }
  }

  /** Gives work a signal that `cancel` and closing the gateway abort, from before it has to wait for anything. */
  async cancellable<Result>(
    key: string,
    outer: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const canceller = { key, controller: new AbortController() };
    this.#cancellers.add(canceller);
    try {
      return await work(AbortSignal.any([canceller.controller.signal, this.#core.closing, ...(outer ? [outer] : [])]));
    } finally {
      this.#cancellers.delete(canceller);
    }
  }

  /** Plans, reads the history and builds its ledger. It changes nothing and calls no model. */
  async #prepare(request: CompactionRequest, signal: AbortSignal, report: ReportProgress): Promise<DraftMaterial> {
    const { sessions, meter, contexts, models, config } = this.#core;
    const settings = config.get().agents.defaults.compaction;
    const { session, transcript } = await sessions.open({ key: request.key });
    const { key, agentId, row } = session;
    const at = request.resume?.leafId ?? undefined;
    // The sizes are those that the gauge shows, and the messages are whole where a request shortens them.
    const { tokens, fixedTokens, window, messages: sent } = await contexts.view(session, transcript, at);
    const measured = await meter.measure(transcript, at);
    const sizes = new Map(sent.map(({ entryId, tokens }) => [entryId, tokens]));
    const messages = measured.messages.map((whole) => ({ ...whole, tokens: sizes.get(whole.entryId) ?? whole.tokens }));
    const chosen = settings.model ? [settings.model] : models.chainFor(agentId, row);
    const { transcriptId } = transcript.source;
    const plan = planCompaction(
      { ...measured, messages, tokens, fixedTokens },
      {
        request,
        settings,
        session: { key, sessionId: row.sessionId, transcriptId, authProfile: row.authProfileOverride },
        models: request.useModel && !request.resume ? chosen : [],
        window: request.window ?? window,
      },
    );
    const position = { transcript, leafId: plan.context.leafId };
    const history = await this.#ruleService.read(session, { signal, report, budget: plan.ledgerTokens }, position);
    return { plan, history, ledger: await writeLedger(meter, plan, history) };
  }

  /** Has the narrative written, and puts the ledger around it. */
  async #write(material: DraftMaterial, signal: AbortSignal, report: ReportProgress): Promise<Draft> {
    const { plan } = material;
    const started = performance.now();
    try {
      const narrative = plan.request.resume
        ? undefined
        : await this.#summariser.summarise(plan, sizeNarrative(material), signal, report);
      report({ phase: "Building the ledger" });
      const draft = await writeDraft(this.#core.meter, material, narrative);
      signal.throwIfAborted();
      return { ...draft, durationMs: plan.request.resume ? 0 : Math.round(performance.now() - started) };
    } catch (error) {
      if (!(error instanceof GatewayError) || (error.code !== "model" && error.code !== "no-model")) throw error;
      throw new GatewayError(error.code, `${error.message.replace(/[^.!?]$/, "$&.")} Nothing was compacted.`, {
        ...error.details,
        offerDigest: true,
      });
    }
  }

  #track<Result>(
    key: string,
    outer: AbortSignal | undefined,
    work: (signal: AbortSignal, report: ReportProgress) => Promise<Result>,
  ): Promise<Result> {
    return this.cancellable(key, outer, (signal) =>
      this.#core.activities.track({ kind: "compaction", key, phase: "Reading the conversation" }, (report) =>
        work(signal, report),
      ),
    );
  }
}
