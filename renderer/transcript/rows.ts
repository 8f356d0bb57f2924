import type { BlockView, EntryView, TranscriptPage } from "../../gateway/contract/transcript.ts";

export type EntryOf<Kind extends EntryView["kind"]> = Extract<EntryView, { kind: Kind }>;

/** An entry, with the results of its tool calls by call id: each is drawn on its call's line. */
export interface TranscriptRow {
  entry: EntryView;
  results: Map<string, EntryOf<"toolResult">>;
  /** For a hidden note: those right after it, which are folded with it. */
  notes: EntryOf<"note">[];
  /** It is the agent's first message since someone else spoke. */
  opensTurn: boolean;
}

export function getBlocks(entry: EntryView): BlockView[] {
  return "blocks" in entry ? entry.blocks : [];
}

export function getText(entry: EntryView): string {
  if (entry.kind === "event") return entry.text;
  return getBlocks(entry)
    .flatMap((block) => (block.type === "text" ? [block.text] : []))
    .join("\n\n");
}

export function listEntries({ entry, results, notes }: TranscriptRow): EntryView[] {
  return [entry, ...results.values(), ...notes];
}

export function holdsEntry(row: TranscriptRow, id: string | null | undefined): boolean {
  return listEntries(row).some((entry) => entry.id === id);
}

function isHiddenNote(entry: EntryView): entry is EntryOf<"note"> {
  return entry.kind === "note" && entry.hidden && !entry.pinned;
}

export function toRows({ entries }: Pick<TranscriptPage, "entries">): TranscriptRow[] {
  const rows: TranscriptRow[] = [];
  // Some providers use one call id again and again, so a result goes to the nearest call that lacks one.
  const awaiting = new Map<string, TranscriptRow>();
  let agentSpeaks = false;
  let callsTool = false;
  for (const entry of entries) {
    const caller =
      entry.kind === "toolResult" && !entry.gapBefore && !entry.firstKept && awaiting.get(entry.toolCallId);
    if (caller) {
      caller.results.set(entry.toolCallId, entry);
      awaiting.delete(entry.toolCallId);
      continue;
    }
    const last = rows.at(-1);
    const joinsLast = last && isHiddenNote(last.entry) && last.entry.state === entry.state;
    if (joinsLast && isHiddenNote(entry) && !entry.gapBefore && !entry.firstKept) {
      last.notes.push(entry);
      continue;
    }
    const row: TranscriptRow = {
      entry,
      results: new Map(),
      notes: [],
      opensTurn: entry.kind === "assistant" && !agentSpeaks,
    };
    rows.push(row);
    if (entry.kind === "assistant") callsTool = entry.blocks.some(({ type }) => type === "toolCall");
    // A reminder that comes with a tool's result does not end the agent's turn.
    const isAside = entry.kind === "event" || entry.kind === "toolResult" || (entry.kind === "note" && callsTool);
    if (!isAside) agentSpeaks = entry.kind === "assistant";
    for (const block of getBlocks(entry)) if (block.type === "toolCall") awaiting.set(block.id, row);
  }
  return rows;
}
