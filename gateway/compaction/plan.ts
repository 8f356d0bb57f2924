import { budgetFor } from "../config/budget.ts";
import type { CompactionConfig } from "../config/schema.ts";
import type { CompactionOptions, CompactionTrigger, EarlierDraft } from "../contract/compaction.ts";
import type { Budget } from "../contract/context.ts";
import { GatewayError } from "../contract/errors.ts";
import { isFailedReply, isInjectedReply, type Message, proseOf, toolCallsOf } from "../conversation/message.ts";
import { ASSUMED_WINDOW } from "../sessions/window.ts";
import { type MeasuredContext, type SizedMessage, sentTokens } from "../views/context/meter.ts";

const MIN_NARRATIVE_TOKENS = 64;
const MIN_LEDGER_TOKENS = 400;
/** The most of the usable window that the user can give to the narrative. */
const MAX_NARRATIVE_SHARE = 0.25;
/** Moving a cut back to a tool call may grow the tail this much; beyond that, the cut moves on past the results. */
const TAIL_SLACK = 1.5;

export interface CompactionRequest extends CompactionOptions {
  trigger: CompactionTrigger;
  /** The window that the result must fit, where the caller knows better than the catalogue. */
  window?: number;
  /** The system prompt and tools, where the caller knows them. */
  fixedTokens?: number;
  /** The context's size as a provider just counted it. */
  observedTokens?: number;
  resume?: EarlierDraft;
}

/** What a compaction will do, as plain data. */
export interface Plan {
  request: CompactionRequest;
  settings: CompactionConfig;
  session: { key: string; sessionId: string; transcriptId: string; authProfile?: string };
  /** The models to summarise with, in order. None means the local digest. */
  models: string[];
  /** Absent if nothing says what it is. */
  window?: number;
  /** The context as it was measured. */
  context: Pick<MeasuredContext, "leafId" | "tokens" | "calibration" | "model">;
  fixedTokens: number;
  tokensBefore: number;
  /** The previous compaction's summary, and whether Tidemark wrote it. */
  previous?: { summary: string; isOurs: boolean };
  summarised: SizedMessage[];
  kept: SizedMessage[];
  /** The previous summary and the summarised messages. */
  replacedTokens: number;
  keptTokens: number;
  ledgerTokens: number;
  narrativeTokens: number;
  maxNarrativeTokens: number;
  /** Every other cut that would be possible, by the first message that it keeps. */
  cuts: { first?: SizedMessage; keptTokens: number }[];
}

/** Chooses where to cut a context, and how large the summary's parts may be. Throws if there is nothing to compact. */
export function planCompaction(
  context: MeasuredContext,
  given: Pick<Plan, "request" | "settings" | "session" | "models" | "window">,
): Plan {
  const { request, settings, window = ASSUMED_WINDOW } = given;
  const sentFixed = request.fixedTokens ?? context.fixedTokens;
  const budget = budgetFor(settings, window, sentFixed);
  // A server may count less of the system prompt and tools than is sent, and the figures should be the server's.
  const fixedTokens = Math.min(sentFixed, context.fixedTokens || sentFixed);
  const previous = context.compaction ? context.messages[0] : undefined;
  const messages = context.messages.slice(previous ? 1 : 0);
  const tailTokens = measureTails(messages);
  const cuts = possibleCuts(messages);
  const keepTokens = keepTokensFor(budget, request, sentTokens(messages));
  const cut = chooseCut(messages, cuts, tailTokens, keepTokens, request);
  const [summarised, kept] = [messages.slice(0, cut), messages.slice(cut)];
  const replacedTokens = (previous?.tokens ?? 0) + sentTokens(summarised);
  const ledgerTokens = ledgerTokensFor(budget, request, replacedTokens);
  // A summary made for a larger window may itself be what no longer fits.
  const fittingSummary = request.trigger === "overflow" ? ledgerTokens : budget.summary + ledgerTokens;
  if (sentTokens(summarised) === 0 && replacedTokens <= fittingSummary * 1.2) {
    throw new GatewayError("nothing-to-do", nothingToCompact(messages.length, kept.length, previous !== undefined));
  }
  const maxNarrativeTokens = Math.max(
    MIN_NARRATIVE_TOKENS,
    Math.floor(Math.min((window - fixedTokens) * MAX_NARRATIVE_SHARE, replacedTokens / 2)),
  );
  return {
    ...given,
    context: { leafId: context.leafId, tokens: context.tokens, calibration: context.calibration, model: context.model },
    fixedTokens,
    tokensBefore: request.observedTokens ?? context.tokens,
    previous: previous && { summary: proseOf(previous), isOurs: Boolean(context.compaction?.ours) },
    summarised,
    kept,
    replacedTokens,
    keptTokens: tailTokens[cut] ?? 0,
    ledgerTokens,
    narrativeTokens: Math.min(
      maxNarrativeTokens,
      request.summaryTokens ?? Math.max(MIN_NARRATIVE_TOKENS, budget.summary),
    ),
    maxNarrativeTokens,
    cuts: cuts.filter((at) => at > 0).map((at) => ({ first: messages[at], keptTokens: tailTokens[at] ?? 0 })),
  };
}

/** For each cut, the size of what it keeps. */
function measureTails(messages: SizedMessage[]): number[] {
  const sizes = [0];
  for (const message of messages.toReversed()) sizes.push((sizes.at(-1) ?? 0) + sentTokens([message]));
  return sizes.reverse();
}

/** After an overflow the real window may be far below the one that we know, so the ledger too must free room. */
function ledgerTokensFor(budget: Budget, { trigger }: CompactionRequest, replacedTokens: number): number {
  if (trigger !== "overflow") return budget.ledger;
  return Math.min(budget.ledger, Math.max(MIN_LEDGER_TOKENS, Math.floor(replacedTokens / 3)));
}

function keepTokensFor(budget: Budget, request: CompactionRequest, total: number): number {
  if (request.keepTokens !== undefined) return request.keepTokens;
  if (request.trigger === "manual") return budget.manualKeepRecent;
  // Something made the context too large, so a tail that would keep it all is no answer.
  return Math.min(budget.keepRecent, Math.floor(total / 2));
}

function chooseCut(
  messages: SizedMessage[],
  cuts: number[],
  tailTokens: number[],
  keepTokens: number,
  request: CompactionRequest,
): number {
  const { firstKeptEntryId, trigger } = request;
  if (typeof firstKeptEntryId === "string") {
    const wanted = messages.findIndex(({ entryId }) => entryId === firstKeptEntryId);
    if (wanted < 0) throw new GatewayError("not-found", `Entry ${firstKeptEntryId} is not a message of the context.`);
    return cuts.findLast((cut) => cut <= wanted) ?? 0;
  }
  const everything = cuts.at(-1) ?? 0;
  if (firstKeptEntryId === null || (keepTokens === 0 && trigger === "manual")) return everything;
  const cut = cutKeeping(cuts, tailTokens, Math.max(1, keepTokens));
  const last = messages.findLast(({ omitted }) => !omitted);
  const isOversized = (tailTokens[cut] ?? 0) > keepTokens * 2;
  return isOversized && last && mayLeaveTail(last, request) ? everything : cut;
}

/** What the model has yet to answer stays in front of it, and so does the last reply when the user chose the tail. */
function mayLeaveTail(last: SizedMessage, { trigger }: CompactionRequest): boolean {
  return last.role === "bashExecution" || (trigger !== "manual" && isFinishedReply(last));
}

function nothingToCompact(messageCount: number, keptCount: number, compacted: boolean): string {
  if (keptCount > 0) return "There is nothing to compact: the whole context is within the recent part that is kept.";
  return compacted || messageCount > 0
    ? "There is nothing new to compact."
    : "There is nothing to compact: the session is empty.";
}

/**
 * The places where a list of messages can be parted without parting a tool call from its results.
 * A place is the index of the first message after it, so the list's length means "after everything".
 */
export function possibleCuts(messages: readonly Message[]): number[] {
  const reach = messages.map((_, at) => at);
  const callers = new Map<string, number>();
  const unanswered = new Set<string>();
  let lastCaller = -1;
  messages.forEach((message, at) => {
    if (message.role === "toolResult") {
      const id = message.toolCallId;
      const caller = callers.get(id);
      if (caller !== undefined) reach[caller] = at;
      unanswered.delete(id);
    } else if (message.role === "assistant" || message.role === "user") {
      // Whatever was still unanswered when the conversation went on never will be.
      unanswered.clear();
      lastCaller = at;
      for (const { id } of toolCallsOf(message)) {
        callers.set(id, at);
        if (!isFailedReply(message)) unanswered.add(id);
      }
    }
  });
  if (unanswered.size > 0) reach[lastCaller] = messages.length;
  const cuts: number[] = [];
  for (let at = 0, openUntil = -1; at <= messages.length; at++) {
    if (at > openUntil && messages[at]?.role !== "toolResult") cuts.push(at);
    openUntil = Math.max(openUntil, reach[at] ?? at);
  }
  return cuts;
}

/** `tailTokens[cut]` is the size of what a cut keeps. */
function cutKeeping(cuts: readonly number[], tailTokens: readonly number[], keepTokens: number): number {
  const sizeAt = (cut: number | undefined): number => tailTokens[cut ?? 0] ?? 0;
  const enough = cuts.findLastIndex((cut) => sizeAt(cut) >= keepTokens);
  if (enough < 0) return 0;
  const next = cuts[enough + 1];
  const tooLarge = sizeAt(cuts[enough]) > keepTokens * TAIL_SLACK;
  return tooLarge && next !== undefined && sizeAt(next) > 0 ? next : (cuts[enough] as number);
}

export function isFinishedReply(message: Message): boolean {
  return (
    message.role === "assistant" &&
    !isFailedReply(message) &&
    !isInjectedReply(message) &&
    toolCallsOf(message).length === 0
  );
}

/** Those that a request holds. */
export function listSent(messages: readonly SizedMessage[]): SizedMessage[] {
  return messages.filter(({ omitted }) => !omitted);
}
