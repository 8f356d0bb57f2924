import type { Choice } from "./choices.ts";
import { type LedgerItem, valueToItem } from "./item.ts";
import { INCOMPLETE, LEDGER_HEADING, labelItem, MASK_NOTE, renderItem, SECTIONS, STATE_HEADING } from "./render.ts";
import { listTerms, measureSimilarity, normaliseText } from "./wording.ts";

/** Begins a summariser's part, which would otherwise read as the end of the ledger. */
const NARRATIVE_HEADING = "# Summary";
const CORRECTION_SIMILARITY = 0.5;
const OWN_LINES = new Set([INCOMPLETE, MASK_NOTE, ...SECTIONS.map(({ note }) => note)]);

/** The three parts of a compaction's summary, in the order in which the model reads them. */
export interface SummaryParts {
  ledger: string;
  narrative: string;
  state: string;
}

export function joinSummary({ ledger, narrative, state }: SummaryParts): string {
  const headed = narrative && ledger && !narrative.startsWith("# ") ? `${NARRATIVE_HEADING}\n${narrative}` : narrative;
  return [ledger, headed, state].filter(Boolean).join("\n\n");
}

/** Parts a summary again, also one that was edited. Another program's is all narrative. */
export function splitSummary(summary: string): SummaryParts {
  const parts = { ledger: [] as string[], narrative: [] as string[], state: [] as string[] };
  let part: keyof SummaryParts = "narrative";
  for (const block of splitBlocks(summary)) {
    if (block === LEDGER_HEADING) part = "ledger";
    else if (block === STATE_HEADING) part = "state";
    else if (block.startsWith("# ")) part = "narrative";
    if (block !== NARRATIVE_HEADING) parts[part].push(block);
  }
  const join = (blocks: string[]): string => blocks.join("\n").trim();
  return { ledger: join(parts.ledger), narrative: join(parts.narrative), state: join(parts.state) };
}

/** Lines, but a list item and the fenced text below it are one. An editor may have changed the line ends. */
function splitBlocks(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  const lastAt = new Map(lines.map((line, at) => [line.trimEnd(), at]));
  const blocks: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const start = at;
    const fence = lines[at]?.startsWith("-") ? lines[at + 1]?.trimEnd() : undefined;
    if (fence && /^`{3,}$/.test(fence) && (lastAt.get(fence) ?? 0) > at + 1) {
      for (at += 2; lines[at]?.trimEnd() !== fence; ) at++;
    }
    blocks.push(
      lines
        .slice(start, at + 1)
        .join("\n")
        .trimEnd(),
    );
  }
  return blocks;
}

/** A narrative that cannot pass for the ledger: under these headings a model's words would count as the user's. */
export function replaceLedgerHeadings(narrative: string): string {
  const headings = [LEDGER_HEADING, STATE_HEADING, ...SECTIONS.slice(0, 3).map(({ heading }) => heading)];
  return headings.reduce((text, heading) => text.replaceAll(heading, "## Notes, not the user's words"), narrative);
}

/** The rules that open a brief's ledger. The same headings further down are in someone else's words. */
export function readBriefRules(brief: string, now: number): LedgerItem[] {
  const blocks = splitBlocks(brief);
  const start = blocks.findIndex(
    (block) => block === LEDGER_HEADING || block.includes(`\n${STATE_HEADING}`) || block === STATE_HEADING,
  );
  if (blocks[start] !== LEDGER_HEADING) return [];
  const ledger = blocks.slice(start + 1).filter((block) => block !== SECTIONS[0]?.heading);
  const end = ledger.findIndex((block) => block.startsWith("#"));
  const lines = ledger.slice(0, end < 0 ? undefined : end).filter((block) => block.trim() && !OWN_LINES.has(block));
  // Of two that conflict the later holds, so their times must keep their order.
  return lines.map((line, at) => ({ ...valueToItem("rule", readLine(line, "")), time: now - lines.length + at }));
}

export interface LedgerEdits {
  /** What the edited text holds. */
  items: LedgerItem[];
  /** A deleted line is retired, an added one is kept, and a corrected one is both. */
  choices: Choice[];
}

/** What the user meant by turning the summary `before` into `after`. Only the ledger's part counts. */
export function readEdits(items: readonly LedgerItem[], before: string, after: string, time: number): LedgerEdits {
  const known = new Set(splitBlocks(before).map(normaliseText));
  const present = new Set<string>();
  const added: { block: string; isRule: boolean }[] = [];
  let isRule = true;
  // With its heading deleted, the ledger's lines are still there.
  for (const block of splitBlocks(splitSummary(after).ledger || after)) {
    present.add(normaliseText(block));
    if (block.startsWith("## ")) isRule = block === SECTIONS[0]?.heading;
    const isNew = block.trim() && !block.startsWith("#") && !OWN_LINES.has(block) && !known.has(normaliseText(block));
    if (isNew && after.includes(LEDGER_HEADING)) added.push({ block, isRule });
  }
  const isAbsent = (item: LedgerItem): boolean => !item.open && !present.has(normaliseText(renderItem(item)));
  const deleted = new Set(items.filter((item) => isAbsent(item) && known.has(normaliseText(renderItem(item)))));
  const corrections = new Map<LedgerItem, LedgerItem>();
  const written = added.map(({ block, isRule }) => {
    const original = findOriginal(
      block,
      [...deleted].filter((item) => !corrections.has(item)),
    );
    const text = readLine(block, original ? labelItem(original) : "");
    const { entryId, transcriptId, author } = original ?? {};
    const kind = isRule && original?.kind !== "pin" ? "rule" : "pin";
    const item = {
      ...valueToItem(kind, text, entryId),
      transcriptId,
      author,
      time: original?.time ?? time,
      kept: true,
    };
    if (original) corrections.set(original, item);
    return item;
  });
  const placed = new Set(corrections.values());
  return {
    items: [
      ...items.flatMap((item) => (isAbsent(item) ? (corrections.get(item) ?? []) : item)),
      ...written.filter((item) => !placed.has(item)),
    ],
    choices: [
      ...[...deleted].map((item): Choice => ({ id: item.id, action: "retire", item, time })),
      ...written.map((item): Choice => ({ id: item.id, action: "keep", item, time })),
    ],
  };
}

function findOriginal(block: string, deleted: readonly LedgerItem[]): LedgerItem | undefined {
  const terms = listTerms(block);
  const similarity = deleted.map(({ text }) => measureSimilarity(terms, new Set(listTerms(text))));
  const best = similarity.reduce((most, value) => Math.max(most, value), CORRECTION_SIMILARITY);
  return deleted[similarity.indexOf(best)];
}

/** The text of a list item, without its label and fence. */
function readLine(block: string, label: string): string {
  const lines = block.split("\n");
  if (lines.length > 1) return lines.slice(2, -1).join("\n");
  const text = block.replace(/^\s*[-*] /, "");
  return (label && text.startsWith(label) ? text.slice(label.length) : text).trim();
}
