import type { TranscriptAddress } from "../contract/method.ts";
import type { ExportFormat } from "../contract/search.ts";
import type { Core } from "../core.ts";
import { Pace } from "../pace.ts";
import { maskSecrets } from "../secrets.ts";
import { ownTimeline } from "../sessions/own-history.ts";
import type { TimelineStop } from "../sessions/timeline.ts";
import { headOf } from "../text.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { TreeNode } from "../transcript/tree.ts";
import { type Format, type Section, sectionOf } from "./document.ts";
import { html } from "./html.ts";
import { jsonlOf } from "./jsonl.ts";
import { markdown } from "./markdown.ts";

interface ExportRequest extends TranscriptAddress {
  format: ExportFormat;
  leafId?: string;
}

const BEGINNINGS: Record<TimelineStop["began"], string> = {
  start: "The session began",
  reset: "The session was reset",
  successor: "Continued in a new transcript",
  fork: "Forked",
  rewind: "Rewound to an earlier message",
  trim: "The oldest lines were cut off",
};

/** Whatever is wrong with the request fails here, before any output. */
export async function startExport(
  core: Core,
  { format, leafId, ...address }: ExportRequest,
): Promise<{ fileName: string; parts: AsyncIterator<string> }> {
  const { session, transcript } = await core.sessions.open(address);
  const title = maskSecrets((await core.listing.summaryOf(session)).title);
  const name = headOf(title.replace(/[^\p{L}\p{N}\p{M}]+/gu, " "), 60).trim() || "session";
  const fileName = `${name}.${format}`;
  const branch = leafId === undefined ? undefined : await branchOf(transcript, leafId);
  if (format === "jsonl") return { fileName, parts: jsonlOf(transcript, session.row.sessionId, branch) };
  const isWhole = !branch && !address.transcriptId;
  const stops = isWhole ? await ownTimeline(core.sessions, session) : [{ transcript, began: "start" as const }];
  const sections = sectionsOf(stops, branch);
  return { fileName, parts: write(format === "md" ? markdown : html, title, maskSecrets(session.key), sections) };
}

async function branchOf(transcript: Transcript, leafId?: string): Promise<TreeNode[]> {
  const tree = await transcript.whole();
  return (await new Pace().map(tree.ancestry(leafId ?? tree.leafId, true), (node) => node)).reverse();
}

async function* sectionsOf(
  stops: Pick<TimelineStop, "transcript" | "began">[],
  branch: TreeNode[] | undefined,
): AsyncGenerator<Section> {
  // A successor begins with copies of the entries that were kept.
  const earlier = new Set<string>();
  for (const [index, { transcript, began }] of stops.entries()) {
    let opening = index > 0 && BEGINNINGS[began];
    for await (const entry of transcript.stream(branch ?? (await branchOf(transcript)))) {
      const identity = `${entry.id} ${entry.timestamp}`;
      const section = earlier.has(identity) ? undefined : sectionOf(entry);
      if (index < stops.length - 1) earlier.add(identity);
      if (!section) continue;
      if (opening) yield { kind: "event", title: opening, pieces: [] };
      opening = false;
      yield section;
    }
  }
}

async function* write(
  format: Format,
  title: string,
  key: string,
  sections: AsyncIterable<Section>,
): AsyncGenerator<string> {
  yield format.opening(title, key);
  for await (const section of sections) yield format.section(section);
  yield format.closing;
}
