import { type Message, textOf } from "../conversation/message.ts";
import { maskSecrets } from "../secrets.ts";
import { type Choices, listKept } from "./choices.ts";
import type { LedgerItem } from "./item.ts";
import { TextFinder } from "./text-finder.ts";
import { normaliseText } from "./wording.ts";

/** The `customType`s of our messages that put items into a context, and that take them back. */
export const REMINDER = "tidemark:restored";
export const RETIREMENT = "tidemark:retired";

/** For each item that a context holds word for word, the last message that does. */
function findHolders(items: readonly LedgerItem[], sent: readonly Message[]): Map<LedgerItem, Message> {
  const wordings = items.map(({ text }) => normaliseText(text));
  const finder = new TextFinder(wordings);
  const last = new Map<string, Message>();
  // A request may trim or clear a tool's result, and a reply's thinking.
  for (const message of items.length > 0 ? sent.filter(({ role }) => role !== "toolResult") : []) {
    const text = textOf({ ...message, blocks: message.blocks.filter(({ type }) => type !== "thinking") });
    for (const wording of finder.foundIn(normaliseText(maskSecrets(text)))) last.set(wording, message);
  }
  return new Map(
    items.flatMap((item, at) =>
      last.has(wordings[at] ?? "") ? [[item, last.get(wordings[at] ?? "") as Message]] : [],
    ),
  );
}

function isRetirement(message: Message): boolean {
  return message.role === "custom" && message.customType === RETIREMENT;
}

/** The items that the model has word for word in the messages that it is `sent`, and has not been told to drop. */
export function findPresent(items: readonly LedgerItem[], sent: readonly Message[]): Set<LedgerItem> {
  return new Set([...findHolders(items, sent)].flatMap(([item, holder]) => (isRetirement(holder) ? [] : item)));
}

export interface Reminders {
  /** Retired, though the context still holds them. To be said first. */
  retired: LedgerItem[];
  /** Kept or `wanted`, though the context lacks them. */
  missing: LedgerItem[];
}

/** What a context must be told for the user's choices to be true of it. */
export function planReminders(
  choices: Choices,
  sent: readonly Message[],
  wanted: readonly LedgerItem[] = [],
): Reminders {
  const kept = listKept(choices).filter(({ id }) => !wanted.some((item) => item.id === id));
  const needed = [...kept.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0)), ...wanted];
  const ended = [...choices.values()].filter(
    ({ action, item }) => action === "retire" && item && !item.author && (item.kind === "rule" || item.kind === "pin"),
  );
  const holders = findHolders([...needed, ...ended.flatMap(({ item }) => item ?? [])], sent);
  const retired = ended.flatMap(({ item, time = 0, scope = "session" }) => {
    const holder = item && holders.get(item);
    // Words that came later were said again. Another session's rule is not this one's, however alike.
    if (!holder || isRetirement(holder) || (holder.time ?? 0) > time) return [];
    const isOwn = scope === "session" || holder.role === "custom" || holder.role === "compactionSummary";
    return isOwn && !needed.some(({ text }) => normaliseText(text).includes(normaliseText(item.text))) ? item : [];
  });
  const told = normaliseText(retired.map(({ text }) => text).join("\n"));
  const missing = needed.filter((item) => {
    const holder = holders.get(item);
    return !holder || isRetirement(holder) || told.includes(normaliseText(item.text));
  });
  return { retired, missing };
}
