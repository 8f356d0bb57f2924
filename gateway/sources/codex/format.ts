import type { Entry } from "../../conversation/entry.ts";
import {
  type Follower,
  type Format,
  parseTimestamp,
  type RecordPlace,
  type StoredRecord,
  toNodeLink,
} from "../../conversation/format.ts";
import { type FileChange, toolCallsOf, type Usage } from "../../conversation/message.ts";
import type { NodeLink, Tree, TreeNode } from "../../conversation/tree.ts";
import { asNumber, asRecord, asString } from "../../shared/json.ts";
import { readUsage } from "./billing.ts";
import { decodeRecord } from "./decode.ts";

export const codexFormat: Format = {
  id: "codex",
  readHeader(record) {
    const isBare = record.type === undefined && "instructions" in record;
    if (record.type !== "session_meta" && !isBare) return undefined;
    const meta = isBare ? record : asRecord(record.payload);
    const isSubagent = asRecord(meta.source).subagent !== undefined;
    return { version: 3, id: asString(meta.id), time: parseTimestamp(meta), cwd: asString(meta.cwd), isSubagent };
  },
  decode: decodeRecord,
  follow,
};

/** An entry of the thread as it now stands. */
interface Step {
  id: string;
  ordinal: number;
  startsTurn: boolean;
}

/** A rollout is a list, in which a revert or a rollback returns to an earlier place. Here that leaves a branch. */
function follow(tree: Tree): Follower {
  const steps: Step[] = [];
  const calls = new Map<string, { name: string; node: TreeNode }>();
  let model: string | undefined;
  let changes: FileChange[] = [];
  /** The last part of a reply, until its usage follows. */
  let uncounted: TreeNode | undefined;
  /** A call that left no reply, which is the one that writes an encrypted summary. */
  let unclaimed: Usage | undefined;
  let lastUsage: Usage | undefined;
  const usageMemory = {};
  let isUsersTurn = false;

  function returnTo(length: number): void {
    if (length === steps.length) return;
    steps.length = length;
    uncounted = undefined;
    tree.returnTo(steps.at(-1)?.id ?? (tree.partial ? undefined : null));
  }

  function count(usage: Usage | undefined): void {
    if (!usage) return;
    lastUsage = usage;
    if (uncounted)
      Object.assign(uncounted, {
        reportedTokens: usage.prompt + usage.output,
        facts: { ...uncounted.facts, model, usage },
      });
    else unclaimed = usage;
    uncounted = undefined;
  }

  function noteEvent(event: StoredRecord): void {
    const item = asRecord(event.item);
    if (event.type === "task_started") isUsersTurn = false;
    else if (event.type === "patch_apply_end" && event.success !== false) noteChanges(event.changes);
    else if (item.type === "FileChange" && item.status === "completed") noteChanges(item.changes);
    else if (event.type === "thread_rolled_back") {
      let length = steps.length;
      for (let turns = asNumber(event.num_turns) ?? 0; turns > 0 && length > 0; )
        if (steps[--length]?.startsTurn) turns--;
      returnTo(length);
    }
    if (lastUsage) lastUsage.window ??= asNumber(asRecord(event.info).model_context_window);
  }

  function noteChanges(byPath: unknown): void {
    for (const [path, change] of Object.entries(asRecord(byPath))) {
      const { type, move_path: movedTo } = asRecord(change);
      changes.push({ path, deleted: type === "delete" || typeof movedTo === "string" || undefined });
      if (typeof movedTo === "string") changes.push({ path: movedTo });
    }
  }

  function add(entry: Entry, link: NodeLink, record: StoredRecord, place: RecordPlace): TreeNode {
    const startsTurn = entry.message?.role === "user";
    isUsersTurn ||= startsTurn;
    steps.push({ id: entry.id, ordinal: asNumber(record.ordinal) ?? 0, startsTurn });
    return tree.add({ ...link, unknown: false }, place);
  }

  function addCompaction(entries: Entry[], record: StoredRecord, place: RecordPlace): void {
    const at = entries.findIndex(({ type }) => type === "compaction");
    const [compaction, ids] = [entries[at] as Entry, entries.map(({ id }) => id)];
    // It names no trigger. One in a turn of the user was not asked for.
    const trigger = isUsersTurn ? "threshold" : undefined;
    const facts = { usage: unclaimed, model, trigger };
    const keptIds = { before: ids.slice(0, at), after: ids.slice(at + 1) };
    const node = add(compaction, { ...toNodeLink(compaction), facts, keptIds }, record, place);
    for (const copy of entries) if (copy !== compaction) tree.addCopy(toNodeLink(copy), node);
    [uncounted, unclaimed] = [undefined, undefined];
  }

  function addItem(entry: Entry, record: StoredRecord, place: RecordPlace): void {
    const { message } = entry;
    const link = toNodeLink(entry);
    if (message?.role === "toolResult") {
      const call = calls.get(message.toolCallId);
      link.facts = { toolName: call?.name, changes };
      // What was reported, with whole paths, takes the place of what the call asked for.
      if (call && changes.length > 0) call.node.facts = { ...call.node.facts, changes: [] };
      calls.delete(message.toolCallId);
      changes = [];
    } else if (message?.role === "assistant") {
      link.facts = { model };
    }
    const node = add(entry, link, record, place);
    for (const { id, name } of message ? toolCallsOf(message) : []) calls.set(id, { name, node });
    if (message?.role === "assistant") uncounted = node;
    else if (message?.role === "user") [uncounted, unclaimed] = [undefined, undefined];
  }

  return (record, place) => {
    const payload = asRecord(record.payload);
    if (typeof payload.model === "string") model = `openai/${payload.model}`;
    count(readUsage(record, usageMemory));
    if (record.type === "event_msg") noteEvent(payload);
    else if (record.type === "session_meta") {
      const end = asNumber(asRecord(payload.history_base).end_ordinal_exclusive);
      if (end !== undefined) returnTo(steps.findLastIndex(({ ordinal }) => ordinal < end) + 1);
    }
    const entries = decodeRecord(record, place);
    if (record.type === "compacted") addCompaction(entries, record, place);
    else for (const entry of entries) addItem(entry, record, place);
    return typeof (record.type ?? record.record_type) === "string" || "instructions" in record;
  };
}
