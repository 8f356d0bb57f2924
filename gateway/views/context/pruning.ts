import type { Config } from "../../config/schema.ts";
import { type Message, proseOf, textOf } from "../../conversation/message.ts";
import { headOf, tailOf } from "../../text.ts";

type PruningSettings = Config["agents"]["defaults"]["contextPruning"];

const CHARS_PER_TOKEN = 4;
const CLEARED = "[An old tool result was cleared to save room.]";

export function withText(message: Message, text: string): Message {
  return { ...message, blocks: [{ type: "text", text }, ...message.blocks.filter((block) => block.type === "image")] };
}

function matchesAny(patterns: readonly string[], name: string): boolean {
  const toSource = (pattern: string): string =>
    pattern.trim().replace(/\*+|\W/g, (mark) => (mark[0] === "*" ? ".*" : `\\${mark}`));
  return patterns.some((pattern) => new RegExp(`^${toSource(pattern)}$`, "i").test(name));
}

/**
 * How many messages there were when the provider's cache last ran out. Pruning is judged as of then, so that
 * the requests since are all pruned alike and share a cache.
 */
function lengthAtLastExpiry(messages: readonly Message[], ttl: number, now: number): number {
  let nextCallAt = now;
  let length = messages.length;
  for (let index = messages.length - 1; index >= 0; index--) {
    const { role, time } = messages[index] as Message;
    if (role !== "assistant") continue;
    const calledAt = time ?? 0;
    if (nextCallAt - calledAt >= ttl) return length;
    [nextCallAt, length] = [calledAt, index];
  }
  return 0;
}

/** Trims, then clears, old tool results. For the request only. */
export function pruneToolResults(
  messages: readonly Message[],
  settings: PruningSettings,
  { window, now }: { window: number; now: number },
): readonly Message[] {
  if (settings.mode === "off") return messages;
  const { tools, softTrim, hardClear, keepLastAssistants } = settings;
  const judged = messages.slice(0, lengthAtLastExpiry(messages, settings.ttl, now));
  const replies = judged.flatMap(({ role }, index) => (role === "assistant" ? index : []));
  const end = keepLastAssistants === 0 ? judged.length : (replies.at(-keepLastAssistants) ?? 0);
  const start = judged.findIndex(({ role }) => role === "user" || role === "compactionSummary");
  const prunable = judged.flatMap((message, index) => {
    if (message.role !== "toolResult") return [];
    const { toolName: name, blocks } = message;
    const allowed = !matchesAny(tools.deny, name) && (tools.allow.length === 0 || matchesAny(tools.allow, name));
    const isOld = start >= 0 && index > start && index < end;
    return isOld && allowed && blocks.every(({ type }) => type === "text") ? index : [];
  });

  const pruned = [...messages];
  const textAt = (index: number): string => proseOf(pruned[index] as Message);
  let chars = judged.reduce((sum, message) => sum + textOf(message).length, 0);
  const isOver = (ratio: number): boolean => chars >= ratio * window * CHARS_PER_TOKEN;
  const replace = (index: number, text: string): void => {
    const saved = textAt(index).length - text.length;
    if (saved <= 0) return;
    chars -= saved;
    pruned[index] = withText(pruned[index] as Message, text);
  };

  if (!isOver(settings.softTrimRatio)) return messages;
  for (const index of prunable) {
    const text = textAt(index);
    if (text.length <= softTrim.maxChars) continue;
    replace(
      index,
      `${headOf(text, softTrim.headChars)}\n[… trimmed from ${text.length} characters …]\n${tailOf(text, softTrim.tailChars)}`,
    );
  }
  const prunableChars = prunable.reduce((sum, index) => sum + textAt(index).length, 0);
  if (!hardClear.enabled || prunableChars < settings.minPrunableToolChars) return pruned;
  for (const index of prunable) if (isOver(settings.hardClearRatio)) replace(index, hardClear.placeholder || CLEARED);
  return pruned;
}
