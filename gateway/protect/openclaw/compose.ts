import { contextSpan, listContextNodes } from "../../conversation/context.ts";
import { proseOf, speechOf } from "../../conversation/message.ts";
import type { TreeNode } from "../../conversation/tree.ts";
import type { Choices } from "../../ledger/choices.ts";
import { Notes } from "../../ledger/notes.ts";
import type { OwnChoices } from "../../ledger/rule-store.ts";
import { type History, readHistory } from "../../rules/history.ts";
import { type HistoryPosition, readLineageChoices, traceLineage } from "../../rules/lineage.ts";
import { listRetired } from "../runtime/reading.ts";
import { composeText } from "../runtime/text.ts";
import type { Composed } from "./home-reader.ts";

const NEVER = new AbortController().signal;

interface Terms {
  limit: number;
  /** The session's last reset. */
  since?: number;
  /** The last entry before a compaction that left none of its own. */
  markedId?: string;
}

export function readNotesAt(place: HistoryPosition, leafId: string | null | undefined): Promise<History> {
  return readHistory({ ...place, leafId }, { signal: NEVER });
}

/** The text for a conversation as of its last compaction or reset. What was said since is in the context anyway. */
export async function composeFor(
  place: HistoryPosition,
  { limit, since, markedId }: Terms,
  readChoices: (own: OwnChoices) => Choices,
): Promise<Composed> {
  const { transcript } = place;
  const span = await transcript.query((tree) => contextSpan(tree));
  const { boundary, later } = span;
  const marked = later.find(({ id }) => id === markedId);
  const point = marked ?? boundary;
  const entry = point && (await transcript.get(point.id));
  // A compaction of Tidemark's own has the ledger in its summary.
  const hasLedger = entry?.type === "compaction" && entry.ours !== undefined;
  const notes = hasLedger ? new Notes() : (await readNotesAt(place, point?.id ?? null)).notes;
  const inTranscript = await readLineageChoices(await traceLineage(place, () => true));
  const choices = readChoices({ inTranscript, since });

  const words: string[] = [];
  const remembered = listContextNodes({ ...span, later: [] }).filter(
    ({ type, detail }) => type !== "message" || detail === "user",
  );
  for await (const { message } of transcript.read(remembered))
    if (message) words.push(speechOf(message)?.text ?? proseOf(message));
  const carried = words.join("\n");
  // What another engine has kept is not known.
  const compaction = { id: point?.id ?? "", time: (marked ? undefined : entry?.time) ?? since ?? 0 };
  const retired = listRetired(choices, { compaction, carried, told: [] });
  const delivery = await composeText({ notes, choices, limit, retired, withRequest: false });

  const isCompacted = marked !== undefined || boundary?.type === "compaction";
  const isAnswered = (nodes: TreeNode[]): boolean =>
    nodes.slice(nodes.findIndex(({ id }) => id === markedId) + 1).some(({ detail }) => detail === "assistant");
  const request = isCompacted && !isAnswered(later) ? await composeOpenRequest(notes, carried, limit) : undefined;
  return {
    sessionId: place.sessionId,
    point: `${place.sessionId} ${point?.id}`,
    follows: isCompacted ? "compaction" : "reset",
    delivery: { ...delivery, compactionId: boundary?.type === "compaction" ? boundary.id : undefined },
    request,
    async isCurrent(): Promise<boolean> {
      const now = await transcript.query((tree) => contextSpan(tree));
      return now.boundary?.id === boundary?.id && !(request && isAnswered(now.later));
    },
  };
}

/** Apart from the rules, since a request, which may be a bystander's, must not have the system prompt's standing. */
async function composeOpenRequest(
  { progress, messages }: Notes,
  carried: string,
  limit: number,
): Promise<string | undefined> {
  const asked = progress.requests.flatMap((id) => messages.get(id) ?? []);
  if (asked.every(({ text }) => carried.includes(text))) return undefined;
  const notes = new Notes({ progress, messages: asked.map((message) => ({ ...message, statements: [], quoted: [] })) });
  return (await composeText({ notes, choices: new Map(), limit })).text || undefined;
}
