import { LRUCache } from "lru-cache";
import type { CompactionResult } from "../contract/compaction.ts";
import { GatewayError, toWireError } from "../contract/errors.ts";
import type { Core } from "../core.ts";
import { requireOpen } from "../home/store/writer.ts";
import type { ReportProgress } from "../host/activities.ts";
import type { RuleService } from "../rules/service.ts";
import { recordAttempt } from "./commit/attempt.ts";
import { commitDraft } from "./commit/commit.ts";
import { type Job, prepareJob } from "./plan/prepare.ts";
import type { CompactionRequest } from "./plan/request.ts";
import { requireLedgerWorthwhile } from "./plan/worthwhile.ts";
import { type Draft, writeDraft } from "./summarise/draft.ts";
import { eventOf, type Narrator } from "./summarise/narrate.ts";
import { Plugins } from "./summarise/plugins.ts";
import { watchProgress } from "./summarise/watchdog.ts";

const MEMORY = { max: 1000, ttl: 3_600_000 };
const AFTER_HOOK_SECONDS = 10;

/** The one road from a request to a committed compaction, whatever triggered it: plan, summarise, ledger, audit, commit. */
export class Pipeline {
  readonly #core: Core;
  readonly #ruleService: RuleService;
  readonly #narrator: Narrator;
  readonly #cancellers = new Set<{ key: string; controller: AbortController }>();

  constructor(core: Core, ruleService: RuleService) {
    this.#core = core;
    this.#ruleService = ruleService;
    this.#narrator = {
      core,
      plugins: new Plugins(core),
      memory: { parts: new LRUCache(MEMORY), rooms: new LRUCache(MEMORY) },
    };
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

  /** The cut and the sizes. It is listed as work in progress only while it reads a long history. */
  plan(request: CompactionRequest): Promise<Job> {
    const core = this.#core;
    return this.cancellable(request.key, request.signal, async (signal) => {
      let show: ReportProgress | undefined;
      const report: ReportProgress = (progress) => {
        if (show) return show(progress);
        void core.activities.track({ kind: "compaction", key: request.key, ...progress }, (listed) => {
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
    return this.#track(request, async (signal, report) =>
      this.#write(await this.#prepare(request, signal, report), signal, report),
    );
  }

  /** The caller holds the session's lane. */
  async run(request: CompactionRequest): Promise<CompactionResult> {
    const { log, sessions, writer, ownership } = this.#core;
    const { key, trigger } = request;
    const session = await sessions.get(key);
    // Before anything is spent on a summary that could not be written.
    requireOpen(session);
    await writer.storeOf(session.agentId);
    await ownership.claim();

    const name = trigger === "manual" ? "manual compaction" : "embedded run auto-compaction";
    const started = performance.now();
    const elapsed = (): number => Math.round(performance.now() - started);
    let job: Job | undefined;
    log.info(`${name} start`, { key, trigger });
    try {
      const result = await this.#track(request, async (signal, report) => {
        job = await this.#prepare(request, signal, report);
        requireLedgerWorthwhile(job);
        const draft = await this.#write(job, signal, report);
        report({ phase: "Saving" });
        return this.commit({ ...draft, durationMs: elapsed() }, signal);
      });
      const { tokensBefore, tokensAfter, model } = result;
      log.info(`${name} complete`, { key, trigger, tokensBefore, tokensAfter, model });
      return result;
    } catch (error) {
      log.warn(`${name} failed`, { key, trigger, code: toWireError(error).code });
      await recordAttempt(this.#core, { session, trigger, job, error, durationMs: elapsed() });
      throw error;
    }
  }

  async commit(draft: Draft, signal?: AbortSignal): Promise<CompactionResult> {
    const result = await commitDraft(this.#core, this.#ruleService, draft, signal);
    const event = { ...eventOf(draft.job), tokensAfter: result.tokensAfter, summary: result.summary };
    await watchProgress(AFTER_HOOK_SECONDS, this.#core.closing, () =>
      this.#narrator.plugins.fire("after_compaction", event),
    ).catch(() => this.#core.log.warn("an after_compaction hook did not finish"));
    return result;
  }

  #prepare(request: CompactionRequest, signal: AbortSignal, report: ReportProgress): Promise<Job> {
    return prepareJob({ core: this.#core, ruleService: this.#ruleService, signal, report }, { ...request, signal });
  }

  async #write(job: Job, signal: AbortSignal, report: ReportProgress): Promise<Draft> {
    try {
      const draft = await writeDraft(this.#narrator, job, signal, report);
      signal.throwIfAborted();
      return draft;
    } catch (error) {
      if (!(error instanceof GatewayError) || (error.code !== "model" && error.code !== "no-model")) throw error;
      throw new GatewayError(error.code, `${error.message.replace(/[^.!?]$/, "$&.")} Nothing was compacted.`, {
        ...error.details,
        offerDigest: true,
      });
    }
  }

  #track<Result>(
    { key, signal }: CompactionRequest,
    work: (signal: AbortSignal, report: ReportProgress) => Promise<Result>,
  ): Promise<Result> {
    return this.cancellable(key, signal, (combined) =>
      this.#core.activities.track({ kind: "compaction", key, phase: "Reading the conversation" }, (report) =>
        work(combined, report),
      ),
    );
  }
}
