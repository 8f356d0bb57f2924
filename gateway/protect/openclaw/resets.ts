import type { Choice, Choices } from "../../ledger/choices.ts";
import { listRules } from "../../ledger/rule-list.ts";
import { storeLedger } from "../../ledger/stored.ts";
import { type Carried, keepLastingRules } from "../../rules/carry.ts";
import type { HistoryPosition } from "../../rules/lineage.ts";
import { readNotesAt } from "./compose.ts";

/** A reset that OpenClaw made by itself, and the conversation that it ended. */
export interface AutomaticReset {
  id: string;
  leafId: string | null;
  /** When that conversation began. */
  since?: number;
}

/** The daily and idle resets since the last /new that nothing has been carried over yet, oldest first. */
export async function listUncrossedResets({ transcript, carried }: HistoryPosition): Promise<AutomaticReset[]> {
  const resets: AutomaticReset[] = [];
  for (;;) {
    const later = resets.at(-1);
    const found = await transcript.query((tree) => {
      for (const node of tree.ancestry(later ? later.leafId : tree.leafId))
        if (node.type === "reset") return { id: node.id, leafId: tree.parentOf(node)?.id ?? null };
      return undefined;
    });
    const entry = found && (await transcript.get(found.id));
    if (later) later.since = (entry ?? (await transcript.header()))?.time;
    const isAutomatic = entry?.type === "reset" && (entry.reason === "daily" || entry.reason === "idle");
    if (!found || !isAutomatic || found.id === carried?.into || resets.some(({ id }) => id === found.id))
      return resets.reverse();
    resets.push(found);
  }
}

/** The rules in force at the end of a conversation, and the user's choices in it. */
export async function carryOver(
  ended: HistoryPosition,
  into: string,
  settle: (inTranscript: Choice[]) => Choices,
): Promise<Carried> {
  const history = await readNotesAt(ended, ended.leafId);
  const choices = settle(history.choices);
  const notes = keepLastingRules(history.notes, choices);
  const rules = listRules(notes, choices);
  return { into, state: storeLedger({ notes, rules, choices, items: [], tail: new Set(), budget: 0 }) };
}
