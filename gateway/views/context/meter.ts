import type { TokenSource } from "../../contract/context.ts";
import type { ContextMessage, ContextSpan } from "../../conversation/context.ts";
import { type CallSize, lastCallOf, type Message, modelOfReply, textOf, usageOf } from "../../conversation/message.ts";
import type { Tree, TreeNode } from "../../conversation/tree.ts";
import { asNumber, asString } from "../../shared/json.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import {
  addSizes,
  type Calibration,
  calibrate,
  estimate,
  type Growth,
  isCalibration,
  NO_SIZE,
  type Size,
  UNCALIBRATED,
} from "../../tokens/calibration.ts";
import type { Tokenizer } from "../../tokens/counter.ts";
import { applyHygiene } from "./hygiene.ts";
import { type Context, rebuildContext } from "./rebuild.ts";

/** Providers charge from a few hundred to about 1,600 tokens for a picture. */
const IMAGE_TOKENS = 1200;
const RECENT_STEPS = 200;

export type SizedMessage = ContextMessage & {
  /** Estimated, in the provider's tokens. */
  tokens: number;
  /** Why it is left out of the request, and so out of the total. */
  omitted?: string;
};

export interface MeasuredContext extends Context {
  messages: SizedMessage[];
  /** The last call's reported prompt and output, plus an estimate of what came after. */
  tokens: number;
  tokensSource: TokenSource;
  /** What the provider counted beyond the messages: the system prompt and tools. */
  fixedTokens: number;
  calibration: Calibration;
  /** The model of the last reply. It is never called on that account. */
  model?: string;
}

type Baseline = Pick<MeasuredContext, "calibration" | "fixedTokens" | "model">;

interface Given {
  calibration?: Calibration;
  /** Measures no other context for what this one does not say. */
  alone?: boolean;
}

/** Measures contexts in their provider's tokens, learning from the usage that it has reported. */
export class ContextMeter {
  readonly #counter: Tokenizer;
  readonly #byModel = new Map<string, Calibration>();
  readonly #latest = new WeakMap<Transcript, { version: string; measured: Promise<MeasuredContext> }>();

  constructor(counter: Tokenizer) {
    this.#counter = counter;
  }

  /** The context at an entry, by default the leaf. Callers share the result, so they must not change it. */
  async measure(transcript: Transcript, at?: string | null): Promise<MeasuredContext> {
    if (at !== undefined) {
      // With the leaf's calibration, a message has one size wherever it is shown.
      const { calibration } = await this.measure(transcript);
      return this.#measure(transcript, at, { calibration });
    }
    const version = (await transcript.source.state())?.stamp ?? "";
    const latest = this.#latest.get(transcript);
    if (latest?.version === version) return latest.measured;
    const measured = this.#measure(transcript, undefined);
    this.#latest.set(transcript, { version, measured });
    measured.catch(() => this.#latest.delete(transcript));
    return measured;
  }

  /** What has been learnt of a model's tokenizer, from any session. */
  calibrationOf(model: string | undefined): Calibration {
    return this.#byModel.get(model ?? "") ?? UNCALIBRATED;
  }

  /** The tokens of each text as part of a message. */
  async estimateTexts(texts: readonly string[], calibration: Calibration): Promise<number[]> {
    return (await this.#measureTexts(texts)).map((size) => estimate(calibration, { ...size, messages: 0 }));
  }

  async estimateText(text: string, calibration: Calibration): Promise<number> {
    return (await this.estimateTexts([text], calibration))[0] ?? 0;
  }

  async estimateMessages(messages: readonly Message[], calibration: Calibration): Promise<number[]> {
    const sizes = await this.#sizesOfMessages(messages);
    return messages.map((message, at) => estimate(calibration, sizes[at] as Size) + imageTokens(message));
  }

  /** The sizes of `changed`, counting only the messages that are not the very ones in `messages`. */
  async estimateChanged(
    messages: readonly Message[],
    sizes: readonly number[],
    changed: readonly Message[],
    calibration: Calibration,
  ): Promise<number[]> {
    const fresh = changed.filter((message, index) => message !== messages[index]);
    const counted = (await this.estimateMessages(fresh, calibration)).values();
    return changed.map((message, index) => (message === messages[index] ? sizes[index] : counted.next().value) ?? 0);
  }

  /** What is known of these texts together, before any calibration. */
  async sizeOfTexts(texts: readonly string[]): Promise<Size> {
    return { ...(await this.#measureTexts(texts)).reduce(addSizes, NO_SIZE), messages: 0 };
  }

  async #measureTexts(texts: readonly string[]): Promise<Size[]> {
    const counts = await this.#counter.count(texts);
    return texts.map((text, at) => ({
      tokens: counts[at] ?? 0,
      messages: 1,
      bytes: Buffer.byteLength(text),
      replyTokens: 0,
    }));
  }

  async #sizesOfMessages(messages: readonly Message[]): Promise<Size[]> {
    const sizes = await this.#measureTexts(messages.map(textOf));
    return sizes.map((size, at) =>
      messages[at]?.role === "assistant" ? { ...NO_SIZE, messages: 1, replyTokens: size.tokens } : size,
    );
  }

  async #measure(transcript: Transcript, at: string | null | undefined, given: Given = {}): Promise<MeasuredContext> {
    this.#counter.warm?.();
    const context = await rebuildContext(transcript, at);
    const omissions = applyHygiene(context.messages).omitted;
    const sizes = await this.#sizesOfMessages(context.messages);
    const hasReport = context.messages.some(findReportedSize);
    const baseline = await this.#baseline(transcript, context, !given.alone && !hasReport);
    const model = context.messages.map(modelOfReply).findLast(Boolean) ?? baseline?.model;
    const steps = growthSteps(context.messages, sizes, omissions, model).slice(-RECENT_STEPS);
    const inherited = baseline && baseline.model === model ? baseline.calibration : undefined;
    // Another session's fit is only a stand-in, so that a session's own figures don't depend on what was opened before.
    const prior = inherited ?? (steps.length > 0 ? UNCALIBRATED : this.calibrationOf(model));
    // Until a call is counted, the sizes stay those that the compaction promised.
    const calibration = given.calibration ?? (inherited && !hasReport ? inherited : calibrate(steps, prior));
    if (model && steps.length > 0 && !given.calibration) this.#byModel.set(model, calibration);
    const messages = context.messages.map((message, index) => ({
      ...message,
      tokens: estimate(calibration, sizes[index] as Size) + imageTokens(message),
      omitted: omissions.get(message.entryId),
    }));
    return { ...context, messages, calibration, model, ...computeTotals(messages, baseline?.fixedTokens ?? 0) };
  }

  /** What is known from outside the context: stored in a compaction of ours, or measured at the nearest report. */
  async #baseline(
    transcript: Transcript,
    { compaction, span }: Context,
    mayMeasure: boolean,
  ): Promise<Baseline | undefined> {
    const { calibration, fixedTokens, measuredModel } = compaction?.ours ?? {};
    if (isCalibration(calibration))
      return { calibration, fixedTokens: asNumber(fixedTokens) ?? 0, model: asString(measuredModel) };
    const nearest = mayMeasure && (await transcript.query((tree) => findNearestReport(tree, span)));
    return nearest ? this.#measure(transcript, nearest.id, { alone: true }) : undefined;
  }
}

/** Right before the boundary; with none, the next reply that was counted on any branch, else the last. */
function findNearestReport(tree: Tree, { boundary, leafId }: ContextSpan): TreeNode | undefined {
  if (boundary) return tree.parentOf(boundary);
  const from = leafId === null ? -1 : tree.get(leafId).index;
  const reports = tree.nodes.filter(({ reportedTokens }) => reportedTokens > 0);
  return reports.find(({ index }) => index > from) ?? reports.at(-1);
}

export function sentTokens(messages: readonly SizedMessage[]): number {
  return messages.reduce((sum, { tokens, omitted }) => sum + (omitted ? 0 : tokens), 0);
}

/** What the provider counted of this context. Usage on a kept message measured one that no longer exists. */
export function findReportedSize(message: ContextMessage): CallSize | undefined {
  return message.kept ? undefined : lastCallOf(usageOf(message));
}

export function computeTotals(
  messages: readonly SizedMessage[],
  knownFixed: number,
): Pick<MeasuredContext, "tokens" | "tokensSource" | "fixedTokens"> {
  const reports = messages.flatMap((message, at) => {
    const report = findReportedSize(message);
    return report ? { ...report, at } : [];
  });
  const last = reports.at(-1);
  if (!last) return { tokens: knownFixed + sentTokens(messages), tokensSource: "estimated", fixedTokens: knownFixed };
  const after = sentTokens(messages.slice(last.at + 1));
  // Taken at the smallest call, nearly always the first: the error in the estimate is least there, and it is no sum.
  const smallest = reports.reduce((least, report) => (report.prompt < least.prompt ? report : least));
  return {
    tokens: last.prompt + last.output + after,
    tokensSource: after > 0 ? "estimated" : "reported",
    fixedTokens: Math.max(0, smallest.prompt - sentTokens(messages.slice(0, smallest.at))),
  };
}

function growthSteps(
  messages: ContextMessage[],
  sizes: Size[],
  omissions: Map<string, string>,
  model?: string,
): Growth[] {
  const steps: Growth[] = [];
  let previous: { prompt: number; kept: boolean } | undefined;
  let size = NO_SIZE;
  messages.forEach((message, at) => {
    const own = sizes[at] as Size;
    const usage = lastCallOf(usageOf(message));
    if (usage) {
      // From prompt to prompt: a reply's output count is not what it costs when it is sent back.
      const comparable = modelOfReply(message) === model;
      if (comparable && previous?.kept === message.kept) steps.push({ size, reported: usage.prompt - previous.prompt });
      previous = comparable ? { prompt: usage.prompt, kept: message.kept } : undefined;
      size = NO_SIZE;
    }
    if (!omissions.has(message.entryId)) size = addSizes(size, own);
    if (imageTokens(message) > 0) previous = undefined;
  });
  return steps;
}

function imageTokens({ blocks }: Message): number {
  return blocks.filter(({ type }) => type === "image").length * IMAGE_TOKENS;
}
