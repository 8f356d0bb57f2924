import { isMessage, type LedgerItem } from "./item.ts";

/** The wording is terse because on a small window every token of it is taken from the user's words. */
export const LEDGER_HEADING = "# Ledger (exact copies)";
const INCOMPLETE = "Some are left out.";

interface Section {
  heading: string;
  note?: string;
  holds(item: LedgerItem): boolean | undefined;
}

const EARLIER: Section = {
  heading: "## Earlier user messages",
  note: "Already handled; do not redo. Rules still hold; later ones override earlier ones.",
  holds: (item) => isMessage(item) && !item.author && !item.open,
};
const PINNED: Section = { heading: "## Pinned by the user", holds: ({ author, open }) => Boolean(author) && !open };
const FILES: Section = { heading: "## Files changed", holds: ({ kind }) => kind === "file" };
const IDENTIFIERS: Section = { heading: "## Identifiers", holds: ({ kind }) => kind === "identifier" };
const OPEN: Section = {
  heading: "## Open request",
  note: "Active, not finished. Carry on without repeating finished steps.",
  holds: ({ open }) => open,
};
const SECTIONS = [EARLIER, PINNED, FILES, IDENTIFIERS, OPEN];

/** The ledger as the model reads it, which says where it has less than `all`. Empty if it has no items. */
export function renderLedger(items: readonly LedgerItem[], all: readonly LedgerItem[]): string {
  const sections = SECTIONS.flatMap((section) => {
    const members = items.filter(section.holds);
    if (members.length === 0) return [];
    const incomplete = section !== IDENTIFIERS && members.length < all.filter(section.holds).length;
    const lines = [section.heading, section.note, incomplete && INCOMPLETE, ...members.map(renderItem)];
    return lines.filter(Boolean).join("\n");
  });
  return sections.length > 0 ? [LEDGER_HEADING, ...sections].join("\n\n") : "";
}

/** Text of several lines is fenced, so that it stays verbatim and cannot pass for another item or heading. */
export function renderItem(item: LedgerItem): string {
  const { text } = item;
  const label = labelOf(item);
  if (!/[\n\r]/.test(text)) return label ? `- ${label} ${text}` : `- ${text}`;
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `- ${label || "(as typed)"}\n${fence}\n${text}\n${fence}`;
}

function labelOf({ kind, sender, author, partial }: LedgerItem): string {
  const notes = [author ? `from ${author}` : kind === "pin" && "pinned", partial && "excerpt"].filter(Boolean);
  const parts = [notes.length > 0 && `(${notes.join(", ")})`, sender && `${sender.replace(/\s+/g, " ")}:`];
  return parts.filter(Boolean).join(" ");
}

/** A narrative that cannot pass for the ledger: under these headings a model's words would count as the user's. */
export function withoutLedgerHeadings(narrative: string): string {
  const headings = [LEDGER_HEADING, EARLIER.heading, PINNED.heading, OPEN.heading];
  return headings.reduce((text, heading) => text.replaceAll(heading, "## Notes, not the user's words"), narrative);
}

export function joinSummary(narrative: string, ledgerText: string): string {
  return [narrative.trim(), ledgerText].filter(Boolean).join("\n\n");
}

/** A summary without its ledger. Lines that the user wrote into the ledger's part count as narrative. */
export function narrativeOf(summary: string, ledger: readonly LedgerItem[]): string {
  const start = summary.indexOf(LEDGER_HEADING);
  if (start < 0) return summary;
  const generated = new Set([INCOMPLETE, "", ...linesOf(renderLedger(ledger, ledger))]);
  const added = linesOf(summary.slice(start)).filter((line) => !generated.has(line));
  return [summary.slice(0, start).trim(), ...added].join("\n");
}

/** An editor may have changed the line ends. */
function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => line.trimEnd());
}
