import type { AssistantMessage } from "@earendil-works/pi-ai";
import { GatewayError } from "../../contract/errors.ts";
import { ModelError } from "../../models/model-error.ts";
import type { Completion, ModelInfo, ModelProgress } from "../../models/types.ts";
import { formatNumber } from "../../shared/format-number.ts";
import { recoverFromOverflow } from "./make-room.ts";
import { buildPrompt, type Prompt, toRequest } from "./prompt.ts";
import { ReplyFilter } from "./reply-filter.ts";
import { showsThinking } from "./toggles.ts";
import type { Turn } from "./turn.ts";

function switchModel(turn: Turn, model: ModelInfo): void {
  turn.fallbacks = turn.fallbacks.slice(
    turn.fallbacks.findIndex((ref) => ref.toLowerCase() === model.ref.toLowerCase()) + 1,
  );
  turn.model = model;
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
        switchModel(turn, progress.model);
        live.update({
          phase: "Waiting for the model",
          model: turn.model.ref,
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
  const completion = await core.models.complete([turn.model.ref, ...turn.fallbacks], toRequest(turn, prompt), {
    signal,
    onProgress,
  });
  live.add("text", filter.end());
  return completion;
}

/** Learns from a refusal that fewer images would cure. Returns whether it was one. */
function shedImages({ core, live }: Turn, { messages, lessons }: Prompt, { failure }: ModelError): boolean {
  const images = messages.flatMap(({ blocks }) => blocks.filter(({ type }) => type === "image")).length;
  if (images === 0 || !(failure.tooManyBytes || failure.kind === "media")) return false;
  if (images > 1) lessons.maxImages = Math.floor(images / 2);
  else
    Object.assign(lessons, {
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

/** Gets one answer, making the request smaller for as long as that is what the provider objects to. */
export async function askModel(turn: Turn, first: Prompt): Promise<AssistantMessage> {
  const { core, live } = turn;
  let prompt = first;
  for (let overflows = 0; ; ) {
    try {
      const { message, truncation, droppedThinking, droppedTools } = await stream(turn, prompt);
      turn.undercount = undefined;
      if (droppedThinking) prompt.lessons.thinkingRejectedAt = core.now() - 1;
      if (droppedTools) live.notify("warning", `${turn.model.ref} takes no tools, so it cannot use files or memory.`);
      if (truncation && truncation.counted < prompt.credibleTokens) {
        live.notify(
          "warning",
          `About ${formatNumber(truncation.sent)} tokens were sent, but ${turn.model.ref} counted ${formatNumber(truncation.counted)}. Its server is probably truncating the conversation silently: give it a larger window, or set the model's contextWindow to the real one.`,
        );
      }
      return message;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (shedImages(turn, prompt, error)) prompt = await buildPrompt(turn);
      else if (error.failure.kind === "overflow") {
        turn.model = (await core.models.describe(error.ref)) ?? turn.model;
        prompt = await recoverFromOverflow(turn, prompt, error, ++overflows);
      } else throw explain(error);
    }
  }
}
