import type { Entry } from "../../conversation/entry.ts";
import { proseOf } from "../../conversation/message.ts";
import type { Choice, Choices } from "../../ledger/choices.ts";
import type { LedgerItem } from "../../ledger/item.ts";
import type { Notes } from "../../ledger/notes.ts";
import { normaliseText } from "../../ledger/wording.ts";

/** A text of ours that the model was given. */
export interface InjectedText {
  text: string;
  time: number;
}

/** What is known of the model's context. */
export interface KnownContext {
  /** The last one. */
  compaction?: { id: string; time: number };
  /** Its summary, and the user's words that it kept. */
  carried: string;
  /** Since then, oldest first. */
  told: InjectedText[];
}

/** Adds an entry to the notes. A request that the user stopped must never come back as an open one. */
export function noteEntry(notes: Notes, entry: Entry): void {
  const { message } = entry;
  const isStop =
    entry.type === "event"
      ? entry.name.endsWith(":turn_aborted")
      : message?.role === "custom" && proseOf(message).startsWith("[Request interrupted by user");
  if (isStop) for (const id of notes.progress.awaiting) notes.update(id, { unanswered: "stopped" });
  if (message) notes.add(message, { identifiers: false });
}

/** Whether we gave the model an item's words since the user's choice about it, only before, or never. */
function whenTold({ item, time = 0 }: Choice, told: readonly InjectedText[]): "since" | "before" | "never" {
  const wording = normaliseText(item?.text ?? "");
  const last = told.findLast(({ text }) => normaliseText(text).includes(wording));
  if (!last) return "never";
  return last.time >= time ? "since" : "before";
}

/** What the user retired and the model may still take for a rule. Nothing is named that it has already forgotten. */
export function listRetired(choices: Choices, { compaction, carried, told }: KnownContext): LedgerItem[] {
  let remembered: string | undefined;
  return [...choices.values()].flatMap((choice) => {
    const { action, item, scope = "session", time = 0 } = choice;
    if (action !== "retire" || !item || item.author || (item.kind !== "rule" && item.kind !== "pin")) return [];
    const when = whenTold(choice, told);
    if (when !== "never") return when === "before" ? item : [];
    if (scope !== "session") return [];
    remembered ??= normaliseText(carried);
    return time > (compaction?.time ?? 0) || remembered.includes(normaliseText(item.text)) ? item : [];
  });
}

/** What the user kept or brought back, and the model has not been given since. */
export function listUntold(choices: Choices, told: readonly InjectedText[]): Choices {
  const untold = [...choices.values()].filter(
    (choice) => (choice.action === "keep" || choice.action === "revive") && whenTold(choice, told) !== "since",
  );
  return new Map(untold.map((choice) => [choice.id, { ...choice, action: "keep" }]));
}
