import { contextSpan } from "../conversation/context.ts";
import { CARRIED } from "../conversation/marks.ts";
import { givesMessage, isBoundary, type TreeNode } from "../conversation/tree.ts";
import type { Choice } from "../ledger/choices.ts";
import type { StoredLedger } from "../ledger/stored.ts";
import type { SessionDirectory } from "../sessions/directory.ts";
import type { Session } from "../sessions/sources.ts";
import { listSessionTranscripts } from "../sessions/timeline.ts";
import { asRecord, asString } from "../shared/json.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import type { Carried } from "./carry.ts";
import { readLedgerAt, readMarks } from "./marks.ts";

/** A point in a conversation. */
export interface HistoryPosition {
  transcript: Transcript;
  /** By default, the end of the active branch. */
  leafId?: string | null;
  /** The transcript that another was derived from, if it is still there. */
  parentOf(transcript: Transcript): Promise<Transcript | undefined>;
  /** What another program's last automatic reset let through. */
  carried?: Carried;
  /** Names a transcript that is yet to be written. */
  sessionId?: string;
}

export function createPosition(
  sessions: SessionDirectory,
  session: Session,
  at: Partial<HistoryPosition> = {},
): HistoryPosition {
  async function parentOf(transcript: Transcript): Promise<Transcript | undefined> {
    const timeline = await listSessionTranscripts(sessions, session);
    const parentId = timeline.find((part) => part.transcriptId === transcript.source.transcriptId)?.parentSessionId;
    return timeline.findLast(({ sessionId }) => sessionId === parentId)?.transcript;
  }
  const transcript = at.transcript ?? sessions.transcriptOf(session);
  return { transcript, leafId: at.leafId, carried: at.carried, sessionId: session.row.sessionId, parentOf };
}

export interface LineageSegment {
  transcript: Transcript;
  nodes: TreeNode[];
}

/** What must be read to know a conversation up to a place. */
export interface Lineage {
  /** Oldest first, as are the nodes of each. */
  segments: LineageSegment[];
  /** A stored ledger that stands for all before them, and its entry. */
  base?: StoredLedger;
  baseId?: string;
  /** The newest stored ledger, where it was passed over to reach the original entries. */
  passed?: StoredLedger;
}

/** Walks back, through other programs' compactions and into earlier transcripts, to a stored ledger that `suffices`. */
export async function traceLineage(
  place: HistoryPosition,
  suffices: (ledger: StoredLedger) => boolean,
  beforeScan?: (transcript: Transcript) => Promise<void>,
): Promise<Lineage> {
  const segments: LineageSegment[] = [];
  let { transcript, leafId } = place;
  let passed: StoredLedger | undefined;
  for (;;) {
    const walk = await walkBack(transcript, leafId, suffices, beforeScan);
    const { nodes, base, baseId } = walk;
    passed ??= walk.passed;
    const isDerived = walk.goesOn && Boolean((await transcript.header())?.parentSession);
    const parent = isDerived ? await place.parentOf(transcript) : undefined;
    if (!parent || segments.some((segment) => segment.transcript === parent)) {
      const lineage = { segments: [{ transcript, nodes }, ...segments], base, baseId, passed };
      const { carried, sessionId } = place;
      const isCarried = carried && !base && carried.into === (baseId ?? (await transcript.header())?.id ?? sessionId);
      return isCarried ? { ...lineage, base: carried.state, baseId: `before ${carried.into}` } : lineage;
    }
    // A successor holds copies of the entries that it kept; up to the newest of those, its parent has the full story.
    await beforeScan?.(parent);
    const parentTree = await parent.whole();
    const lastCopy = nodes.findLastIndex((node) => isSaid(node) && parentTree.find(node.id));
    const left = await findPredecessorLeaf(transcript, nodes);
    segments.unshift({ transcript, nodes: nodes.slice(lastCopy + 1) });
    [transcript, leafId] = [parent, nodes[lastCopy]?.id ?? parentTree.find(left ?? "")?.id ?? parentTree.leafId];
  }
}

/** A message or a summary, as opposed to bookkeeping. */
export function isSaid(node: TreeNode): boolean {
  return givesMessage(node) || isBoundary(node);
}

interface Walk extends Pick<Lineage, "base" | "baseId" | "passed"> {
  nodes: TreeNode[];
  /** It passed a compaction and reached the file's start, so there may be more in a parent. */
  goesOn?: boolean;
}

async function walkBack(
  transcript: Transcript,
  leafId: string | null | undefined,
  suffices: (ledger: StoredLedger) => boolean,
  beforeScan?: (transcript: Transcript) => Promise<void>,
): Promise<Walk> {
  // Nearly always there is no compaction or the last is ours, and a tail read is enough.
  const { kept, boundary, later } = await transcript.query((tree) => contextSpan(tree, leafId));
  const holder = boundary ?? later.findLast(({ detail }) => detail === CARRIED);
  const latest = await readLedgerAt(transcript, holder);
  const isWhole = !boundary && (later[0]?.parentId ?? null) === null;
  if (isWhole || boundary?.type === "reset" || (boundary && latest && suffices(latest)))
    return { nodes: [...kept, ...later], base: latest, baseId: holder?.id };

  await beforeScan?.(transcript);
  const tree = await transcript.whole();
  const nodes: TreeNode[] = [];
  let passed: StoredLedger | undefined;
  let goesOn = false;
  for (const node of tree.ancestry(leafId === undefined ? tree.leafId : leafId, true)) {
    const isCandidate = node.detail === CARRIED || !passed || suffices(passed);
    const stored = isCandidate ? await readLedgerAt(transcript, node) : undefined;
    if (node.type === "reset" || (stored && (node.detail === CARRIED || suffices(stored)))) {
      const tail = isBoundary(node) ? contextSpan(tree, node.id).kept : [];
      return { nodes: [...tail, ...nodes.reverse()], base: stored, baseId: node.id, passed };
    }
    passed ??= stored;
    goesOn ||= node.type === "compaction";
    nodes.push(node);
  }
  return { nodes: nodes.reverse(), passed, goesOn };
}

/** Where a compaction of ours left the transcript before this one. That one may have gone on since. */
async function findPredecessorLeaf(transcript: Transcript, nodes: TreeNode[]): Promise<string | undefined> {
  const first = nodes.find(({ type }) => type === "compaction");
  const entry = first && (await transcript.get(first.id));
  return entry?.type === "compaction" ? asString(asRecord(entry.ours?.predecessor).leafId) : undefined;
}

/** The choices that the user made along a lineage, oldest first. */
export async function readLineageChoices({ segments, base, passed }: Lineage): Promise<Choice[]> {
  const marks = await Promise.all(segments.map(({ transcript }) => readMarks(transcript)));
  // A stored ledger has settled what the transcripts before its own say; theirs may have gone on without it.
  return passed ? [...passed.choices, ...(marks.at(-1) ?? [])] : [...(base?.choices ?? []), ...marks.flat()];
}

/** The same from a transcript's tail alone. It misses those made before another program's compaction. */
export async function readRecentChoices(transcript: Transcript): Promise<Choice[]> {
  const { boundary, later } = await transcript.query((tree) => contextSpan(tree));
  const stored = await readLedgerAt(transcript, boundary ?? later.findLast(({ detail }) => detail === CARRIED));
  return [...(stored?.choices ?? []), ...(await readMarks(transcript))];
}
