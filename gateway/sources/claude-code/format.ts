import type { Entry, Facts } from "../../conversation/entry.ts";
import {
  type Follower,
  type Format,
  parseTimestamp,
  type StoredRecord,
  toNodeLink,
} from "../../conversation/format.ts";
import { isThought, type Message, toolCallsOf } from "../../conversation/message.ts";
import type { NodeLink, Tree, TreeNode } from "../../conversation/tree.ts";
import { asArray, asNumber, asRecord, asString } from "../../shared/json.ts";
import { type Earlier, readClearings } from "./clearings.ts";
import { decodeRecord } from "./decode.ts";

const TRIGGERS: Record<string, string> = { manual: "manual", auto: "threshold" };
const BRIDGED_MS = 5000;

export const claudeCodeFormat: Format = {
  id: "claude-code",
  /** There is no header, but nearly every line names its session. */
  readHeader(record) {
    const { type, sessionId, leafUuid, messageId, cwd } = record;
    if (typeof type !== "string" || typeof (sessionId ?? leafUuid ?? messageId ?? record.uuid) !== "string")
      return undefined;
    return { version: 3, id: asString(sessionId), time: parseTimestamp(record), cwd: asString(cwd) };
  },
  decode: decodeRecord,
  follow,
};

/**
 * Lines that make one straight run, whatever their links say. Each result of parallel calls hangs from its own call,
 * which leaves all but one off the chain, yet the model gets them all. So a link to any line means the run's end.
 */
interface Run {
  endId: string | null | undefined;
  /** The reply whose parts and results these are. */
  replyId?: string;
  /** Its part that holds the usage so far. */
  counted?: TreeNode;
  /** Its parts whose calls have no result yet, by call. */
  unanswered?: Map<string, TreeNode>;
  /** Its parts that only think, and those that say or call something. */
  thoughts?: TreeNode[];
  answers?: TreeNode[];
}

/** A compaction's boundary line, until its summary follows. */
interface Boundary {
  uuid: string;
  metadata: StoredRecord;
  /** What was attached in between. */
  leadingIds: string[];
}

function follow(tree: Tree): Follower {
  const runs = new Map<string, Run>();
  const statedParents = new Map<string, unknown>();
  /** Lines that were put after the latest because their parent was missing, by that parent. */
  const orphans = new Map<string, TreeNode>();
  const toolNames = new Map<string, string>();
  const earlier: Earlier = { firstThoughts: new Map(), callIds: new Set() };
  /** What the last compaction kept, for as long as a fork's copies of those lines may follow. */
  let mayBeCopied: Set<unknown> | undefined;
  let latest: Run = { endId: tree.partial ? undefined : null };
  let previous: StoredRecord = {};
  let boundary: Boundary | undefined;

  const runEndingAt = (id: string | undefined): Run =>
    id === undefined ? { endId: null } : (runs.get(id) ?? { endId: id });

  /** Files often name a parent that was never written. Claude Code takes the line before, if that is recent. */
  function findBridgedParent(record: StoredRecord): string | undefined {
    const { parentUuid } = record;
    if (typeof parentUuid !== "string" || runs.has(parentUuid) || tree.partial) return undefined;
    return (parseTimestamp(record) ?? Number.NaN) - (parseTimestamp(previous) ?? Number.NaN) <= BRIDGED_MS
      ? parentUuid
      : undefined;
  }

  function chooseRun(record: StoredRecord, entries: Entry[]): Run {
    if (typeof record.uuid !== "string" || record.parentUuid === undefined) return latest;
    if (record.subtype === "compact_boundary") {
      const before = asString(record.logicalParentUuid) ?? "";
      // "Summarize from here" names the last line that it keeps. A fork names one that it did not copy.
      const isPartial = asRecord(record.compactMetadata).messagesSummarized !== undefined;
      return { endId: (isPartial || !(runs.has(before) || tree.partial) ? latest : runEndingAt(before)).endId };
    }
    const run = findBridgedParent(record) ? { ...latest } : runEndingAt(asString(record.parentUuid));
    const role = entries[0]?.message?.role;
    const replyId = role === "assistant" ? (asString(asRecord(record.message).id) ?? record.uuid) : undefined;
    const goesOn = role === "assistant" ? replyId === run.replyId : role !== "user" && role !== "compactionSummary";
    if (goesOn) return run;
    // Once the conversation has gone on without its result, a call is not sent.
    for (const node of run.unanswered?.values() ?? []) setExcluded(node, true);
    settleThoughts(run);
    return { endId: run.endId, replyId };
  }

  /** Recent releases record a rewind at once. In others, only the next prompt shows it. */
  function rewindTo(uuid: string | undefined): void {
    latest = uuid === undefined ? { endId: null } : (runs.get(uuid) ?? (tree.partial ? { endId: undefined } : latest));
    tree.returnTo(latest.endId);
  }

  return (record, place) => {
    if (typeof record.type !== "string") return false;
    const entries = decodeRecord(record, place);
    const uuid = asString(record.uuid);
    if (record.type === "last-prompt" && record.explicit === true) rewindTo(asString(record.leafUuid));
    if (uuid === undefined && entries.length === 0) return true;
    if (uuid !== undefined && mayBeCopied && (mayBeCopied.has(uuid) || runs.has(uuid))) {
      runs.set(uuid, latest);
      return true;
    }
    if (!boundary && entries.length > 0) mayBeCopied = undefined;
    // A resume can write old lines again.
    if (uuid !== undefined && runs.has(uuid) && statedParents.get(uuid) === record.parentUuid) return true;
    const lostParent = findBridgedParent(record);
    const run = chooseRun(record, entries);
    if (uuid !== undefined) {
      runs.set(uuid, run);
      statedParents.set(uuid, record.parentUuid);
      previous = record;
    }
    // The oldest releases kept a sub-agent's lines in its parent's file.
    const isSubagents = record.isSidechain === true && record.agentId === undefined;
    const isLateNote =
      run !== latest && run.replyId !== undefined && !lostParent && entries.every(({ message }) => !message);
    const child = orphans.get(uuid ?? "");
    const side = isSubagents || isLateNote || child !== undefined;
    if (uuid !== undefined && record.subtype === "compact_boundary") {
      boundary = { uuid, metadata: asRecord(record.compactMetadata), leadingIds: [] };
      // A whole tree knows a copy by its original. Without that original, the copy is all there is.
      mayBeCopied = new Set(tree.partial ? asArray(asRecord(boundary.metadata.preservedMessages).uuids) : []);
    }
    const clears = readClearings(record, entries, earlier);
    for (const entry of entries) {
      const link: NodeLink = { ...toNodeLink(entry), parentId: run.endId, side, unknown: false };
      const { message } = entry;
      if (entry.type === "compaction") {
        // A tail that lacks the boundary cannot tell what was kept, so it names an entry that it lacks.
        if (boundary) Object.assign(link, describeCompaction(boundary));
        else if (tree.partial) link.keptIds = { before: [""], after: [] };
        boundary = undefined;
      } else if (message?.role === "toolResult") {
        link.facts = { toolName: toolNames.get(message.toolCallId) };
        toolNames.delete(message.toolCallId);
      } else if (message?.role === "assistant") {
        for (const { id, name } of toolCallsOf(message)) toolNames.set(id, name);
      }
      if (clears && entry === entries[0]) link.facts = { ...link.facts, clears };
      boundary?.leadingIds.push(entry.id);
      const node = tree.add(link, place);
      if (lostParent && lostParent !== uuid && !orphans.has(lostParent)) orphans.set(lostParent, node);
      if (message) notePart(run, message, node);
      if (run.replyId && run.thoughts?.[0] === node) earlier.firstThoughts.set(run.replyId, node.id);
      if (message?.blocks.some(({ type }) => type === "image")) earlier.lastWithImage = node.id;
      if (node.reportedTokens > 0) {
        // Each part repeats the usage, and only the last has the true output.
        if (run.counted)
          Object.assign(run.counted, { reportedTokens: 0, facts: { ...run.counted.facts, usage: null } });
        run.counted = node;
      }
      if (!isLateNote) run.endId = entry.id;
      if (!side) latest = run;
    }
    if (child && entries.length > 0) {
      child.parentId = run.endId;
      tree.unlinked.push(child);
    }
    return true;
  };

  function describeCompaction({ uuid, metadata, leadingIds }: Boundary): Partial<NodeLink> {
    const facts: Facts = {
      trigger: TRIGGERS[asString(metadata.trigger) ?? ""],
      tokensBefore: asNumber(metadata.preTokens),
      tokensAfter: asNumber(metadata.postTokens),
    };
    const { anchorUuid, uuids } = asRecord(metadata.preservedMessages);
    const { headUuid, tailUuid } = asRecord(metadata.preservedSegment);
    if (uuids === undefined && typeof headUuid === "string")
      return { facts, firstKeptId: headUuid, lastKeptId: asString(tailUuid) };
    const preserved = asArray(uuids).flatMap((id) => {
      if (typeof id !== "string") return [];
      // A line that is unknown here lies before a tail, or in a fork follows the summary anyway.
      if (!runs.has(id)) return tree.partial ? id : [];
      return tree.has(id) ? id : [];
    });
    const keepsHead = anchorUuid === uuid;
    return {
      facts,
      keptIds: { before: keepsHead ? [...preserved, ...leadingIds] : leadingIds, after: keepsHead ? [] : preserved },
    };
  }
}

function notePart(run: Run, message: Message, node: TreeNode): void {
  const [block, ...others] = message.blocks;
  if (message.role === "toolResult") {
    const call = run.unanswered?.get(message.toolCallId);
    if (call) setExcluded(call, false);
    run.unanswered?.delete(message.toolCallId);
  } else if (isThought(message)) run.thoughts = [...(run.thoughts ?? []), node];
  else if (message.role === "assistant" && message.sentAsIs) run.answers = [...(run.answers ?? []), node];
  if (block?.type === "toolCall" && others.length === 0)
    run.unanswered = (run.unanswered ?? new Map()).set(block.id, node);
  settleThoughts(run);
}

/** Thinking is sent only with the words or the call that it led to. */
function settleThoughts({ thoughts, answers = [] }: Run): void {
  for (const node of thoughts ?? [])
    setExcluded(
      node,
      answers.every(({ facts }) => facts?.excluded),
    );
}

function setExcluded(node: TreeNode, isExcluded: boolean): void {
  if (isExcluded !== Boolean(node.facts?.excluded)) node.facts = { ...node.facts, excluded: isExcluded || undefined };
}
