import type { TreeNode } from "../../conversation/tree.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import type { SessionTranscript } from "../../sessions/timeline.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { type DocumentSection, toSection } from "./document.ts";
import type { Redactor } from "./redact.ts";

/** The part of an export that one transcript gives. */
export interface Chapter {
  transcript: Transcript;
  branch: TreeNode[];
  opening?: string;
  /** Where in the branch the entries begin that the session went back on. */
  rolledBackFrom?: number;
}

const BEGINNINGS: Record<SessionTranscript["began"], string> = {
  start: "The session began",
  reset: "The session was reset",
  successor: "Continued in a new transcript",
  fork: "Forked",
  rewind: "Rewound to an earlier message",
  trim: "The oldest lines were cut off",
};

export async function readBranch(transcript: Transcript, leafId?: string): Promise<TreeNode[]> {
  const tree = await transcript.whole();
  return (await new TimeSlicer().map(tree.ancestry(leafId ?? tree.leafId, true), (node) => node)).reverse();
}

/** The active branch of each transcript. The last entries of an earlier one may have been left by a rewind or an undo. */
export async function planChapters(timeline: SessionTranscript[]): Promise<Chapter[]> {
  const chapters: (Chapter & { part: SessionTranscript })[] = [];
  for (const [index, part] of timeline.entries()) {
    const opening = index > 0 ? BEGINNINGS[part.began] : undefined;
    chapters.push({ part, transcript: part.transcript, branch: await readBranch(part.transcript), opening });
  }
  const abandoned = await findAbandoned(chapters);
  const followed = chapters.filter((chapter) => !abandoned.has(chapter));
  for (const chapter of abandoned) chapter.rolledBackFrom = 0;
  for (const [index, chapter] of followed.entries()) {
    const next = followed[index + 1];
    if (!next || chapter.part.current || next.part.began === "reset") continue;
    const carried = new Set(next.branch.map(({ id }) => id));
    const lastCarried = chapter.branch.findLastIndex(({ id }) => carried.has(id));
    if (lastCarried >= 0 || next.part.began === "rewind") chapter.rolledBackFrom = lastCarried + 1;
  }
  return chapters;
}

/** The successors that the session left again, to go on from the transcript before them. */
async function findAbandoned<Read extends Chapter & { part: SessionTranscript }>(chapters: Read[]): Promise<Set<Read>> {
  const abandoned = new Set<Read>();
  const byId = new Map(chapters.map((chapter) => [chapter.part.sessionId, chapter]));
  const lastChildren = new Map(chapters.map((chapter) => [chapter.part.parentSessionId, chapter]));
  const inUse = new Set<Read>();
  let ancestor = chapters.find(({ part }) => part.current);
  for (; ancestor && !inUse.has(ancestor); ancestor = byId.get(ancestor.part.parentSessionId ?? ""))
    inUse.add(ancestor);
  for (const chapter of chapters) {
    const { began, parentSessionId = "", startedAt = Infinity } = chapter.part;
    const parent = byId.get(parentSessionId);
    if (!parent || began !== "successor" || inUse.has(chapter)) continue;
    const lastId = parent.branch.at(-1)?.id;
    const last = lastId === undefined ? undefined : await parent.transcript.get(lastId);
    const wentOn = (last?.time ?? 0) > startedAt || lastChildren.get(parentSessionId) !== chapter;
    if (wentOn || inUse.has(parent) || abandoned.has(parent)) abandoned.add(chapter);
  }
  return abandoned;
}

export async function* readSections(chapters: Chapter[], redactor: Redactor): AsyncGenerator<DocumentSection> {
  // A successor begins with copies of the entries that were kept.
  const earlier = new Set<string>();
  for (const [index, { transcript, branch, opening, rolledBackFrom = Infinity }] of chapters.entries()) {
    let [at, isOpened] = [0, false];
    for await (const entry of transcript.read(branch)) {
      const isRolledBack = at++ >= rolledBackFrom;
      const identity = `${entry.id} ${entry.time}`;
      const section = earlier.has(identity) ? undefined : toSection(entry, redactor);
      if (index < chapters.length - 1) earlier.add(identity);
      if (!section) continue;
      if (opening && !isOpened) yield { kind: "event", title: opening, pieces: [] };
      isOpened = true;
      yield isRolledBack ? { ...section, title: `${section.title} (rolled back)` } : section;
    }
  }
}
