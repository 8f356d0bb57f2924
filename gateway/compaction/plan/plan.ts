import { budgetFor } from "../../config/budget.ts";
import type { CompactionConfig } from "../../config/schema.ts";
import type { Budget } from "../../contract/context.ts";
import { GatewayError } from "../../contract/errors.ts";
import { type MeasuredContext, type SizedMessage, sentTokens } from "../../views/context/meter.ts";
import { cutKeeping, isFinishedReply, possibleCuts } from "./cut.ts";
import type { CompactionRequest } from "./request.ts";

const MIN_NARRATIVE_TOKENS = 64;
const MIN_LEDGER_TOKENS = 400;
/** The most of the usable window that the user can give to the narrative. */
const MAX_NARRATIVE_SHARE = 0.25;

/** What a compaction will do, as plain data. */
export interface Plan {
  context: MeasuredContext;
  fixedTokens: number;
  tokensBefore: number;
  /** The previous compaction's summary. */
  previous?: SizedMessage;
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

export type PlanRequest = Omit<CompactionRequest, "key" | "useModel" | "signal" | "resume">;

export function planCompaction(
  context: MeasuredContext,
  settings: CompactionConfig,
  window: number,
  request: PlanRequest,
): Plan {
  const sentFixed = request.fixedTokens ?? context.fixedTokens;
  const budget = budgetFor(settings, window, sentFixed);
  // A server may count less of the system prompt and tools than is sent, and the figures should be the server's.
  const fixedTokens = Math.min(sentFixed, context.fixedTokens || sentFixed);
  const previous = context.compaction ? context.messages[0] : undefined;
  const messages = context.messages.slice(previous ? 1 : 0);
  const tailTokens = tailTokensOf(messages);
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
    context,
    fixedTokens,
    tokensBefore: request.observedTokens ?? context.tokens,
    previous,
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
function tailTokensOf(messages: SizedMessage[]): number[] {
  const sizes = [0];
  for (const message of messages.toReversed()) sizes.push((sizes.at(-1) ?? 0) + sentTokens([message]));
  return sizes.reverse();
}

/** After an overflow the real window may be far below the one that we know, so the ledger too must free room. */
function ledgerTokensFor(budget: Budget, { trigger }: PlanRequest, replacedTokens: number): number {
  if (trigger !== "overflow") return budget.ledger;
  return Math.min(budget.ledger, Math.max(MIN_LEDGER_TOKENS, Math.floor(replacedTokens / 3)));
}

function keepTokensFor(budget: Budget, request: PlanRequest, total: number): number {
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
  request: PlanRequest,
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
function mayLeaveTail(last: SizedMessage, { trigger }: PlanRequest): boolean {
  return last.role === "bashExecution" || (trigger !== "manual" && isFinishedReply(last));
}

function nothingToCompact(messageCount: number, keptCount: number, compacted: boolean): string {
  if (keptCount > 0) return "There is nothing to compact: the whole context is within the recent part that is kept.";
  return compacted || messageCount > 0
    ? "There is nothing new to compact."
    : "There is nothing to compact: the session is empty.";
}
