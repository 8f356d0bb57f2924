import { LRUCache } from "lru-cache";
import type { CompactionConfig } from "../../config/schema.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import type { ReportProgress } from "../../host/activities.ts";
import { untilAborted } from "../../host/time-slicer.ts";
import { splitSummary } from "../../ledger/summary.ts";
import { LONGEST_TIMER_MS } from "../../shared/units.ts";
import { cautiousIfUnknown } from "../../tokens/calibration.ts";
import { listSent, type Plan } from "../plan.ts";
import { dropStaleSections } from "./digest.ts";
import type { Plugins } from "./plugins.ts";
import { instructionsFor, previousBlock } from "./prompts.ts";
import { type Narrative, type SummaryCache, summariseInStages, toTextBlocks } from "./stages.ts";

const MAX_AUDIT_RETRIES = 3;
/** Nobody is there to press the button again, so an automatic compaction asks again by itself. */
const UNATTENDED_RETRIES = 2;
const CACHE_LIMITS = { max: 1000, ttl: 3_600_000 };

export function isSafeguard(settings: CompactionConfig): boolean {
  return settings.mode === "safeguard" || settings.provider !== undefined;
}

/** Gets a narrative from a plugin's hook, a plugin's provider or a model, in that order. */
export class Summariser {
  readonly #core: Pick<Core, "models" | "meter">;
  readonly #plugins: Plugins;
  readonly #cache: SummaryCache = { parts: new LRUCache(CACHE_LIMITS), rooms: new LRUCache(CACHE_LIMITS) };

  constructor(core: Pick<Core, "models" | "meter">, plugins: Plugins) {
    this.#core = core;
    this.#plugins = plugins;
  }

  /** Undefined leaves it to the local digest. */
  summarise(plan: Plan, maxTokens: number, outer: AbortSignal, report: ReportProgress): Promise<Narrative | undefined> {
    const { models, meter } = this.#core;
    const { settings, request, context, models: refs } = plan;
    const previous = plan.previous && splitSummary(plan.previous.summary).narrative;
    const instructions = instructionsFor(settings, request.focus);
    return watchProgress(settings.timeoutSeconds, outer, async (signal, progressed) => {
      const fromPlugin = await this.#plugins.summarise(plan, {
        previousSummary: previous,
        instructions,
        maxTokens,
        signal,
      });
      if (fromPlugin || refs.length === 0) return fromPlugin;
      progressed();
      const { enabled, maxRetries } = settings.qualityGuard;
      const auditRetries = isSafeguard(settings) && enabled ? Math.min(maxRetries, MAX_AUDIT_RETRIES) : 0;
      const earlier = previous ? [{ text: previousBlock(dropStaleSections(previous)), indivisible: false }] : [];
      const calibration = cautiousIfUnknown(
        refs[0] === context.model ? context.calibration : meter.calibrationOf(refs[0]),
      );
      return summariseInStages({
        models,
        refs,
        authProfile: plan.session.authProfile,
        blocks: [...earlier, ...toTextBlocks(listSent(plan.summarised))],
        instructions,
        maxTokens,
        count: (texts) => meter.estimateTexts(texts, calibration),
        retries: request.trigger === "manual" ? auditRetries : UNATTENDED_RETRIES,
        auditRetries,
        cache: this.#cache,
        signal,
        onProgress(progress) {
          progressed();
          if (progress) report({ phase: `Summarising with ${refs[0]}`, ...progress });
        },
      });
    });
  }
}

/**
 * Runs work that may hang. It is abandoned at once when `outer` aborts, or when `idleSeconds` pass without a call of
 * `progressed`; whatever it answers after that is ignored.
 */
export async function watchProgress<Result>(
  idleSeconds: number,
  outer: AbortSignal,
  work: (signal: AbortSignal, progressed: () => void) => Promise<Result>,
): Promise<Result> {
  const idle = new AbortController();
  const giveUp = (): void =>
    idle.abort(new GatewayError("model", `The summariser made no progress for ${idleSeconds} s.`));
  const timer = setTimeout(giveUp, Math.min(idleSeconds * 1000, LONGEST_TIMER_MS));
  const signal = AbortSignal.any([outer, idle.signal]);
  let settled = false;
  try {
    return await untilAborted(signal, () => work(signal, () => settled || timer.refresh()));
  } finally {
    clearTimeout(timer);
    settled = true;
  }
}
