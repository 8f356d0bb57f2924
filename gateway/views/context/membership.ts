import type { EntryState } from "../../contract/transcript.ts";
import { hasRepeatedCalls } from "../../conversation/clearings.ts";
import { buildContextMessages, type ContextSpan, contextSpan } from "../../conversation/context.ts";
import type { Entry } from "../../conversation/entry.ts";
import { proseOf } from "../../conversation/message.ts";
import { givesMessage, type Tree, type TreeNode } from "../../conversation/tree.ts";
import type { OpenedTranscript, SessionDirectory } from "../../sessions/directory.ts";
import type { Session } from "../../sessions/sources.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { applyHygiene } from "./hygiene.ts";
import { rebuildContext } from "./rebuild.ts";
import { findEarlierStretches } from "./rotations.ts";

/** By entry id. An entry that is missing is outside the context. */
export type EntryStates = Map<string, EntryState>;

/** Entries that the caller has already read from the same transcript, by id. */
type EntriesAtHand = ReadonlyMap<string, Entry>;

const NOT_A_MESSAGE = "a log entry, not a message";

/**
 * Where entries of any transcript or branch stand to the session's next request. With `at`, to the context of
 * their own transcript at that entry.
 */
export async function findEntryStates(
  sessions: SessionDirectory,
  { session, transcript, current }: OpenedTranscript,
  ids: readonly string[],
  at?: string,
  atHand?: EntriesAtHand,
): Promise<EntryStates> {
  if (current || at) return findStatesIn(transcript, ids, at, atHand);
  const present = sessions.transcriptOf(session);
  const states: EntryStates = new Map();
  for (const { transcript: earlier, leafId } of await findEarlierStretches(sessions, session, present)) {
    for (const [id, state] of summarisedAmong(await earlier.whole(), leafId, ids)) states.set(id, state);
  }
  // A successor or a continued transcript holds copies, under the same ids.
  return new Map([...states, ...(await findStatesIn(present, ids))]);
}

/** Reads only as much of the context as these entries depend on, so that a page of the tail stays cheap. */
export async function findStatesIn(
  transcript: Transcript,
  ids: readonly string[],
  at?: string,
  atHand: EntriesAtHand = new Map(),
): Promise<EntryStates> {
  const wanted = new Set(ids);
  const { span, summarised } = await transcript.query((tree) => {
    const unseen = new Set(ids);
    const span = contextSpan(tree, at, (node) => {
      unseen.delete(node.id);
      return unseen.size === 0 && opensExchange(node);
    });
    const { boundary, kept } = span;
    for (const node of [...kept, ...(boundary ? [boundary] : [])]) unseen.delete(node.id);
    return { span, summarised: boundary?.type === "compaction" ? summarisedAmong(tree, boundary.id, unseen) : [] };
  });
  const omissions = await omissionsAmong(transcript, span, wanted, at, atHand);
  const states: EntryStates = new Map(summarised);
  for (const id of await findCopied(transcript, span, [...states.keys()])) states.set(id, { state: "context" });
  const { boundary, kept, later } = span;
  for (const node of [...kept, ...(boundary ? [boundary] : []), ...later].filter(({ id }) => wanted.has(id))) {
    const firstKept = node === kept[0] || undefined;
    if (node.type === "compaction") {
      states.set(node.id, { state: node === boundary || boundary?.keptIds ? "context" : "summarised", firstKept });
    } else {
      const omitted = omissions.has(node.id) ? omissions.get(node.id) : NOT_A_MESSAGE;
      states.set(node.id, { state: omitted ? "outside" : "context", omitted, firstKept });
    }
  }
  return states;
}

/** The compactions that the present context has been through, which leaves out those that were undone. */
export async function countCompactions(
  sessions: SessionDirectory,
  session: Session,
  current: Transcript,
): Promise<number> {
  const ids = new Set<string>();
  const present = { transcript: current, leafId: (await current.whole()).leafId };
  for (const { transcript, leafId } of [present, ...(await findEarlierStretches(sessions, session, current))]) {
    for (const { id, type } of (await transcript.whole()).ancestry(leafId, true)) {
      if (type === "reset") return ids.size;
      if (type === "compaction") ids.add(id);
    }
  }
  return ids.size;
}

/** Those of the entries that lie on the line to `endId`, since its last reset. */
function summarisedAmong(tree: Tree, endId: string | null, ids: Iterable<string>): [string, EntryState][] {
  const unseen = new Set(ids);
  const found: [string, EntryState][] = [];
  if (unseen.size === 0) return found;
  for (const node of tree.ancestry(endId, true)) {
    if (node.type === "reset") break;
    if (unseen.delete(node.id)) found.push([node.id, { state: "summarised" }]);
    if (unseen.size === 0) break;
  }
  return found;
}

/** Those of the user's messages that the last compaction holds a whole copy of. */
async function findCopied(transcript: Transcript, { boundary, kept }: ContextSpan, ids: string[]): Promise<string[]> {
  const isUsers = ({ detail }: TreeNode): boolean => detail === "user";
  const copies = kept.filter((node) => node.parentId === boundary?.id && isUsers(node));
  if (copies.length === 0 || ids.length === 0) return [];
  const [texts, found] = [new Set<string>(), [] as string[]];
  for await (const { message } of transcript.read(copies)) if (message) texts.add(proseOf(message));
  const said = await transcript.query((tree) => ids.map((id) => tree.get(id)).filter(isUsers));
  for await (const { id, message } of transcript.read(said)) if (message && texts.has(proseOf(message))) found.push(id);
  return found;
}

function opensExchange(node: TreeNode): boolean {
  return givesMessage(node) && node.detail !== "toolResult";
}

/** For each wanted message, why hygiene leaves it out, if it does. Hygiene judges a message by its neighbours. */
async function omissionsAmong(
  transcript: Transcript,
  span: ContextSpan,
  wanted: ReadonlySet<string>,
  at: string | undefined,
  atHand: EntriesAtHand,
): Promise<Map<string, string | undefined>> {
  const all = [...span.kept, ...span.later];
  const line = all.filter(givesMessage);
  const first = line.findIndex(({ id }) => wanted.has(id));
  if (first < 0) return new Map();
  const start = Math.max(0, line.slice(0, first + 1).findLastIndex(opensExchange));
  const neighbours = new Set(line.slice(start, line.findLastIndex(({ id }) => wanted.has(id)) + 2));
  // An edit may hide any message before it.
  const needed = all.filter((node) => neighbours.has(node) || node.type === "context_edit");
  const byId = new Map(atHand);
  for await (const entry of transcript.read(needed.filter(({ id }) => !atHand.has(id)))) byId.set(entry.id, entry);
  const entries = needed.map(({ id }) => byId.get(id) as Entry);
  let messages = buildContextMessages(span, entries);
  let { omitted } = applyHygiene(messages);
  // A result's call is nearly always right before it. But it may be anywhere earlier, as may a call that is repeated.
  const lacksCall = messages.some(
    ({ role, entryId }) => role === "toolResult" && wanted.has(entryId) && omitted.has(entryId),
  );
  if (lacksCall || hasRepeatedCalls(all)) {
    ({ messages } = await rebuildContext(transcript, at));
    ({ omitted } = applyHygiene(messages));
  }
  const sent = new Set(messages.map(({ entryId }) => entryId));
  const stored = entries.filter(({ message }) => message);
  return new Map(stored.map(({ id }) => [id, sent.has(id) ? omitted.get(id) : "hidden by a later edit"]));
}
