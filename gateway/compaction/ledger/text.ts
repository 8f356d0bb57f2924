import { isMessage, type LedgerItem } from "./item.ts";

/** The wording is terse because on a small window every token of it is taken from the user's words. */
export const LEDGER_HEADING = "# Ledger (exact copies)";
const EARLIER =
  "## Earlier user messages\nAlready handled; do not redo. Rules still hold; later ones override earlier ones.";
const INCOMPLETE = " Some are left out.";

/** The ledger as the model reads it. Empty if it has no items. */
export function renderLedger(items: readonly LedgerItem[], incomplete = false): string {
  const messages = items.filter(isMessage);
  const sections: [string, LedgerItem[]][] = [
    [EARLIER + (incomplete ? INCOMPLETE : ""), messages.filter(({ author, open }) => !author && !open)],
    ["## Pinned by the user", messages.filter(({ author, open }) => author && !open)],
    ["## Files changed", items.filter(({ kind }) => kind === "file")],
    ["## Identifiers", items.filter(({ kind }) => kind === "identifier")],
    [
      "## Open request\nActive, not finished. Carry on without repeating finished steps.",
      messages.filter(({ open }) => open),
    ],
  ];
  const filled = sections.filter(([, members]) => members.length > 0);
  if (filled.length === 0) return "";
  return [LEDGER_HEADING, ...filled.map(([heading, members]) => [heading, ...members.map(renderItem)].join("\n"))].join(
    "\n\n",
  );
}

/** Text of several lines is fenced, so that it stays verbatim and cannot pass for another item or heading. */
export function renderItem({ text, kind, sender, author, partial }: LedgerItem): string {
  const notes = [kind === "pin" && !author && "pinned", author && `from ${author}`, partial && "excerpt"].filter(
    Boolean,
  );
  const lead = [notes.length > 0 && `(${notes.join(", ")})`, sender && `${sender.replace(/\s+/g, " ")}:`].filter(
    Boolean,
  );
  if (!/[\n\r]/.test(text)) return ["-", ...lead, text].join(" ");
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${["-", ...(lead.length > 0 ? lead : ["(as typed)"])].join(" ")}\n${fence}\n${text}\n${fence}`;
}

export function joinSummary(narrative: string, ledgerText: string): string {
  return [narrative.trim(), ledgerText].filter(Boolean).join("\n\n");
}

/** A summary without its ledger. Lines that the user wrote into the ledger's part count as narrative. */
export function narrativeOf(summary: string, ledger: readonly LedgerItem[]): string {
  const start = summary.indexOf(LEDGER_HEADING);
  if (start < 0) return summary;
  const generated = new Set([true, false].flatMap((incomplete) => renderLedger(ledger, incomplete).split("\n")));
  const added = summary
    .slice(start)
    .split("\n")
    .filter((line) => line.trim() && !generated.has(line));
  return [summary.slice(0, start).trim(), ...added].join("\n");
}
