import { GatewayError, messageOf } from "../../../contract/errors.ts";
import type { Core } from "../../../core.ts";
import type { Session } from "../../../sessions/sources.ts";
import { asRecord } from "../../../shared/json.ts";
import type { SpeechMark } from "../../../sources/session-format/speech.ts";
import { type NewEntry, newEntryId } from "../../../sources/session-format/stored-entry.ts";
import { requireOpen } from "../../store/writer.ts";
import { findUnfinishedTurn } from "../queue/chats.ts";
import type { InboxMessage } from "../queue/inbox.ts";
import type { RunningTurn, Work } from "../queue/queue.ts";
import { toSpeechMark } from "../sender.ts";
import { mayDeliver } from "../session-settings.ts";
import { compactAfterTurn } from "./auto-compact.ts";
import { runLoop } from "./loop.ts";
import { measureFixed, requireFit } from "./prompt.ts";
import { type AgentParts, setUpTurn, type Turn, type TurnRequest } from "./turn.ts";

export interface TurnInput extends Omit<TurnRequest, "key" | "turnId" | "signal"> {
  /** The id that its sender gave it. */
  messageId?: string;
  /** Takes the place of this message of the user's, on a new branch. */
  replaces?: string;
  /** Adds no message, and takes up the turn that did not finish. */
  resumes?: boolean;
}

/** One whole turn, from the checks that may refuse its message to the housekeeping after its reply. */
export function answerMessage(parts: AgentParts, input: TurnInput): Work {
  const { core, compaction } = parts;
  const { source, replaces, resumes, fork } = input;
  return async (slot) => {
    const { key, live, signal } = slot;
    core.ownership.check();
    const before = await (resumes || replaces ? core.sessions.get(key) : core.sessions.find(key));
    // `beforeTurn` may put a fresh session in its place, and that one is checked when it is prepared.
    if (before && !input.beforeTurn) requireOpen(before);
    if (resumes && !(await findUnfinishedTurn(core, before)))
      throw new GatewayError("nothing-to-do", "The last turn finished, so there is nothing to resume.");
    const setUp = await setUpTurn(parts, slot, source, before?.row ?? fork?.fields);
    const content = resumes ? undefined : await checkMessage(setUp, before, input);
    const defersCompaction = before !== undefined && (await compaction.wasJustUndone(key));
    // Only Stop takes a person's message back. If the gateway is closing, it is still written, to be resumed later.
    (source === "person" ? slot.stopped : signal).throwIfAborted();
    const { delivers, questionId } = await writeMessage(parts, slot, before, input, content);
    slot.accepted();

    const turn = { ...setUp, delivers };
    const { answer, state } = await core.activities.track({ kind: "turn", key, phase: "Replying" }, () =>
      runLoop(turn, { questionId, defersCompaction }),
    );
    await compactAfterTurn(turn, { ...state, questionId: undefined }).catch((error) => {
      if (!signal.aborted) live.notify("warning", messageOf(error));
    });
    return answer;
  };
}

async function checkMessage(
  turn: Omit<Turn, "delivers">,
  session: Session | undefined,
  { text, replaces, ...sent }: TurnInput,
): Promise<unknown[]> {
  const { core, live } = turn;
  const model = turn.models.current;
  const images = (session && replaces ? await readImages(core, session, replaces) : sent.images) ?? [];
  if (!text.trim() && images.length === 0) throw new GatewayError("invalid", "The message is empty.");
  if (images.length > 0 && !model.input.includes("image")) live.notify("warning", `${model.ref} cannot see images.`);
  const calibration = core.meter.calibrationOf(model.ref);
  requireFit(model, await core.meter.estimateText(text, calibration), await measureFixed(turn, calibration));
  return toContent(text, images);
}

/** Readies the session, and puts the message on disk. */
async function writeMessage(
  parts: AgentParts,
  { key, live, stopped }: RunningTurn,
  before: Session | undefined,
  input: TurnInput,
  content: unknown[] | undefined,
): Promise<{ delivers: boolean; questionId?: string }> {
  const { core, lifecycle, inbox } = parts;
  const { source, origin, replaces, resumes, fork } = input;
  await input.beforeTurn?.();
  if (replaces) await branchBefore(parts, key, replaces);
  const sessionId = resumes ? before?.row.sessionId : input.sessionId;
  const { rolledOver } = await lifecycle.prepareInQueue(key, {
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
  const delivers = source === "subagent" || mayDeliver(core.config.get(), key, row);
  if (!delivers)
    live.notify("warning", "The send policy denies delivery in this session; the reply is only in its transcript.");
  if (!content) return { delivers };
  const notices = lifecycle.notices.take(key).map((text) => userEntry(core, text, { origin: "notice" }));
  const { turnId } = live.turn;
  const mark = { ...toSpeechMark(input), turnId: inbox.has(turnId) ? turnId : undefined };
  const entries = [...notices, await withReceipt(parts, { ...input, key }, userEntry(core, content, mark))];
  const questionId = (await core.writer.append(key, entries, { signal: stopped })).at(-1)?.id;
  await inbox.release(turnId);
  return { delivers, questionId };
}

/**
 * Writes a message that a crash left waiting. It calls no model: the session shows as interrupted.
 * Call it in the session's queue.
 */
export async function writeInboxMessage(parts: AgentParts, kept: InboxMessage): Promise<void> {
  const { core, lifecycle } = parts;
  const { key, turnId, text, origin, replaces } = kept;
  const { session } = await lifecycle.prepareInQueue(key, { system: true, origin });
  const transcript = core.sessions.transcriptOf(session);
  // The crash may have come between writing the message and letting its file go.
  const [leaf] = await transcript.entries(
    await transcript.query((tree) => (tree.leafId ? [tree.get(tree.leafId)] : [])),
  );
  if (asRecord(asRecord(leaf?.message).tidemark).turnId === turnId) return;
  const images = replaces ? await readImages(core, session, replaces) : kept.images;
  if (replaces) await branchBefore(parts, key, replaces);
  await markRunning(core, key);
  const entry = userEntry(core, toContent(text, images), { ...toSpeechMark(kept), turnId });
  await core.writer.append(key, [await withReceipt(parts, kept, entry)]);
}

async function readImages(
  { sessions }: Pick<Core, "sessions">,
  session: Session,
  entryId: string,
): Promise<TurnRequest["images"]> {
  const { message } = await sessions.transcriptOf(session).get(entryId);
  if (message?.role !== "user")
    throw new GatewayError("invalid", "Only a message of the user's can be edited and sent again.");
  return message.blocks.filter((block) => block.type === "image");
}

async function branchBefore({ lifecycle }: AgentParts, key: string, entryId: string): Promise<void> {
  await lifecycle.branchInQueue(key, { before: entryId }).catch((error) => {
    if (!(error instanceof GatewayError && error.code === "nothing-to-do")) throw error;
  });
}

function markRunning(core: Pick<Core, "now" | "writer">, key: string): Promise<Session> {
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

function userEntry(core: Pick<Core, "now">, content: unknown, mark: SpeechMark & { turnId?: string }): NewEntry {
  return { type: "message", message: { role: "user", content, timestamp: core.now(), tidemark: mark } };
}

function toContent(text: string, images: TurnRequest["images"] = []): unknown[] {
  return [...(text.trim() ? [{ type: "text", text }] : []), ...images.map((image) => ({ ...image, type: "image" }))];
}
