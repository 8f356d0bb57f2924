import { setTimeout as sleep } from "node:timers/promises";
import type { AssistantMessage, Message } from "@earendil-works/pi-ai";
import { attempt } from "./attempt.ts";
import { type ModelConnection, setupError } from "./connection.ts";
import { ModelError } from "./model-error.ts";
import type { CallOptions, Completion, FailureKind, ModelFailure, ModelInfo, ModelRef, ModelRequest } from "./types.ts";

const DEFAULT_RETRIES = 3;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 65_000;
const MIN_OUTPUT = 128;
/** A lowered allowance must still leave room for a real answer; below that, the prompt has to shrink. */
const MIN_LOWERED_OUTPUT = 1024;
/** The next attempt may be routed to a dearer upstream. */
const AFFORDABLE_SHARE = 0.9;
const ESTIMATE_MARGIN = 1.08;
/** OpenRouter checks prompt plus allowance by a count of its own, which can be 12% higher. */
const WIDE_MARGIN = 1.15;
/** The wider margin is kept only while it leaves this much for the answer. */
const AMPLE_OUTPUT = 32_768;
const TRUNCATION = { minSent: 1500, countedShare: 0.5 };

const PASSING = new Set<FailureKind>(["rate-limit", "unavailable"]);
/** Another model may well succeed. The other kinds are faults of the request, which would follow it there. */
const FALLS_BACK = new Set<FailureKind>([
  ...PASSING,
  "request-over-rate",
  "quota",
  "auth",
  "not-found",
  "certificate",
  "proxy",
  "web-page",
  "memory",
  "setup",
]);

export interface Caller {
  open(ref: ModelRef, request: ModelRequest, signal?: AbortSignal): Promise<ModelConnection>;
  adoptWindow(connection: ModelConnection, window: number): Promise<void>;
}

function fitOutput(model: ModelInfo, { maxOutput = model.maxOutput, promptTokens = 0 }: ModelRequest): number {
  const roomWith = (margin: number): number => Math.floor(model.window - promptTokens * margin);
  const room = Math.max(roomWith(WIDE_MARGIN), Math.min(AMPLE_OUTPUT, roomWith(ESTIMATE_MARGIN)));
  return Math.min(maxOutput, model.maxOutput, Math.max(room, MIN_OUTPUT));
}

/** A smaller output allowance that would cure the failure, if there is one. */
function lowerOutput(
  { kind, limit, tokens, outputTokens }: ModelFailure,
  allowance: number,
  promptTokens?: number,
): number | undefined {
  if (limit === undefined) return undefined;
  // Some caps are exclusive.
  if (kind === "output-limit") return limit <= allowance ? limit - 1 : undefined;
  if (kind === "quota") {
    const affordable = Math.floor(limit * AFFORDABLE_SHARE);
    return affordable >= MIN_LOWERED_OUTPUT && affordable < allowance ? affordable : undefined;
  }
  const counted = tokens !== undefined && outputTokens !== undefined ? tokens - outputTokens : undefined;
  const prompt = kind === "request-over-rate" && promptTokens ? promptTokens * ESTIMATE_MARGIN : counted;
  if (prompt === undefined) return undefined;
  // At least halved, since some servers name only a lower bound for the prompt.
  const lowered = Math.floor(Math.min(limit - prompt, allowance / 2));
  return lowered >= Math.min(MIN_LOWERED_OUTPUT, limit / 16) ? lowered : undefined;
}

function withoutThinking(messages: Message[]): Message[] {
  return messages.map((message) =>
    message.role === "assistant"
      ? { ...message, content: message.content.filter(({ type }) => type !== "thinking") }
      : message,
  );
}

function findTruncation({ usage }: AssistantMessage, sent = 0): Completion["truncation"] {
  const counted = usage.input + usage.cacheRead + usage.cacheWrite;
  return sent >= TRUNCATION.minSent && counted > 0 && counted < sent * TRUNCATION.countedShare
    ? { sent, counted }
    : undefined;
}

async function completeWith(
  caller: Caller,
  ref: ModelRef,
  request: ModelRequest,
  options: CallOptions,
): Promise<Completion> {
  const { signal, onProgress, retries = DEFAULT_RETRIES } = options;
  const connection = await caller.open(ref, request, signal);
  const model = connection.info;
  let { messages, tools } = request;
  let maxOutput = fitOutput(model, request);
  let retried = 0;
  for (;;) {
    signal?.throwIfAborted();
    onProgress?.({ type: "start", model });
    try {
      const message = await attempt(connection, { ...request, messages, tools, maxOutput }, options);
      return {
        message,
        model,
        truncation: findTruncation(message, request.promptTokens),
        droppedThinking: messages !== request.messages,
        droppedTools: tools !== request.tools,
      };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const { failure } = error;
      if (failure.kind === "overflow" && failure.limit) await caller.adoptWindow(connection, failure.limit);
      const lowered = lowerOutput(failure, maxOutput, request.promptTokens);
      const delayMs = failure.retryAfterMs ?? FIRST_DELAY_MS * 2 ** retried * (failure.kind === "rate-limit" ? 8 : 1);
      if (lowered) maxOutput = lowered;
      else if (failure.kind === "signature" && messages === request.messages) messages = withoutThinking(messages);
      else if (failure.kind === "no-tools" && tools?.length) tools = [];
      else if (PASSING.has(failure.kind) && retried < retries && delayMs <= MAX_DELAY_MS) {
        retried++;
        onProgress?.({ type: "retry", error: failure, attempt: retried, delayMs });
        await sleep(delayMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
      } else throw error;
    }
  }
}

export async function complete(
  caller: Caller,
  refs: readonly ModelRef[],
  request: ModelRequest,
  options: CallOptions = {},
): Promise<Completion> {
  const [ref, ...fallbacks] = refs;
  if (ref === undefined) throw setupError("", "No model is chosen.", "Choose one.", { kind: "choose-model" });
  try {
    return await completeWith(caller, ref, request, options);
  } catch (error) {
    if (fallbacks[0] === undefined || !(error instanceof ModelError) || !FALLS_BACK.has(error.failure.kind))
      throw error;
    options.onProgress?.({ type: "fallback", error: error.failure, from: ref, to: fallbacks[0] });
    return complete(caller, fallbacks, request, options);
  }
}
