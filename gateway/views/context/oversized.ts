import type { Budget } from "../../contract/context.ts";
import { type Message, proseOf } from "../../conversation/message.ts";
import { sumOf } from "../../shared/units.ts";
import { elide } from "../../text.ts";
import { withText } from "./pruning.ts";

/** A tool result above this part of the room for conversation is sent as its head and tail. */
const TOOL_RESULT_SHARE = 0.25;

interface Room {
  budget: Budget;
  /** The system prompt and tools. */
  fixedTokens: number;
  /** A lower limit for tool results, after a request did not fit. */
  toolResultCap?: number;
}

/** The largest request that still leaves the model room for a short answer. */
export function maxRequestTokens({ window, reserve }: Budget): number {
  return window - Math.min(1024, Math.max(Math.ceil(reserve / 4), 64));
}

/** Cuts the middle out of what is too large to send. The other messages come back as the same objects. */
export function shortenOversized(
  messages: readonly Message[],
  sizes: readonly number[],
  { budget, fixedTokens, toolResultCap = Number.POSITIVE_INFINITY }: Room,
): Message[] {
  const caps = resultCaps(messages, sizes, (budget.compactAt - fixedTokens) * TOOL_RESULT_SHARE);
  return messages.map((message, index) => {
    const cap = Math.min(caps[index] ?? 0, toolResultCap);
    const size = sizes[index] ?? 0;
    // A pasted text that can never fit must not block the messages after it.
    const limit = message.role === "user" ? maxRequestTokens(budget) - fixedTokens : cap;
    if (size <= limit || !["toolResult", "bashExecution", "user"].includes(message.role)) return message;
    const text = proseOf(message);
    return withText(message, elide(text, steadied((text.length * cap) / size)) || "(No text.)");
  });
}

/** The most that each message may take if it is a tool result. Those of parallel calls share twice the `cap`. */
function resultCaps(messages: readonly Message[], sizes: readonly number[], cap: number): number[] {
  const caps = messages.map(() => cap);
  let start = 0;
  for (let end = 0; end <= messages.length; end++) {
    if (messages[end]?.role === "toolResult") continue;
    const taken = sumOf(sizes.slice(start, end).map((size) => Math.min(size, cap)));
    if (taken > 2 * cap) caps.fill((2 * cap) / (end - start), start, end);
    start = end + 1;
  }
  return caps;
}

/** Rounds down to a coarse scale. Estimates drift from call to call, and a cut that moved with them would void the provider's cache. */
function steadied(chars: number): number {
  return Math.floor(2 ** (Math.floor(Math.log2(chars) * 2) / 2));
}
