import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { TurnOutcome } from "../../contract/chat.ts";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import { isSilentText, SILENT_TOKEN, subjectOf } from "../../conversation/message.ts";
import { maskSecrets } from "../../secrets.ts";
import { sumOf } from "../../shared/units.ts";
import { previewOf } from "../../text.ts";
import { FIXED_SIZE } from "../../views/context/views.ts";
import { estimatedUsage, type SessionRow } from "../store/row.ts";
import { askModel } from "./ask-model.ts";
import { guardTranscriptSize, promptWithinBudget } from "./make-room.ts";
import { fixedSizeOf } from "./prompt.ts";
import { deliverableText } from "./reply-filter.ts";
import { isVerbose } from "./toggles.ts";
import { runToolCall } from "./tools/run-tool.ts";
import type { Turn } from "./turn.ts";
import { NO_USAGE } from "./wire-messages.ts";

const MAX_STEPS = 200;

export type Answer = Pick<TurnOutcome, "status" | "reply">;

const proseIn = ({ content }: AssistantMessage): string =>
  content.map((block) => (block.type === "text" ? block.text : "")).join("");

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
  const { core, key, model } = turn;
  const { session, transcript } = await core.sessions.open({ key });
  const fixed = { [FIXED_SIZE]: await fixedSizeOf(turn) };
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

async function callUntilAnswered(turn: Turn, replies: AssistantMessage[]): Promise<void> {
  const { core, key, live, signal } = turn;
  const write = (message: object): Promise<unknown> => core.writer.append(key, [{ type: "message", message }]);
  await guardTranscriptSize(turn);
  while (replies.length < MAX_STEPS) {
    signal.throwIfAborted();
    const prompt = await promptWithinBudget(turn, replies.length === 0 ? "threshold" : "mid-turn");
    const reply = normalise({ ...(await askModel(turn, prompt)), timestamp: core.now() }, turn);
    await write(reply);
    replies.push(reply);
    live.update({ phase: "Working", text: "", thinking: "", typing: false });
    const calls = reply.content.filter((block) => block.type === "toolCall");
    const cutOff = reply.stopReason === "length";
    if (cutOff) live.notify("warning", "The reply was cut off by the model's output limit.");
    if (calls.length === 0) return;

    await recordUsage(turn, replies, {});
    for (const call of calls) {
      live.update({ phase: `Running ${previewOf(call.name, 40)}` });
      if (isVerbose(prompt.session.row)) live.notify("info", previewOf(`${call.name} ${subjectOf(call)}`));
      await write(
        await runToolCall(call, { tools: turn.tools, window: turn.model.window, signal, now: core.now, cutOff }),
      );
    }
  }
  throw new GatewayError(
    "too-large",
    `The agent was paused after ${MAX_STEPS} model calls in one turn. Resume it, or send a message, to go on.`,
  );
}

/** Keeps what had been shown of an unfinished reply, and why it ended. Later requests have it only if it was stopped. */
function unfinishedReply({ core, model, live, signal }: Turn, error: unknown): AssistantMessage & { tidemark: object } {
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

/** Answers the end of the transcript: calls the model and runs its tools until it has finished, writing each step. */
export async function answer(turn: Turn): Promise<Answer> {
  const { core, key, live, signal } = turn;
  const replies: AssistantMessage[] = [];
  const startedAt = core.now();
  const ended = (status: string): Partial<SessionRow> => ({
    status,
    endedAt: core.now(),
    runtimeMs: core.now() - startedAt,
    abortedLastRun: status === "killed",
  });
  try {
    await callUntilAnswered(turn, replies);
  } catch (error) {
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
  }
  await recordUsage(turn, replies, ended("done"));

  if (!replies.some((reply) => proseIn(reply).trim()))
    live.notify("warning", `${turn.model.ref} ended the turn without a word.`);
  const reply = replies
    .map((each) => deliverableText(proseIn(each)))
    .filter(Boolean)
    .join("\n\n");
  if (!reply) return { status: "silent", reply };
  return turn.delivers ? { status: "replied", reply } : { status: "withheld", reply: "" };
}
