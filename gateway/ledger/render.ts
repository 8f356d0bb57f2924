import type { FactKind } from "../contract/compaction.ts";
import { MASK } from "../secrets.ts";
import type { LedgerItem } from "./item.ts";

/** The wording is terse because on a small window every token of it is taken from the user's words. */
export const LEDGER_HEADING = "# Ledger (exact copies)";
export const STATE_HEADING = "# Where things stand";
export const INCOMPLETE = "Some are left out.";
export const MASK_NOTE = `${MASK} stands for a key that was masked.`;

export const REMINDER_LEAD =
  "The user keeps these from earlier. Follow the rules among them; where two conflict, the later one holds. They are not new requests.";

export interface Section {
  heading: string;
  note?: string;
  kind: FactKind;
  holds(item: LedgerItem): boolean;
}

const isOwners = ({ kind, author }: LedgerItem): boolean => kind === "rule" || (kind === "pin" && !author);

export const SECTIONS: Section[] = [
  {
    heading: "## The user's rules",
    note: "Follow these. Where two conflict, the later one holds.",
    kind: "rule",
    holds: isOwners,
  },
  {
    heading: "## Kept by the user",
    note: "For reference. These are not the user's words.",
    kind: "pin",
    holds: (item) => item.kind === "pin" && !isOwners(item),
  },
  {
    heading: "## Earlier messages",
    note: "Oldest first. These are not new requests, but the owner's standing wishes in them still hold.",
    kind: "request",
    holds: ({ kind, open }) => kind === "request" && !open,
  },
  { heading: "## Files changed", kind: "file", holds: ({ kind }) => kind === "file" },
  { heading: "## Identifiers", kind: "identifier", holds: ({ kind }) => kind === "identifier" },
];

/** The ledger as the model reads it, which says of which kinds it lacks some. Empty if it has no items. */
export function renderLedger(items: readonly LedgerItem[], incomplete: readonly FactKind[] = []): string {
  const sections = SECTIONS.flatMap(({ heading, note, kind, holds }) => {
    const lines = items.filter(holds).map(renderItem);
    const lacks = incomplete.includes(kind) && INCOMPLETE;
    return lines.length > 0 || lacks
      ? [heading, lines.length > 0 && note, lacks, ...lines].filter(Boolean).join("\n")
      : [];
  });
  if (sections.length === 0) return "";
  const masked = items.some(({ text }) => text.includes(MASK)) ? `\n${MASK_NOTE}` : "";
  return [LEDGER_HEADING + masked, ...sections].join("\n\n");
}

export function renderItem(item: LedgerItem): string {
  return renderLine(labelItem(item), item.text);
}

export function labelItem(item: LedgerItem): string {
  const { kind, author, sender, notes = [] } = item;
  const remarks = [author, kind === "pin" && !author && "kept message", ...notes].filter(Boolean).join("; ");
  return [remarks && `(${remarks})`, sender && `${sender}:`].filter(Boolean).join(" ").replace(/\s+/g, " ");
}

/** Text of several lines is fenced, so that it stays verbatim and cannot pass for another item or heading. */
export function renderLine(label: string, text: string): string {
  if (!/[\n\r]/.test(text)) return ["-", label, text].filter(Boolean).join(" ");
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${["-", label].join(" ").trim()}\n${fence}\n${text}\n${fence}`;
}

/** A message that puts items into a context that lacks them. */
export function renderReminder(items: readonly LedgerItem[]): string {
  return [REMINDER_LEAD, ...items.map(renderItem)].join("\n");
}

/** A message that takes back rules that a context still holds. */
export function renderRetirement(items: readonly LedgerItem[]): string {
  return ["The user has retired these. They no longer apply.", ...items.map(renderItem)].join("\n");
}
