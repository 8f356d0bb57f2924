import { agentSettings } from "../../config/agents.ts";
import { budgetFor } from "../../config/budget.ts";
import { checkConfig } from "../../config/check.ts";
import type { HomeConfig } from "../../config/config.ts";
import type { Limits } from "../../contract/context.ts";
import { modelOfReply, proseOf, usageOf } from "../../conversation/message.ts";
import { givesMessage, isBoundary, type Tree, type TreeNode } from "../../conversation/tree.ts";
import type { Ownership } from "../../home/ownership.ts";
import type { Models } from "../../models/types.ts";
import type { Additions } from "../../protect/additions.ts";
import type { Session } from "../../sessions/sources.ts";
import { findForeignWindow, resolveWindow } from "../../sessions/window.ts";
import { asRecord } from "../../shared/json.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { estimate, isSize } from "../../tokens/calibration.ts";
import { applyHygiene } from "./hygiene.ts";
import { openClawLimits, ownLimits } from "./limits.ts";
import {
  type ContextMeter,
  computeTotals,
  findReportedSize,
  type MeasuredContext,
  type SizedMessage,
} from "./meter.ts";
import { shortenOversized } from "./oversized.ts";
import { pruneToolResults } from "./pruning.ts";
import { describeShrinkage } from "./shrinkage.ts";

/** The row field that holds the size of the system prompt and tools that our last turn sent. */
export const FIXED_SIZE = "tidemarkFixedSize";

interface ViewParts {
  home: string;
  config: HomeConfig;
  models: Models;
  ownership: Ownership;
  meter: ContextMeter;
  additions: Additions;
  now: () => number;
  /** The release of OpenClaw that runs the home's sessions. Undefined while Tidemark does. */
  findOpenClawRelease: () => Promise<string | undefined>;
}

export type ViewedMessage = SizedMessage & {
  /** The request has less of it than the transcript. */
  shortened?: boolean;
};

export interface ContextView extends MeasuredContext {
  messages: ViewedMessage[];
  /** Of the model that answers next, which `model` then names. */
  window?: number;
  windowNote?: string;
  messagesNote?: string;
  limits: Limits | null;
}

export type ContextSize = Pick<ContextView, "tokens" | "tokensSource" | "window" | "windowNote">;

/** A context as every view and command shows it: its messages as they are sent, its size, and the limits in effect. */
export class ContextViews {
  readonly #parts: ViewParts;

  constructor(parts: ViewParts) {
    this.#parts = parts;
  }

  /** At an entry, by default the leaf. A file that belongs to no session is shown as it is stored. */
  async view(session: Session | undefined, transcript: Transcript, at?: string): Promise<ContextView> {
    const inTranscript = await this.#parts.meter.measure(transcript, at);
    const isNext =
      session &&
      !at &&
      transcript.source.location === session.agent.currentTranscript(session.storeKey, session.row).location;
    const measured = isNext ? await this.#withAddition(session, inTranscript) : inTranscript;
    if (!(session?.agent.capabilities.ofHome ?? !transcript.source.format)) {
      const stored = measured.messages.map(usageOf).findLast(Boolean)?.window ?? session?.row.contextTokens;
      const found = await findForeignWindow(this.#parts.models, measured.model, stored, measured.tokens);
      return { ...measured, ...found, messagesNote: describeShrinkage(measured), limits: null };
    }
    const { model, window } = await resolveWindow(this.#parts, session, measured.model);
    const size = session?.row[FIXED_SIZE];
    const ownFixed = isSize(size) ? estimate(measured.calibration, size) : undefined;
    const fixedTokens = ownFixed ?? measured.fixedTokens;
    const limits = session && window ? await this.limits(window, { agentId: session.agentId, fixedTokens }) : null;
    // What another program sent, and a provider counted, was not cut by our rules.
    const isOurs = limits && !limits.program && (ownFixed !== undefined || !measured.messages.some(findReportedSize));
    if (!isOurs || measured.messages.length === 0) return { ...measured, model, window, limits };
    const messages = await this.#shorten(measured, limits.window, fixedTokens);
    return {
      ...measured,
      ...computeTotals(messages, measured.fixedTokens || fixedTokens),
      messages,
      model,
      window,
      limits,
    };
  }

  /** The same size as `view` gives, without counting anything, if the context ends on a reply that was counted. */
  async reportedSize(session: Session, transcript: Transcript): Promise<ContextSize | undefined> {
    const last = await transcript.query(findLastInContext);
    if (!last?.reportedTokens) return undefined;
    const reply = (await transcript.get(last.id)).message;
    const model = reply && modelOfReply(reply);
    const { window, windowNote } = await (session.agent.capabilities.ofHome
      ? resolveWindow(this.#parts, session, model)
      : findForeignWindow(this.#parts.models, model, session.row.contextTokens, last.reportedTokens));
    return { tokens: last.reportedTokens, tokensSource: "reported", window, windowNote };
  }

  /** By the rules of the program that runs the sessions. Null while our own settings for compaction have a fault. */
  async limits(window: number, session?: { agentId: string; fixedTokens: number }): Promise<Limits | null> {
    const { config, home, findOpenClawRelease } = this.#parts;
    const release = await findOpenClawRelease();
    if (release) {
      // OpenClaw does not read tidemark.json.
      const { compaction } = asRecord(asRecord(config.layers().base.agents).defaults);
      const { lenient } = checkConfig({ agents: { defaults: { compaction } } }, String);
      return openClawLimits(lenient.agents.defaults.compaction, window, release);
    }
    if (config.problem("agents.defaults.compaction")) return null;
    const settings = config.forBrowsing();
    const canWrite = !session || agentSettings(settings, home, session.agentId).workspaceAccess === "rw";
    return ownLimits(settings.agents.defaults.compaction, window, { fixedTokens: session?.fixedTokens, canWrite });
  }

  /** With the text that protection adds to each request, where the program does not store that. */
  async #withAddition(session: Session, measured: MeasuredContext): Promise<MeasuredContext> {
    const { additions, meter } = this.#parts;
    const { compaction, calibration, fixedTokens } = measured;
    const addition = await additions.findStanding(session, compaction);
    if (!addition) return measured;
    const texts = [proseOf(addition.message), addition.replaced];
    const [tokens = 0, replaced = 0] = await meter.estimateTexts(texts, calibration);
    const at = measured.messages.findIndex(({ entryId }) => entryId === compaction?.id) + 1;
    const messages = measured.messages.toSpliced(at, 0, { ...addition.message, tokens, kept: false });
    // Until a call is counted, the size of the system prompt is from before the compaction, and has the earlier text in it.
    return { ...measured, messages, ...computeTotals(messages, Math.max(0, fixedTokens - replaced)) };
  }

  /** Prunes and cuts as our own requests do. */
  async #shorten(measured: MeasuredContext, window: number, fixedTokens: number): Promise<ViewedMessage[]> {
    const { config, meter, now } = this.#parts;
    const { compaction, contextPruning } = config.forBrowsing().agents.defaults;
    const { calibration } = measured;
    const tokensById = new Map(measured.messages.map(({ entryId, tokens }) => [entryId, tokens]));
    const clean = applyHygiene(measured.messages).messages;
    const cleanSizes = clean.map(({ entryId }) => tokensById.get(entryId) ?? 0);
    // A reported size is that of the last call, so the messages are shown as that call had them.
    const time = (measured.tokensSource === "reported" && clean.at(-1)?.time) || now();
    const pruned = pruneToolResults(clean, contextPruning, { window, now: time });
    const prunedSizes = await meter.estimateChanged(clean, cleanSizes, pruned, calibration);
    const budget = budgetFor(compaction, window, fixedTokens);
    const sent = shortenOversized(pruned, prunedSizes, { budget, fixedTokens });
    const sizes = await meter.estimateChanged(pruned, prunedSizes, sent, calibration);
    const indexById = new Map(sent.map(({ entryId }, index) => [entryId, index]));
    return measured.messages.map((message) => {
      const index = indexById.get(message.entryId) ?? -1;
      const { blocks = message.blocks } = sent[index] ?? {};
      return { ...message, blocks, tokens: sizes[index] ?? message.tokens, shortened: sent[index] !== clean[index] };
    });
  }
}

function findLastInContext(tree: Tree): TreeNode | undefined {
  for (const node of tree.ancestry(tree.leafId)) if (givesMessage(node) || isBoundary(node)) return node;
  return undefined;
}
