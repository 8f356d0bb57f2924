import { budgetFor } from "../../../config/budget.ts";
import type { Budget } from "../../../contract/context.ts";
import { GatewayError } from "../../../contract/errors.ts";
import { type Block, type Message, passingNote, textOf, usageOf } from "../../../conversation/message.ts";
import type { ModelInfo, ModelRequest } from "../../../models/types.ts";
import type { Session } from "../../../sessions/sources.ts";
import { formatNumber } from "../../../shared/format-number.ts";
import { sumOf } from "../../../shared/units.ts";
import { type Calibration, estimate, type Size, scaled } from "../../../tokens/calibration.ts";
import { applyHygiene } from "../../../views/context/hygiene.ts";
import { findReportedSize, sentTokens } from "../../../views/context/meter.ts";
import { maxRequestTokens, shortenOversized } from "../../../views/context/oversized.ts";
import { pruneToolResults } from "../../../views/context/pruning.ts";
import { thinkingLevelOf } from "../session-settings.ts";
import type { Turn, TurnState } from "./turn.ts";
import { toWireMessages } from "./wire-messages.ts";

/** No tokenizer counts less than this part of our estimate. */
const CREDIBLE_SHARE = 0.5;
const MIN_ROOM = 256;
const IMAGE_LEFT_OUT: Block = { type: "text", text: "[An image was left out.]" };

/** What a session's provider and summariser have rejected, so that every later call need not fail first. */
export interface Rejections {
  /** Only this many of the newest images are sent. */
  maxImages: number;
  /** Images from this time or earlier are not sent. */
  imagesRejectedAt: number;
  /** Nor is thinking from this time or earlier. */
  thinkingRejectedAt: number;
  /** Automatic compactions that have failed in a row, and the compaction count at the time. */
  failures: { count: number; cycle: number };
}

export function noRejections(): Rejections {
  return {
    maxImages: Number.POSITIVE_INFINITY,
    imagesRejectedAt: -1,
    thinkingRejectedAt: -1,
    failures: { count: 0, cycle: 0 },
  };
}

/** What the next request would hold, and how large that is. */
export interface Prompt {
  /** What it was built from. */
  state: TurnState;
  session: Session;
  rejections: Rejections;
  messages: Message[];
  /** Each message's estimated tokens. */
  sizes: number[];
  /** The system prompt and tools. */
  fixedTokens: number;
  /** Our own count of everything. */
  estimatedTokens: number;
  /** A server that counts fewer than this has dropped part of the conversation. */
  credibleTokens: number;
  /** The best figure: what the provider last reported plus what came since, where that still applies. */
  tokens: number;
  budget: Budget;
}

/** Builds the next request from the transcript, which it leaves as it is. */
export async function buildPrompt(turn: Turn, state: TurnState): Promise<Prompt> {
  const { core, key, instructions } = turn;
  const { questionId, toolResultCap, undercount = 1 } = state;
  const model = turn.models.current;
  const session = await core.sessions.get(key);
  const rejections = turn.findRejections(key, session.row.sessionId);
  const context = await core.meter.measure(core.sessions.transcriptOf(session));
  const calibration = scaled(context.calibration, undercount);
  const { fixedTokens, budget } = await measureFixed(turn, calibration);

  const clean = applyHygiene(context.messages).messages;
  const pruning = core.config.get().agents.defaults.contextPruning;
  const whole = omitRejected(pruneToolResults(clean, pruning, { window: model.window, now: core.now() }), rejections);
  const wholeSizes = await core.meter.estimateMessages(whole, calibration);
  requireFit(model, wholeSizes[whole.findIndex(({ entryId }) => entryId === questionId)] ?? 0, { fixedTokens, budget });
  const messages = shortenOversized(whole, wholeSizes, { budget, fixedTokens, toolResultCap });
  const sizes = await core.meter.estimateChanged(whole, wholeSizes, messages, calibration);

  const reportAt = messages.findLastIndex(usageOf);
  const countedAsIs =
    undercount === 1 && messages.every((message, index) => index > reportAt || message === clean[index]);
  const isReported = context.messages.some(findReportedSize);
  const reported = context.tokens + sumOf(sizes) - sentTokens(context.messages);

  if (instructions.afterSummary && messages[0]?.role === "compactionSummary") {
    messages.splice(1, 0, passingNote(instructions.afterSummary));
    sizes.splice(1, 0, await core.meter.estimateText(instructions.afterSummary, calibration));
  }
  const estimatedTokens = fixedTokens + sumOf(sizes);
  const credibleTokens =
    CREDIBLE_SHARE * (fixedTokens + sumOf(messages.map((message, index) => surelyCounted(message, sizes[index] ?? 0))));
  const tokens = isReported && countedAsIs && reported > credibleTokens ? reported : estimatedTokens;
  return { state, session, rejections, messages, sizes, fixedTokens, estimatedTokens, credibleTokens, tokens, budget };
}

export function toRequest(
  { instructions, tools }: Turn,
  model: ModelInfo,
  { session: { row }, messages, tokens }: Prompt,
): ModelRequest {
  return {
    systemPrompt: instructions.systemPrompt,
    messages: toWireMessages(messages, model),
    tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    promptTokens: tokens,
    thinking: thinkingLevelOf(row),
    sessionId: row.sessionId,
    authProfile: typeof row.authProfileOverride === "string" ? row.authProfileOverride : undefined,
  };
}

/** The size of the system prompt and tools. */
export function measureInstructions({
  core,
  instructions,
  tools,
}: Pick<Turn, "core" | "instructions" | "tools">): Promise<Size> {
  return core.meter.sizeOfTexts([instructions.systemPrompt, JSON.stringify(tools)]);
}

export async function measureFixed(
  turn: Pick<Turn, "core" | "models" | "instructions" | "tools">,
  calibration: Calibration,
): Promise<Pick<Prompt, "fixedTokens" | "budget">> {
  const { core } = turn;
  const model = turn.models.current;
  const fixedTokens = estimate(calibration, await measureInstructions(turn));
  if (fixedTokens + MIN_ROOM > model.window) {
    throw new GatewayError(
      "too-large",
      `The system prompt and tools need about ${formatNumber(fixedTokens)} tokens, and ${model.ref} has a window of ${formatNumber(model.window)}. Compacting cannot help. Shorten AGENTS.md, or use a larger window.`,
      { remedies: [{ kind: "choose-model" }] },
    );
  }
  return { fixedTokens, budget: budgetFor(core.config.get().agents.defaults.compaction, model.window, fixedTokens) };
}

export function requireFit(
  model: ModelInfo,
  tokens: number,
  { fixedTokens, budget }: Pick<Prompt, "fixedTokens" | "budget">,
): void {
  const room = maxRequestTokens(budget) - fixedTokens;
  if (tokens <= Math.max(0, room)) return;
  throw new GatewayError(
    "too-large",
    `This message is about ${formatNumber(tokens)} tokens, and ${model.ref} has room for ${formatNumber(room)} at most. Send it in parts, or save it in the workspace for the agent to read.`,
    { remedies: [{ kind: "choose-model" }] },
  );
}

function omitRejected(
  messages: readonly Message[],
  { maxImages, imagesRejectedAt, thinkingRejectedAt }: Rejections,
): Message[] {
  let imagesToGo = messages.flatMap(({ blocks }) => blocks.filter(({ type }) => type === "image")).length;
  return messages.map((message) => {
    const time = message.time ?? 0;
    const blocks = message.blocks.flatMap((block) => {
      if (block.type === "image") return imagesToGo-- > maxImages || time <= imagesRejectedAt ? IMAGE_LEFT_OUT : block;
      return block.type === "thinking" && time <= thinkingRejectedAt ? [] : block;
    });
    return blocks.length === message.blocks.length && !blocks.includes(IMAGE_LEFT_OUT)
      ? message
      : { ...message, blocks };
  });
}

/** Many servers drop earlier thinking by design, and each counts images its own way; the rest they all must count. */
function surelyCounted(message: Message, size: number): number {
  if (message.blocks.some(({ type }) => type === "image")) return 0;
  const thinking = sumOf(message.blocks.map((block) => (block.type === "thinking" ? block.thinking.length : 0)));
  return thinking > 0 ? size * (1 - thinking / textOf(message).length) : size;
}
