import type { NewEntry } from "../sources/session-format/stored-entry.ts";

/** Small builders of transcript entries for tests. */

export function user(content: string, fields: Record<string, unknown> = {}): NewEntry {
  return { type: "message", message: { role: "user", content, ...fields } };
}

export function assistant(text: string, fields: Record<string, unknown> = {}): NewEntry {
  const reply = { api: "openai-completions", provider: "mock", model: "m", stopReason: "stop" };
  return { type: "message", message: { role: "assistant", content: [{ type: "text", text }], ...reply, ...fields } };
}

export function usage(input: number, output = 0, cacheRead = 0): Record<string, unknown> {
  return { usage: { input, output, cacheRead, cacheWrite: 0, totalTokens: input + output + cacheRead } };
}

export function toolCalls(...calls: [id: string, name: string, args?: Record<string, unknown>][]): NewEntry {
  const content = calls.map(([id, name, args = {}]) => ({ type: "toolCall", id, name, arguments: args }));
  return assistant("", { content, stopReason: "toolUse" });
}

export function toolResult(toolCallId: string, text: string, fields: Record<string, unknown> = {}): NewEntry {
  const result = {
    role: "toolResult",
    toolCallId,
    toolName: "read",
    content: [{ type: "text", text }],
    isError: false,
  };
  return { type: "message", message: { ...result, ...fields } };
}

export function withId(id: string, entry: NewEntry): NewEntry {
  return { ...entry, id };
}

const WORDS = "tide harbour rope chart north wind sail mast anchor keel bay reef light buoy deck crew port wave".split(
  " ",
);

/** About `tokens` tokens of words, different for each seed. */
export function filler(tokens: number, seed = 0): string {
  let state = seed * 7919 + 17;
  return Array.from({ length: tokens }, () => {
    state = (state * 48_271) % 2_147_483_647;
    return WORDS[state % WORDS.length];
  }).join(" ");
}
