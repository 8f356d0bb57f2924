import pLimit, { type LimitFunction } from "p-limit";
import { isChangingTool } from "../conversation/changed-files.ts";
import type { Tree, TreeNode } from "../conversation/tree.ts";
import type { ReportProgress } from "../host/activities.ts";
import { TimeSlicer, untilAborted } from "../host/time-slicer.ts";
import type { Choice } from "../ledger/choices.ts";
import { type FileList, REMOVES_FILES } from "../ledger/files.ts";
import { Notes } from "../ledger/notes.ts";
import { LEDGER_VERSION, type StoredLedger } from "../ledger/stored.ts";
import { sumOf } from "../shared/units.ts";
import { inBatches } from "../sources/reader/source.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import {
  type HistoryPosition,
  isSaid,
  type Lineage,
  type LineageSegment,
  readLineageChoices,
  traceLineage,
} from "./lineage.ts";

/** The agent's and the tools' identifiers are sought only this far back, which is beyond any one window. */
const NEAR_BYTES = 16 * 2 ** 20;
const PHASE = "Reading earlier history";
const PROGRESS_STEPS = 20;
const REMEMBERED = 3;
/** A ledger this much larger than the last has room for what that one left out. */
const GROWTH = 1.1;
/** Within a JSON string a quote is escaped, so only real fields match. */
const NAMES = /"name"\s*:\s*"([^"]*)"/g;
const CALL_IDS = /"(?:id|toolCallId)"\s*:\s*"([^"]*)"/g;

export interface HistoryRequest {
  signal: AbortSignal;
  /** The tokens that a ledger is to have. Infinity asks for every message, whatever earlier ledgers left out. */
  budget?: number;
  /** Called only where the history is long. */
  report?: ReportProgress;
}

export interface History {
  /** The caller's own copy. */
  notes: Notes;
  choices: Choice[];
}

interface Remembered {
  /** A transcript keeps its tree for as long as it is only appended to. */
  trees: Tree[];
  baseId: string | undefined;
  lastId: string;
  notes: Notes;
}

/** Lives as long as a transcript's reader does. A second caller waits for the first one's reading, and then has it. */
const memories = new WeakMap<Transcript, { queue: LimitFunction; remembered: Remembered[] }>();

/** What a conversation holds up to a place: from the last stored ledger on, or from the original entries. */
export function readHistory(place: HistoryPosition, request: HistoryRequest): Promise<History> {
  const memory = memories.get(place.transcript) ?? { queue: pLimit(1), remembered: [] };
  memories.set(place.transcript, memory);
  return untilAborted(request.signal, () =>
    memory.queue(async () => {
      const lineage = await chooseLineage(place, request);
      const notes = await readNotes(lineage, memory.remembered, request);
      return { notes, choices: await readLineageChoices(lineage) };
    }),
  );
}

async function chooseLineage(place: HistoryPosition, { budget = 0, report }: HistoryRequest): Promise<Lineage> {
  const suffices = (stored: StoredLedger): boolean =>
    stored.version === LEDGER_VERSION &&
    budget !== Number.POSITIVE_INFINITY &&
    (stored.leftOut === 0 || budget <= stored.budget * GROWTH);
  return traceLineage(place, suffices, async (transcript) => {
    if (((await transcript.source.state())?.bytes ?? 0) > NEAR_BYTES) report?.({ phase: PHASE });
  });
}

async function readNotes(lineage: Lineage, remembered: Remembered[], request: HistoryRequest): Promise<Notes> {
  const { base, baseId, passed } = lineage;
  const trees = await Promise.all(lineage.segments.map(({ transcript }) => transcript.query((tree) => tree)));
  const holds = (known: Remembered): boolean =>
    known.baseId === baseId &&
    known.trees.length === trees.length &&
    known.trees.every((tree, at) => tree === trees[at]);
  const known = remembered.find((each) => holds(each) && skipThrough(lineage.segments, each.lastId));
  const notes = known?.notes.copy() ?? new Notes(base);
  const unread = skipThrough(lineage.segments, known?.lastId ?? base?.throughId) ?? lineage.segments;
  await readInto(notes, unread, request);
  const lastId = unread.flatMap(({ nodes }) => nodes.at(-1) ?? []).at(-1)?.id;
  if (lastId) {
    const others = remembered.filter((each) => each !== known).slice(0, REMEMBERED - 1);
    remembered.splice(0, REMEMBERED, { trees, baseId, lastId, notes: notes.copy() }, ...others);
  }
  return passed ? restoreFrom(passed, notes) : notes;
}

/** Adds what only a stored ledger knows: what summarisers quoted, and whatever stood in transcripts that are gone. */
function restoreFrom(stored: StoredLedger, notes: Notes): Notes {
  for (const { id, quoted } of stored.messages) if (quoted) notes.update(id, { quoted });
  const gone = stored.messages.filter(({ id }) => !notes.messages.has(id));
  if (gone.length === 0) return notes;
  const { messages, files, identifiers, progress } = notes.toJSON();
  const turns = gone.at(-1)?.turn ?? 0;
  return new Notes({
    messages: [...gone, ...messages.map((message) => ({ ...message, turn: message.turn + turns }))],
    files: [...stored.files, ...files],
    identifiers: [...stored.identifiers, ...identifiers],
    progress: progress.requests.length > 0 ? progress : stored.progress,
    leftOut: stored.leftOut,
  });
}

/** What follows an entry. Undefined if it is not among these. */
function skipThrough(segments: LineageSegment[], id: string | undefined): LineageSegment[] | undefined {
  for (const [index, { transcript, nodes }] of id === undefined ? [] : segments.entries()) {
    const at = nodes.findLastIndex((node) => node.id === id);
    if (at >= 0) return [{ transcript, nodes: nodes.slice(at + 1) }, ...segments.slice(index + 1)];
  }
  return undefined;
}

async function readInto(notes: Notes, segments: LineageSegment[], { signal, report }: HistoryRequest): Promise<void> {
  const slicer = new TimeSlicer(signal);
  const total = sumOf(segments.map(({ nodes }) => sumOf(nodes.map(({ length }) => length))));
  let [done, shown] = [0, 0];
  for (const { transcript, nodes } of segments) {
    const { source } = transcript;
    const said = nodes.filter(isSaid);
    // How a turn ended, and what it asked, is in its last reply.
    const turnEnds = new Set(said.filter((_node, at) => said[at + 1]?.detail === "user"));
    for (const batch of inBatches(said)) {
      const lines = await source.read(batch);
      await slicer.each(batch, (node, at) => {
        done += node.length;
        const [line = "", isNear] = [lines[at], total - done < NEAR_BYTES];
        if (!isNear && !turnEnds.has(node) && !mayChangeFiles(node, line, notes.files)) return;
        const message = transcript.decodeLine(node, line).message;
        if (message) notes.add(message, { transcriptId: source.transcriptId, identifiers: isNear });
      });
      await slicer.yieldIfDue();
      const step = Math.floor((PROGRESS_STEPS * done) / total);
      if (total > NEAR_BYTES && step > shown) report?.({ phase: PHASE, done: step, total: PROGRESS_STEPS });
      shown = step;
    }
  }
}

/**
 * Whether a line of distant history is worth parsing. Most of a transcript is the agent's replies and the tools'
 * results, and of those only the changes to files count. In doubt, it is.
 */
function mayChangeFiles(node: TreeNode, line: string, files: FileList): boolean {
  if (node.type !== "message" || (node.detail !== "assistant" && node.detail !== "toolResult")) return true;
  if (node.facts?.changes?.length || isChangingTool(node.facts?.toolName ?? "")) return true;
  if (node.detail === "assistant" && (hasField(line, NAMES, isChangingTool) || REMOVES_FILES.test(line))) return true;
  return files.awaitsResults && (files.awaits("") || hasField(line, CALL_IDS, (id) => files.awaits(id)));
}

function hasField(line: string, fields: RegExp, matters: (value: string) => boolean): boolean {
  for (const [, value = ""] of line.matchAll(fields)) if (value.includes("\\") || matters(value)) return true;
  return false;
}
