import type { TranscriptAddress } from "../../contract/method.ts";
import { contextSpan } from "../../conversation/context.ts";
import { type Message, toolCallsOf } from "../../conversation/message.ts";
import type { TreeNode } from "../../conversation/tree.ts";
import type { Core } from "../../core.ts";
import { newSessionKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { resolveWindow } from "../../sessions/window.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import type { StoredEntry } from "../../sources/session-format/stored-entry.ts";
import { previewOf } from "../../text.ts";
import { findTranscriptAt } from "../../views/context/rotations.ts";
import { forkFields } from "../store/carry-over.ts";
import { estimatedUsage, type SessionRow } from "../store/row.ts";
import type { LifecycleCore } from "./feature.ts";

const MAX_INHERITED_TOKENS = 100_000;

/** A new session that holds one whole branch of a transcript. */
export async function forkSession(core: LifecycleCore, address: TranscriptAddress, entryId?: string): Promise<Session> {
  const { session, transcript: opened } = await core.sessions.open(address);
  const transcript = await findTranscriptAt(core.sessions, session, opened, entryId);
  const tree = await transcript.whole();
  const at = entryId ?? tree.leafId;
  const branch = [...tree.ancestry(at)].reverse();
  const { title } = await core.listing.summaryOf(session);
  return createFork(core, newSessionKey(session.agentId), transcript, branch, {
    ...forkFields(session.row),
    ...estimatedUsage((await core.meter.measure(transcript, at)).tokens || undefined),
    parentSessionKey: session.key,
    displayName: `Fork of ${previewOf(title.replace(/^Fork of /, ""), 70)}`,
    lastInteractionAt: core.now(),
  });
}

/**
 * A thread or a sub-agent starts with its parent's context, or with none if that is too large. What was compacted
 * away is not copied: the parent's transcript is on the child's timeline.
 */
export async function startChild(
  core: LifecycleCore,
  key: string,
  parent: Session,
  own: Partial<SessionRow>,
): Promise<Session> {
  const fields = { ...forkFields(parent.row), parentSessionKey: parent.key, ...own };
  const transcript = core.sessions.transcriptOf(parent);
  const { tokens, messages, model } = await core.meter.measure(transcript);
  const { window = MAX_INHERITED_TOKENS } = await resolveWindow(
    core,
    { ...parent, row: { ...parent.row, ...own } },
    model,
  );
  if (messages.length === 0 || tokens > Math.min(MAX_INHERITED_TOKENS, window)) {
    return core.writer.create(key, {}, fields);
  }
  const unfinished = unfinishedCall(messages);
  const nodes = await transcript.query((tree) => {
    const { kept, boundary, later } = contextSpan(tree, unfinished && (tree.get(unfinished).parentId ?? null));
    return [...kept, ...(boundary ? [boundary] : []), ...later];
  });
  return createFork(core, key, transcript, nodes, { ...fields, ...estimatedUsage(tokens) });
}

function createFork(
  core: Pick<Core, "writer">,
  key: string,
  transcript: Transcript,
  nodes: TreeNode[],
  fields: Partial<SessionRow>,
): Promise<Session> {
  const seed = { parentSession: transcript.source.location, entries: inOneLine(transcript.stream(nodes)) };
  const compactionCount = nodes.filter(({ type }) => type === "compaction").length;
  return core.writer.create(key, seed, { ...fields, compactionCount, forkedFromParent: true });
}

/** The reply whose tool calls are still running, such as the one that starts a sub-agent. */
function unfinishedCall(messages: readonly Message[]): string | undefined {
  const at = messages.findLastIndex(({ role }) => role !== "toolResult");
  const last = messages[at];
  return last && toolCallsOf(last).length > messages.length - 1 - at ? last.entryId : undefined;
}

/** Keeps each entry's id, which compactions and pins refer to. */
async function* inOneLine(entries: AsyncIterable<StoredEntry>): AsyncGenerator<StoredEntry> {
  let parentId: string | null = null;
  for await (const { appendMode: _side, ...entry } of entries) {
    yield { ...entry, parentId };
    parentId = entry.id;
  }
}
