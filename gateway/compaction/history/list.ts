import type { CompactionTrigger, HistoryItem } from "../../contract/compaction.ts";
import type { Result } from "../../contract/gateway.ts";
import { contextSpan } from "../../conversation/context.ts";
import type { Compaction, CustomEntry } from "../../conversation/entry.ts";
import { ATTEMPT, FLUSH } from "../../conversation/marks.ts";
import type { TreeNode } from "../../conversation/tree.ts";
import type { Core } from "../../core.ts";
import { parseTranscriptName } from "../../home/store/file-names.ts";
import type { Session } from "../../sessions/sources.ts";
import { listSessionTranscripts, type SessionTranscript } from "../../sessions/timeline.ts";
import { asNumber, asRecord, asString, textIn } from "../../shared/json.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { previewOf } from "../../text.ts";
import { findCheckpoint, ourDetails, readTrigger } from "../stored.ts";

const MAX_ATTEMPTS = 20;
const MAX_ITEMS = 500;
/** Of another program's compactions, this many of the newest are measured; each costs a count of its context. */
const MAX_MEASURED = 10;
const OUTCOMES = ["done", "failed", "skipped", "cancelled"] as const;

interface Found {
  item: HistoryItem;
  transcript: Transcript;
}

/** A session's compactions, failed attempts and memory flushes in all its transcripts, newest first. */
export async function listCompactions(
  core: Pick<Core, "sessions" | "meter">,
  session: Session,
): Promise<HistoryItem[]> {
  const timeline = await listSessionTranscripts(core.sessions, session);
  const live = findLiveParts(timeline);
  const fork = timeline.findLastIndex(({ began }) => began === "fork");
  const found = new Map<string, Found>();
  // An entry copied into several transcripts is judged by the current one, else by the newest live one.
  const weight = (part: SessionTranscript): number => Number(live.has(part)) + Number(part.current);
  for (const part of timeline.toReversed().sort((a, b) => weight(b) - weight(a))) {
    // What a parent did after this session was forked from it is not this session's history.
    const until = timeline.indexOf(part) < fork ? (timeline[fork]?.startedAt ?? 0) : Number.POSITIVE_INFINITY;
    for await (const item of itemsIn(session, part, live.has(part))) {
      if (!found.has(item.entryId) && (item.time ?? 0) <= until)
        found.set(item.entryId, { item, transcript: part.transcript });
    }
  }
  const newest = [...found.values()].sort((a, b) => (b.item.time ?? 0) - (a.item.time ?? 0)).slice(0, MAX_ITEMS);
  for (const theirs of newest.filter(({ item }) => item.by !== "tidemark").slice(0, MAX_MEASURED))
    await measure(core, theirs);
  return newest.map(({ item }) => item);
}

async function* itemsIn(
  session: Session,
  { transcript, transcriptId }: SessionTranscript,
  live: boolean,
): AsyncGenerator<HistoryItem> {
  const tree = await transcript.whole();
  const marks = tree.marks.filter(
    ({ type, detail }) => type === "compaction" || detail === ATTEMPT || detail === FLUSH,
  );
  const active = new Set<string>();
  if (live && marks.length > 0) {
    for (const node of tree.ancestry(tree.leafId, true)) if (node.type === "compaction") active.add(node.id);
  }
  for await (const entry of transcript.read(marks.slice(-MAX_ITEMS).reverse())) {
    const place = { transcriptId, entryId: entry.id, time: entry.time };
    const outcome = active.has(entry.id) ? "done" : "undone";
    yield entry.type === "compaction"
      ? { ...place, ...compactionItem(session, entry, tree.get(entry.id)), outcome }
      : { ...place, ...recordItem(entry as CustomEntry) };
  }
}

/** OpenClaw's own figure for afterwards leaves out the system prompt, and so would disagree with the gauge. */
async function measure({ meter }: Pick<Core, "meter">, { item, transcript }: Found): Promise<void> {
  const parent = await transcript.query((tree) => tree.parentOf(tree.get(item.entryId)));
  item.tokensAfter = (await meter.measure(transcript, item.entryId)).tokens;
  if (!parent) return;
  item.tokensBefore ||= (await meter.measure(transcript, parent.id)).tokens;
  const { message } = await transcript.get(parent.id);
  if (message?.role === "assistant" && message.outcome === "error") item.trigger ??= "overflow";
}

/** The transcripts that lead to the current one or to a reset. The others are successors that an undo has left. */
function findLiveParts(timeline: SessionTranscript[]): Set<SessionTranscript> {
  const live = new Set(
    timeline.filter(
      ({ current, began, transcriptId }) =>
        current || began !== "successor" || parseTranscriptName(transcriptId)?.kind === "reset",
    ),
  );
  for (const part of live) for (const other of timeline) if (other.sessionId === part.parentSessionId) live.add(other);
  return live;
}

function compactionItem(
  session: Session,
  entry: Compaction,
  node: TreeNode,
): Omit<HistoryItem, "transcriptId" | "entryId" | "outcome"> {
  const { tokensBefore } = entry;
  const ours = ourDetails(entry);
  if (ours) {
    const { trigger, model, durationMs, cost, tokensAfter, focus } = ours;
    return {
      kind: "compaction",
      by: "tidemark",
      tokensBefore,
      trigger,
      model,
      durationMs,
      cost,
      tokensAfter,
      focus: focus && previewOf(focus, 300),
    };
  }
  const checkpoint = findCheckpoint(session, entry.id);
  // Only a manual compaction keeps nothing.
  const stated = (entry.trigger as CompactionTrigger | undefined) ?? readTrigger(checkpoint);
  const trigger = stated ?? (node.firstKeptId === entry.id ? "manual" : undefined);
  return {
    kind: "compaction",
    by: session.agent.source.id,
    trigger,
    tokensBefore,
    tokensAfter: asNumber(entry.tokensAfter ?? checkpoint?.tokensAfter),
  };
}

function recordItem(entry: CustomEntry): Omit<HistoryItem, "transcriptId" | "entryId"> {
  const { data } = entry;
  return {
    kind: entry.customType === FLUSH ? "flush" : "attempt",
    by: "tidemark",
    outcome: OUTCOMES.find((outcome) => outcome === data.outcome) ?? "failed",
    trigger: asString(data.trigger) as CompactionTrigger | undefined,
    reason: typeof data.reason === "string" ? previewOf(data.reason, 500) : undefined,
    model: asString(data.model),
    durationMs: asNumber(data.durationMs),
    cost: asNumber(data.cost),
  };
}

/** The latest automatic compaction that failed, if none has succeeded since. */
export async function findFailure(transcript: Transcript): Promise<Result<"compaction.failure">> {
  const attempts = await transcript.query((tree) => contextSpan(tree).later.filter(({ detail }) => detail === ATTEMPT));
  for (const { id, data } of (await transcript.entries(attempts.slice(-MAX_ATTEMPTS))).reverse()) {
    const { outcome, trigger, reason } = asRecord(data);
    if (outcome === "failed" && trigger !== "manual") return { entryId: id, reason: previewOf(textIn(reason), 500) };
  }
  return null;
}
