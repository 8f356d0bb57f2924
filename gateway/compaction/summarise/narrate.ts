import { GatewayError } from "../../contract/errors.ts";
import { textOf } from "../../conversation/message.ts";
import type { Core } from "../../core.ts";
import type { ReportProgress } from "../../host/activities.ts";
import { maskSecrets } from "../../secrets.ts";
import { cautiousIfUnknown } from "../../tokens/calibration.ts";
import { type Job, sizeNarrative } from "../plan/prepare.ts";
import type { StagesMemory } from "./ask.ts";
import { blocksOf } from "./chunks.ts";
import { dropStaleSections } from "./digest.ts";
import type { CompactionEvent, SummaryInput } from "./plugin-api.ts";
import type { Plugins } from "./plugins.ts";
import { instructionsFor, previousBlock } from "./prompts.ts";
import { summarizeInStages } from "./stages.ts";
import { watchProgress } from "./watchdog.ts";

const MAX_AUDIT_RETRIES = 3;
/** Nobody is there to press the button again, so an automatic compaction asks again by itself. */
const UNATTENDED_RETRIES = 2;

export interface Narration {
  text: string;
  /** Everything that the summariser wrote, in which it may have quoted rules. */
  answers: string[];
  model: string;
  cost: number;
}

export interface Narrator {
  core: Core;
  plugins: Plugins;
  memory: StagesMemory;
}

export function eventOf({ session, request, plan }: Job): CompactionEvent {
  return {
    sessionKey: session.key,
    trigger: request.trigger,
    messageCount: plan.summarised.length,
    tokensBefore: plan.tokensBefore,
  };
}

export function isSafeguard({ settings }: Job): boolean {
  return settings.mode === "safeguard" || settings.provider !== undefined;
}

/** The narrative from a hook, a plugin's provider or a model, in that order. Undefined leaves it to the local digest. */
export function narrate(
  narrator: Narrator,
  job: Job,
  outer: AbortSignal,
  report: ReportProgress,
): Promise<Narration | undefined> {
  const { core, plugins, memory } = narrator;
  const { settings, plan, request, previousNarrative, refs } = job;
  const messages = plan.summarised.filter(({ omitted }) => !omitted);
  const instructions = instructionsFor(settings, request.focus);
  return watchProgress(settings.timeoutSeconds, outer, async (signal, progressed) => {
    const hasPlugins = (await plugins.load()).length > 0 || settings.provider;
    const fromPlugin = hasPlugins ? await askPlugins(narrator, job, inputOf(job, signal)) : undefined;
    if (fromPlugin || refs.length === 0) return fromPlugin;
    progressed();
    const { enabled, maxRetries } = settings.qualityGuard;
    const auditRetries = isSafeguard(job) && enabled ? Math.min(maxRetries, MAX_AUDIT_RETRIES) : 0;
    const earlier = previousNarrative
      ? [{ text: previousBlock(dropStaleSections(previousNarrative)), indivisible: false }]
      : [];
    const calibration = cautiousIfUnknown(
      refs[0] === plan.context.model ? plan.context.calibration : core.meter.calibrationOf(refs[0]),
    );
    const { narrative, ...rest } = await summarizeInStages({
      models: core.models,
      refs,
      authProfile: job.session.row.authProfileOverride,
      blocks: [...earlier, ...blocksOf(messages)],
      instructions,
      maxTokens: sizeNarrative(job),
      count: (texts) => core.meter.estimateTexts(texts, calibration),
      retries: request.trigger === "manual" ? auditRetries : UNATTENDED_RETRIES,
      auditRetries,
      memory,
      signal,
      onProgress(progress) {
        progressed();
        if (progress) report({ phase: `Summarising with ${refs[0]}`, ...progress });
      },
    });
    return { text: narrative, ...rest };
  });
}

function inputOf(job: Job, signal: AbortSignal): SummaryInput {
  const { settings, plan, request, previousNarrative } = job;
  return {
    messages: plan.summarised
      .filter(({ omitted }) => !omitted)
      .map((message) => ({ entryId: message.entryId, role: message.role, text: maskSecrets(textOf(message)) })),
    previousSummary: previousNarrative && maskSecrets(previousNarrative),
    instructions: instructionsFor(settings, request.focus),
    identifierPolicy: settings.identifierPolicy,
    identifierInstructions: settings.identifierInstructions,
    maxTokens: sizeNarrative(job),
    signal,
  };
}

async function askPlugins({ core, plugins }: Narrator, job: Job, input: SummaryInput): Promise<Narration | undefined> {
  const written = (text: unknown, model: string): Narration | undefined =>
    typeof text === "string" && text.trim() ? { text: text.trim(), answers: [text], model, cost: 0 } : undefined;
  const intervention = await plugins.fire("session_before_compact", { ...eventOf(job), ...input });
  if (intervention?.cancel) throw new GatewayError("cancelled", "A plugin cancelled the compaction.");
  await plugins.fire("before_compaction", eventOf(job));
  const supplied = written(intervention?.summary, "plugin");
  const id = job.settings.provider;
  if (supplied || !id || !job.request.useModel) return supplied;
  try {
    const provider = await plugins.provider(id);
    const narration = written(await provider?.summarize(input), `plugin/${id}`);
    if (!narration)
      core.log.warn(
        provider ? "the compaction provider returned nothing" : "no plugin registers the compaction provider",
        { id },
      );
    return narration;
  } catch (error) {
    const name = error instanceof Error ? error.name : "unknown";
    if (name === "TimeoutError") throw new GatewayError("model", `The compaction provider ${id} timed out.`);
    if (input.signal.aborted || name === "AbortError") throw error;
    core.log.warn("the compaction provider failed", { id, error: name });
    return undefined;
  }
}
