import { isFailedReply, isInjectedReply, type Message, toolCallsOf } from "../../conversation/message.ts";

/** Moving a cut back to a tool call may grow the tail this much; beyond that, the cut moves on past the results. */
const TAIL_SLACK = 1.5;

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
export function cutKeeping(cuts: readonly number[], tailTokens: readonly number[], keepTokens: number): number {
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
