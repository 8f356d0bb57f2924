import { GatewayError, messageOf } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import type { Session } from "../../sessions/sources.ts";
import { asRecord } from "../../shared/json.ts";
import type { SpeechMark } from "../../sources/session-format/speech.ts";
import { type NewEntry, newEntryId } from "../../sources/session-format/stored-entry.ts";
import { requireOpen } from "../store/writer.ts";
import type { KeptMessage } from "./inbox.ts";
import { answer } from "./loop.ts";
import { tidyAfterTurn } from "./make-room.ts";
import { measureFixed, requireFit } from "./prompt.ts";
import type { Work } from "./queue.ts";
import { mayDeliver } from "./send-policy.ts";
import { setUpTurn } from "./set-up.ts";
import { unfinishedTurn } from "./standing.ts";
import type { AgentParts, Turn, TurnRequest } from "./turn.ts";

export interface Conversation extends Omit<TurnRequest, "key" | "turnId" | "signal"> {
  /** The id that its sender gave it. */
  messageId?: string;
  /** Takes the place of this message of the user's, on a new branch. */
  replaces?: string;
  /** Adds no message, and takes up the turn that did not finish. */
  resumes?: boolean;
}

async function imagesOf({ sessions }: Core, session: Session, entryId: string): Promise<TurnRequest["images"]> {
  const { message } = await sessions.transcriptOf(session).get(entryId);
  if (message?.role !== "user")
    throw new GatewayError("invalid", "Only a message of the user's can be edited and sent again.");
  return message.blocks.filter((block) => block.type === "image");
}

function userEntry(core: Core, content: unknown, mark: SpeechMark & { turnId?: string }): NewEntry {
  return { type: "message", message: { role: "user", content, timestamp: core.now(), tidemark: mark } };
}

function contentOf(text: string, images: TurnRequest["images"] = []): unknown[] {
  return [...(text.trim() ? [{ type: "text", text }] : []), ...images.map((image) => ({ ...image, type: "image" }))];
}

function markOf({ source, origin }: Pick<Conversation, "source" | "origin">): SpeechMark {
  return { origin: source, sender: origin?.group ? (origin.sender ?? origin.peer) : undefined };
}

async function leaveBehind({ lifecycle }: AgentParts, key: string, entryId: string): Promise<void> {
  await lifecycle.branchInLane(key, { before: entryId }).catch((error) => {
    if (!(error instanceof GatewayError && error.code === "nothing-to-do")) throw error;
  });
}

function markRunning(core: Core, key: string): Promise<Session> {
  return core.writer.update(key, () => ({ status: "running", startedAt: core.now(), endedAt: undefined }));
}

/** Gives a message that has an id the entry that its receipt names. */
async function withReceipt(
  { core, receipts }: AgentParts,
  { key, messageId }: { key: string; messageId?: string },
  entry: NewEntry,
): Promise<NewEntry> {
  if (!messageId) return entry;
  const { transcriptId } = core.sessions.transcriptOf(await core.sessions.get(key)).source;
  const entryId = newEntryId();
  await receipts.expectEntry({ key, messageId }, { transcriptId, entryId });
  return { ...entry, id: entryId };
}

/** Writes a message that a crash left waiting. It calls no model: the session shows as interrupted. Needs the lane. */
export async function writeKept(parts: AgentParts, kept: KeptMessage): Promise<void> {
  const { core, lifecycle } = parts;
  const { key, turnId, text, origin, replaces } = kept;
  const { session } = await lifecycle.prepareInLane(key, { system: true, origin });
  const transcript = core.sessions.transcriptOf(session);
  // The crash may have come between writing the message and letting its file go.
  const [leaf] = await transcript.entries(
    await transcript.query((tree) => (tree.leafId ? [tree.get(tree.leafId)] : [])),
  );
  if (asRecord(asRecord(leaf?.message).tidemark).turnId === turnId) return;
  const images = replaces ? await imagesOf(core, session, replaces) : kept.images;
  if (replaces) await leaveBehind(parts, key, replaces);
  await markRunning(core, key);
  const entry = userEntry(core, contentOf(text, images), { ...markOf(kept), turnId });
  await core.writer.append(key, [await withReceipt(parts, kept, entry)]);
}

async function checkedContent(
  turn: Turn,
  session: Session | undefined,
  { text, replaces, ...sent }: Conversation,
): Promise<unknown[]> {
  const { core, model, live } = turn;
  const images = (session && replaces ? await imagesOf(core, session, replaces) : sent.images) ?? [];
  if (!text.trim() && images.length === 0) throw new GatewayError("invalid", "The message is empty.");
  if (images.length > 0 && !model.input.includes("image")) live.notify("warning", `${model.ref} cannot see images.`);
  const calibration = core.meter.calibrationOf(model.ref);
  requireFit(model, await core.meter.estimateText(text, calibration), await measureFixed(turn, calibration));
  return contentOf(text, images);
}

/** Readies the session, and puts the message on disk. */
async function begin(
  turn: Turn,
  before: Session | undefined,
  conversation: Conversation,
  content: unknown[] | undefined,
  stopped: AbortSignal,
): Promise<void> {
  const { core, lifecycle, inbox, key, live } = turn;
  const { source, origin, replaces, resumes, fork } = conversation;
  await conversation.beforeTurn?.();
  if (replaces) await leaveBehind(turn, key, replaces);
  const sessionId = resumes ? before?.row.sessionId : conversation.sessionId;
  const { rolledOver } = await lifecycle.prepareInLane(key, {
    system: source !== "person",
    origin,
    sessionId,
    ...fork,
  });
  if (rolledOver)
    live.notify(
      "info",
      `The ${rolledOver} reset started a new conversation. The earlier one is on this session's timeline.`,
    );
  const { row } = await markRunning(core, key);
  // A sub-agent reports to its parent, not to a chat.
  turn.delivers = source === "subagent" || mayDeliver(core.config.get(), key, row);
  if (!turn.delivers)
    live.notify("warning", "The send policy denies delivery in this session; the reply is only in its transcript.");
  if (!content) return;
  const notices = lifecycle.notices.take(key).map((text) => userEntry(core, text, { origin: "notice" }));
  const { turnId } = live.turn;
  const mark = { ...markOf(conversation), turnId: inbox.has(turnId) ? turnId : undefined };
  const entries = [...notices, await withReceipt(turn, { ...conversation, key }, userEntry(core, content, mark))];
  turn.askedIn = (await core.writer.append(key, entries, { signal: stopped })).at(-1)?.id;
  await inbox.release(turnId);
}

/** One whole turn, from the checks that may refuse its message to the housekeeping after its reply. */
export function converse(parts: AgentParts, conversation: Conversation): Work {
  const { core, compaction } = parts;
  const { source, replaces, resumes, fork } = conversation;
  return async (slot) => {
    const { key, live, signal } = slot;
    core.ownership.check();
    const before = await (resumes || replaces ? core.sessions.get(key) : core.sessions.find(key));
    // `beforeTurn` may put a fresh session in its place, and that one is checked when it is prepared.
    if (before && !conversation.beforeTurn) requireOpen(before);
    if (resumes && !(await unfinishedTurn(core, before)))
      throw new GatewayError("nothing-to-do", "The last turn finished, so there is nothing to resume.");
    const turn = await setUpTurn(parts, slot, source, before?.row ?? fork?.fields);
    const content = resumes ? undefined : await checkedContent(turn, before, conversation);
    turn.spared = before !== undefined && (await compaction.wasJustUndone(key));
    // Only Stop takes a person's message back. If the gateway is closing, it is still written, to be resumed later.
    (source === "person" ? slot.stopped : signal).throwIfAborted();
    await begin(turn, before, conversation, content, slot.stopped);
    slot.accepted();

    const result = await core.activities.track({ kind: "turn", key, phase: "Replying" }, () => answer(turn));
    await tidyAfterTurn(turn).catch((error) => {
      if (!signal.aborted) live.notify("warning", messageOf(error));
    });
    return result;
  };
}
