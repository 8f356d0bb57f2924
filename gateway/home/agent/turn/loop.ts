import type { AssistantMessage } from "@earendil-works/pi-ai";
import { GatewayError, messageOf } from "../../../contract/errors.ts";
import { isSilentText, SILENT_TOKEN, subjectOf } from "../../../conversation/message.ts";
import { ModelError } from "../../../models/model-error.ts";
import type { Completion, ModelProgress } from "../../../models/types.ts";
import { maskSecrets } from "../../../secrets.ts";
import { formatNumber } from "../../../shared/format-number.ts";
import { sumOf } from "../../../shared/units.ts";
import { previewOf } from "../../../text.ts";
import { FIXED_SIZE } from "../../../views/context/views.ts";
import { estimatedUsage, type SessionRow } from "../../store/row.ts";
import type { Answer } from "../queue/queue.ts";
import { isVerbose, showsThinking } from "../session-settings.ts";
import { deliverableText, ReplyFilter } from "../stream/reply-filter.ts";
import { runToolCall } from "../tools/tool.ts";
import { guardTranscriptSize, promptWithinBudget, recoverFromOverflow } from "./auto-compact.ts";
import { buildPrompt, measureInstructions, type Prompt, toRequest } from "./prompt.ts";
import type { Turn, TurnState } from "./turn.ts";
import { NO_USAGE } from "./wire-messages.ts";

const MAX_STEPS = 200;

const proseIn = ({ content }: AssistantMessage): string =>
  content.map((block) => (block.type === "text" ? block.text : "")).join("");

/** Answers the end of the transcript: calls the model and runs its tools until it has finished, writing each step. */
export async function runLoop(turn: Turn, initial: TurnState): Promise<{ answer: Answer; state: TurnState }> {
  const { core, key, live, signal } = turn;
  const replies: AssistantMessage[] = [];
  const startedAt = core.now();
  const ended = (status: string): Partial<SessionRow> => ({
    status,
    endedAt: core.now(),
    runtimeMs: core.now() - startedAt,
    abortedLastRun: status === "killed",
  });
  const state = await callUntilAnswered(turn, initial, replies).catch(async (error) => {
    const recordEnd = async (): Promise<void> => {
      await core.writer.append(key, [{ type: "message", message: unfinishedReply(turn, error) }]);
      // Quitting leaves the turn marked as running, so that it shows as interrupted, like a crash.
      if (!core.closing.aborted) await recordUsage(turn, replies, ended(signal.aborted ? "killed" : "failed"));
    };
    // The first failure is the one to report.
    await recordEnd().catch((second) =>
      core.log.warn("a turn's end was not recorded", { key, error: messageOf(second) }),
    );
    throw error;
  });
  await recordUsage(turn, replies, ended("done"));

  if (!replies.some((reply) => proseIn(reply).trim()))
    live.notify("warning", `${turn.models.current.ref} ended the turn without a word.`);
  const reply = replies
    .map((each) => deliverableText(proseIn(each)))
    .filter(Boolean)
    .join("\n\n");
  if (!reply) return { answer: { status: "silent", reply }, state };
  return { answer: turn.delivers ? { status: "replied", reply } : { status: "withheld", reply: "" }, state };
}

/** Adds each reply to `replies` as it comes, so that a turn which fails is still accounted for. */
async function callUntilAnswered(turn: Turn, initial: TurnState, replies: AssistantMessage[]): Promise<TurnState> {
  const { core, key, live, signal } = turn;
  const write = (message: object): Promise<unknown> => core.writer.append(key, [{ type: "message", message }]);
  let state = await guardTranscriptSize(turn, initial);
  while (replies.length < MAX_STEPS) {
    signal.throwIfAborted();
    const prompt = await promptWithinBudget(turn, state, replies.length === 0 ? "threshold" : "mid-turn");
    const answered = await askModel(turn, prompt);
    state = answered.state;
    const reply = normalise({ ...answered.message, timestamp: core.now() }, turn);
    await write(reply);
    replies.push(reply);
    live.update({ phase: "Working", text: "", thinking: "", typing: false });
    const calls = reply.content.filter((block) => block.type === "toolCall");
    const cutOff = reply.stopReason === "length";
    if (cutOff) live.notify("warning", "The reply was cut off by the model's output limit.");
    if (calls.length === 0) return state;

    await recordUsage(turn, replies, {});
    for (const call of calls) {
      live.update({ phase: `Running ${previewOf(call.name, 40)}` });
      if (isVerbose(prompt.session.row)) live.notify("info", previewOf(`${call.name} ${subjectOf(call)}`));
      await write(
        await runToolCall(call, {
          tools: turn.tools,
          window: turn.models.current.window,
          signal,
          now: core.now,
          cutOff,
        }),
      );
    }
  }
  throw new GatewayError(
    "too-large",
    `The agent was paused after ${MAX_STEPS} model calls in one turn. Resume it, or send a message, to go on.`,
  );
}

/** Gets one answer, making the request smaller for as long as that is what the provider objects to. */
async function askModel(turn: Turn, first: Prompt): Promise<{ message: AssistantMessage; state: TurnState }> {
  const { core, live } = turn;
  let prompt = first;
  for (let overflows = 0; ; ) {
    try {
      const { message, truncation, droppedThinking, droppedTools } = await stream(turn, prompt);
      if (droppedThinking) prompt.rejections.thinkingRejectedAt = core.now() - 1;
      if (droppedTools)
        live.notify("warning", `${turn.models.current.ref} takes no tools, so it cannot use files or memory.`);
      if (truncation && truncation.counted < prompt.credibleTokens) {
        live.notify(
          "warning",
          `About ${formatNumber(truncation.sent)} tokens were sent, but ${turn.models.current.ref} counted ${formatNumber(truncation.counted)}. Its server is probably truncating the conversation silently: give it a larger window, or set the model's contextWindow to the real one.`,
        );
      }
      return { message, state: { ...prompt.state, undercount: undefined } };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (limitImages(turn, prompt, error)) prompt = await buildPrompt(turn, prompt.state);
      else if (error.failure.kind === "overflow") {
        // The refusal may have told the real window.
        turn.models.switchTo((await core.models.describe(error.ref)) ?? turn.models.current);
        prompt = await recoverFromOverflow(turn, prompt, error, ++overflows);
      } else throw explain(error);
    }
  }
}

async function stream(turn: Turn, prompt: Prompt): Promise<Completion> {
  const { core, live, signal } = turn;
  // Most heartbeats come to nothing, which only their whole reply tells.
  const streams = turn.delivers && turn.source !== "heartbeat";
  let filter = new ReplyFilter();
  function onProgress(progress: ModelProgress): void {
    switch (progress.type) {
      case "start":
        filter = new ReplyFilter();
        turn.models.switchTo(progress.model);
        live.update({
          phase: "Waiting for the model",
          model: turn.models.current.ref,
          text: "",
          thinking: "",
          typing: false,
          retry: undefined,
        });
        break;
      case "text":
        if (streams) live.add("text", filter.push(progress.delta));
        break;
      case "thinking":
        if (live.turn.phase !== "Thinking") live.update({ phase: "Thinking" });
        if (streams && showsThinking(prompt.session.row)) live.add("thinking", progress.delta);
        break;
      case "retry": {
        const retry = { at: core.now() + progress.delayMs, reason: progress.error.message };
        live.update({ phase: "Waiting to try again", text: "", thinking: "", typing: false, retry });
        break;
      }
      case "fallback":
        live.notify("warning", `${progress.from} failed: ${progress.error.message} Falling back to ${progress.to}.`);
    }
  }
  const completion = await core.models.complete(turn.models.refs, toRequest(turn, turn.models.current, prompt), {
    signal,
    onProgress,
  });
  live.add("text", filter.end());
  return completion;
}

/** Learns from a refusal that fewer images would cure. Returns whether it was one. */
function limitImages({ core, live }: Turn, { messages, rejections }: Prompt, { failure }: ModelError): boolean {
  const images = messages.flatMap(({ blocks }) => blocks.filter(({ type }) => type === "image")).length;
  if (images === 0 || !(failure.tooManyBytes || failure.kind === "media")) return false;
  if (images > 1) rejections.maxImages = Math.floor(images / 2);
  else
    Object.assign(rejections, {
      maxImages: Number.POSITIVE_INFINITY,
      imagesRejectedAt: Math.max(core.now(), ...messages.map(({ time }) => time ?? 0)),
    });
  live.notify("warning", `The provider refused the request's images, so some are left out of it. ${failure.message}`);
  return true;
}

function explain(error: ModelError): GatewayError {
  const { kind, tokens = 0, limit = 0 } = error.failure;
  if (kind !== "request-over-rate") return error;
  return new GatewayError(
    "model",
    `This request is ${formatNumber(tokens)} tokens, and your account allows ${formatNumber(limit)} a minute for ${error.ref}, so waiting cannot help. Make it smaller with /compact, or choose another model.`,
    { remedies: [{ kind: "compact" }, { kind: "choose-model" }] },
  );
}

/** A token tacked onto an ordinary answer is no part of it, and OpenClaw's word for a quiet heartbeat means the token. */
function normalise(message: AssistantMessage, { source }: Turn): AssistantMessage {
  const last = message.content.findLast((block) => block.type === "text");
  if (!last || isSilentText(last.text)) return message;
  const text =
    source === "heartbeat" && /^\W*HEARTBEAT_OK\W*$/.test(last.text) ? SILENT_TOKEN : deliverableText(last.text);
  if (text === last.text.trim()) return message;
  return { ...message, content: message.content.with(message.content.indexOf(last), { ...last, text }) };
}

/** The context in use is that of the last call; what was spent is the sum of the turn's calls. */
async function recordUsage(turn: Turn, replies: AssistantMessage[], fields: Partial<SessionRow>): Promise<void> {
  const { core, key } = turn;
  const model = turn.models.current;
  const { session, transcript } = await core.sessions.open({ key });
  const fixed = { [FIXED_SIZE]: await measureInstructions(turn) };
  const { tokens } = await core.contexts.view({ ...session, row: { ...session.row, ...fixed } }, transcript);
  const total = (pick: (usage: AssistantMessage["usage"]) => number): number =>
    sumOf(replies.map(({ usage }) => pick(usage)));
  const reported = replies.at(-1)?.usage.totalTokens && {
    inputTokens: total(({ input }) => input),
    outputTokens: total(({ output }) => output),
    cacheRead: total(({ cacheRead }) => cacheRead),
    cacheWrite: total(({ cacheWrite }) => cacheWrite),
  };
  await core.writer.update(key, () => ({
    ...estimatedUsage(tokens),
    ...(reported || {}),
    ...fixed,
    estimatedCostUsd: total(({ cost }) => cost.total) || undefined,
    contextTokens: model.window,
    model: model.id,
    modelProvider: model.provider,
    updatedAt: core.now(),
    ...fields,
  }));
}

/** Keeps what had been shown of an unfinished reply, and why it ended. Later requests have it only if it was stopped. */
function unfinishedReply(
  { core, models: { current: model }, live, signal }: Turn,
  error: unknown,
): AssistantMessage & { tidemark: object } {
  return {
    tidemark: {},
    role: "assistant",
    content: live.said ? [{ type: "text", text: live.said }] : [],
    api: model.api,
    provider: model.provider,
    model: model.id,
    usage: NO_USAGE,
    stopReason: signal.aborted ? "aborted" : "error",
    errorMessage: signal.aborted ? undefined : maskSecrets(messageOf(error)),
    timestamp: core.now(),
  };
}
