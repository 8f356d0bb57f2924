import type { CompactionTrigger, HistoryItem } from "../contract/compaction.ts";
import type { Core } from "../core.ts";
import { asNumber, asRecord, asString } from "../json.ts";
import type { Session } from "../sessions/sources.ts";
import { type TimelineStop, timelineOf } from "../sessions/timeline.ts";
import { parseTranscriptName } from "../store/file-names.ts";
import { previewOf } from "../text.ts";
import { ATTEMPT, type Entry, FLUSH, timeOf } from "../transcript/entry.ts";
import { CHECKPOINT_REASONS } from "./commit.ts";
import { ourDetails } from "./details.ts";
import { checkpointOf } from "./origin.ts";

const MAX_ITEMS = 500;
/** Another program's compaction may not say what it left; of the newest, we measure that. */
const MAX_MEASURED = 10;
const OUTCOMES = ["done", "failed", "skipped", "cancelled"] as const;

/** A session's compactions, failed attempts and memory flushes in all its transcripts, newest first. */
export async function historyOf({ sessions, meter }: Core, session: Session): Promise<HistoryItem[]> {
  const stops = await timelineOf(sessions, session);
  const live = liveStops(stops);
  const fork = stops.findLastIndex(({ began }) => began === "fork");
  const items = new Map<string, HistoryItem>();
  let measured = 0;
  // An entry copied into several transcripts is judged by the newest live one.
  const order = [...stops.filter((stop) => !live.has(stop)), ...live].sort(
    (a, b) =>
      Number(live.has(a)) - Number(live.has(b)) ||
      Number(a.current) - Number(b.current) ||
      stops.indexOf(a) - stops.indexOf(b),
  );
  for (const stop of order.reverse()) {
    const { transcript, transcriptId } = stop;
    const tree = await transcript.whole();
    const marks = tree.marks.filter(
      ({ id, type, detail }) => !items.has(id) && (type === "compaction" || detail === ATTEMPT || detail === FLUSH),
    );
    if (marks.length === 0) continue;
    const active = new Set<string>();
    if (live.has(stop))
      for (const node of tree.ancestry(tree.leafId, true)) if (node.type === "compaction") active.add(node.id);
    // What a parent did after this session was forked from it is not this session's history.
    const until = stops.indexOf(stop) < fork ? (stops[fork]?.startedAt ?? 0) : Number.POSITIVE_INFINITY;
    for await (const entry of transcript.stream(marks.slice(-MAX_ITEMS).reverse())) {
      const place = { transcriptId, entryId: entry.id, time: timeOf(entry) };
      if ((place.time ?? 0) > until) continue;
      if (entry.type !== "compaction") {
        items.set(entry.id, { ...place, ...recordItem(entry) });
        continue;
      }
      const item = {
        ...place,
        ...compactionItem(session, entry),
        outcome: active.has(entry.id) ? "done" : "undone",
      } as const;
      const [before] = item.trigger
        ? []
        : await transcript.entries([tree.parentOf(tree.get(entry.id))].filter((node) => node !== undefined));
      const trigger = item.trigger ?? (asRecord(before?.message).stopReason === "error" ? "overflow" : undefined);
      const tokensAfter =
        item.tokensAfter ??
        (measured++ < MAX_MEASURED ? (await meter.measure(transcript, entry.id)).tokens : undefined);
      items.set(entry.id, { ...item, trigger, tokensAfter });
    }
  }
  return [...items.values()].sort((a, b) => (b.time ?? 0) - (a.time ?? 0)).slice(0, MAX_ITEMS);
}

/** The transcripts that lead to the current one or to a reset. The others are successors that an undo has left. */
function liveStops(stops: TimelineStop[]): Set<TimelineStop> {
  const live = new Set(
    stops.filter(
      ({ current, began, transcriptId }) =>
        current || began !== "successor" || parseTranscriptName(transcriptId)?.kind === "reset",
    ),
  );
  for (const stop of live) for (const other of stops) if (other.sessionId === stop.parentSessionId) live.add(other);
  return live;
}

function compactionItem(session: Session, entry: Entry): Omit<HistoryItem, "transcriptId" | "entryId" | "outcome"> {
  const tokensBefore = asNumber(entry.tokensBefore);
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
  const checkpoint = checkpointOf(session, entry.id);
  const stated = Object.entries(CHECKPOINT_REASONS).find(([, reason]) => reason === checkpoint?.reason)?.[0] as
    | CompactionTrigger
    | undefined;
  // Only a manual compaction keeps nothing.
  const trigger = stated ?? (entry.firstKeptEntryId === entry.id ? "manual" : undefined);
  return {
    kind: "compaction",
    by: "openclaw",
    trigger,
    tokensBefore,
    tokensAfter: asNumber(entry.tokensAfter ?? checkpoint?.tokensAfter),
  };
}

function recordItem(entry: Entry): Omit<HistoryItem, "transcriptId" | "entryId"> {
  const data = asRecord(entry.data);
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
