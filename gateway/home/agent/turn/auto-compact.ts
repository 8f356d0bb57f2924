import type { CompactionTrigger } from "../../../contract/compaction.ts";
import { GatewayError } from "../../../contract/errors.ts";
import type { ModelError } from "../../../models/model-error.ts";
import { formatNumber } from "../../../shared/format-number.ts";
import { maxRequestTokens } from "../../../views/context/oversized.ts";
import { isVerbose } from "../session-settings.ts";
import { flushMemory } from "./memory-flush.ts";
import { buildPrompt, type Prompt } from "./prompt.ts";
import type { Turn, TurnState } from "./turn.ts";

/** After this many failures in a row, nothing more is spent on a compaction that could wait. */
const MAX_FAILURES = 3;
const MIN_TOOL_RESULT_TOKENS = 60;
/** A provider that counts more than this multiple of ours is counting something other than the text. */
const MAX_UNDERCOUNT = 2;

interface AutoCompaction {
  trigger: CompactionTrigger;
  /** The turn cannot go on without it. */
  urgent?: boolean;
  keepTokens?: number;
  observedTokens?: number;
}

/** Before a turn: a transcript over the size limit is compacted into a successor. */
export async function guardTranscriptSize(turn: Turn, state: TurnState): Promise<TurnState> {
  const { config, sessions } = turn.core;
  const { maxActiveTranscriptBytes, truncateAfterCompaction } = config.get().agents.defaults.compaction;
  if (!maxActiveTranscriptBytes || !truncateAfterCompaction) return state;
  const file = await sessions.transcriptOf(await sessions.get(turn.key)).source.state();
  if (!file || file.bytes < maxActiveTranscriptBytes) return state;
  return (await compact(turn, await buildPrompt(turn, state), { trigger: "bytes" })).state;
}

/** The next request, after compacting if it is over budget. */
export async function promptWithinBudget(
  turn: Turn,
  before: TurnState,
  trigger: "threshold" | "mid-turn",
): Promise<Prompt> {
  const { midTurnPrecheck } = turn.core.config.get().agents.defaults.compaction;
  let prompt = await buildPrompt(turn, before);
  const { budget } = prompt;
  if (prompt.tokens <= budget.compactAt || (trigger === "mid-turn" && !midTurnPrecheck.enabled)) return prompt;

  const isOverfull = ({ tokens, estimatedTokens }: Prompt): boolean =>
    Math.min(tokens, estimatedTokens) > maxRequestTokens(budget);
  const { state, failure } = await compact(turn, prompt, { trigger, urgent: isOverfull(prompt) });
  prompt = await buildPrompt(turn, state);
  if (!isOverfull(prompt)) return prompt;
  prompt = await shortenToolResults(turn, prompt, budget.compactAt);
  // Some servers would take an oversized request and silently drop its start.
  if (!isOverfull(prompt) || turn.models.current.windowSource === "assumed") return prompt;
  throw outOfRoom(failure?.message ?? "Even compacted, it is too large.", failure?.details.offerDigest);
}

/** Makes the request smaller after a provider has refused it for the `attempt`th time in a row, or throws. */
export async function recoverFromOverflow(
  turn: Turn,
  refused: Prompt,
  { failure, message }: ModelError,
  attempt: number,
): Promise<Prompt> {
  if (attempt > MAX_FAILURES) throw outOfRoom(message);
  const counted = failure.tokens && failure.tokens - (failure.outputTokens ?? 0);
  const ours = refused.estimatedTokens / (refused.state.undercount ?? 1);
  const undercount = Math.min(MAX_UNDERCOUNT, Math.max(1, (counted || ours) / ours));
  // The error may also have named a smaller window, which alone can shorten what is oversized.
  const prompt = await buildPrompt(turn, { ...refused.state, undercount });
  const { budget, fixedTokens } = prompt;
  if (prompt.estimatedTokens < ours * undercount * 0.9 && prompt.tokens <= budget.compactAt) return prompt;

  const observedTokens = counted || budget.compactAt + 1;
  // The real limit may be far below the window that we know, so each attempt keeps less.
  const keepTokens = Math.floor(
    Math.min(budget.keepRecent, (prompt.estimatedTokens - fixedTokens) / undercount / 3) / attempt ** 2,
  );
  const { state, failure: declined } = await compact(turn, prompt, {
    trigger: "overflow",
    urgent: true,
    keepTokens,
    observedTokens,
  });
  if (!declined) return shortenToolResults(turn, await buildPrompt(turn, state), budget.compactAt);
  const shortened = await shortenToolResults(turn, { ...prompt, state }, prompt.tokens / 2);
  if (shortened.estimatedTokens < prompt.estimatedTokens) return shortened;
  throw outOfRoom(`${message} ${declined.message}`, declined.details.offerDigest);
}

/** After a successful turn: flushes memory near the threshold, and compacts above it. */
export async function compactAfterTurn(turn: Turn, state: TurnState): Promise<void> {
  const prompt = await buildPrompt(turn, state);
  const { enabled } = turn.core.config.get().agents.defaults.compaction;
  if (prompt.tokens > prompt.budget.compactAt) await compact(turn, prompt, { trigger: "threshold" });
  else if (enabled && !state.defersCompaction && prompt.tokens >= prompt.budget.flushAt)
    await flushMemory(turn, prompt, "threshold");
}

/** Flushes memory, then compacts. If it did not, `failure` says why. */
async function compact(
  turn: Turn,
  prompt: Prompt,
  { trigger, urgent, keepTokens, observedTokens }: AutoCompaction,
): Promise<{ state: TurnState; failure?: GatewayError }> {
  const { core, key, live, signal } = turn;
  const { state, session, rejections, budget, fixedTokens } = prompt;
  const { enabled, notifyUser } = core.config.get().agents.defaults.compaction;
  const cycle = session.row.compactionCount ?? 0;
  const failures = rejections.failures.cycle === cycle ? rejections.failures.count : 0;
  if (!enabled) return { state, failure: new GatewayError("config", "Automatic compaction is turned off.") };
  if (!urgent && (state.defersCompaction || failures >= MAX_FAILURES))
    return { state, failure: new GatewayError("nothing-to-do", "Compaction was put off.") };

  await flushMemory(turn, prompt, trigger);
  live.update({ phase: "Compacting", typing: false });
  if (notifyUser) live.notify("info", "🧹 Compacting the conversation…");
  try {
    const cut = { keepTokens: keepTokens ?? budget.keepRecent, window: budget.window, fixedTokens, observedTokens };
    const { tokensBefore, tokensAfter } = await turn.compaction.compactInQueue(
      { key, trigger, useModel: true, ...cut },
      signal,
    );
    const sizes = `${formatNumber(tokensBefore)} → ~${formatNumber(tokensAfter)} tokens`;
    if (isVerbose(session.row)) live.notify("info", `🧹 Auto-compaction complete (count ${cycle + 1}): ${sizes}.`);
    else if (notifyUser) live.notify("info", `🧹 Compacted: ${sizes}.`);
    return { state };
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof GatewayError)) throw error;
    // Cancelling says "not now" as clearly as Undo does.
    if (error.code === "cancelled") return { state: { ...state, defersCompaction: true }, failure: error };
    if (error.code !== "nothing-to-do") {
      rejections.failures = { count: failures + 1, cycle };
      const paused =
        failures + 1 >= MAX_FAILURES ? " It will not be tried again until the window is full, or you /compact." : "";
      live.notify("warning", `Automatic compaction failed, and nothing was changed. ${error.message}${paused}`, true);
    }
    return { state, failure: error };
  }
}

/** Halves the longest tool results until the request is within `target`, or they cannot shrink further. */
async function shortenToolResults(turn: Turn, from: Prompt, target: number): Promise<Prompt> {
  let prompt = from;
  let cap = Math.max(0, ...prompt.sizes.filter((_, index) => from.messages[index]?.role === "toolResult"));
  for (cap /= 2; prompt.tokens > target && cap >= MIN_TOOL_RESULT_TOKENS; cap /= 2) {
    prompt = await buildPrompt(turn, { ...from.state, toolResultCap: cap });
  }
  if (prompt !== from)
    turn.live.notify(
      "warning",
      "Tool results were shortened in the request to fit the window. The transcript has them whole.",
    );
  return prompt;
}

function outOfRoom(cause: string, offerDigest?: boolean): GatewayError {
  const compact = offerDigest
    ? "/compact (or /compact --no-model, for an offline summary, made without a model)"
    : "/compact";
  return new GatewayError(
    "too-large",
    `The conversation no longer fits the model. ${cause}\nNothing was lost. You can retry, ${compact}, or start over with /new.`,
    { offerDigest, remedies: [{ kind: "compact" }, { kind: "start-afresh" }, { kind: "choose-model" }] },
  );
}
