import { copyFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { type Entry, HOOK_CONTEXT } from "../../conversation/entry.ts";
import type { Format, Header } from "../../conversation/format.ts";
import { type Message, proseOf, speechOf, toolCallsOf } from "../../conversation/message.ts";
import { BeyondTail, type TreeNode } from "../../conversation/tree.ts";
import { Notes, type NotesData } from "../../ledger/notes.ts";
import { maskSecrets } from "../../secrets.ts";
import { parseRecord } from "../../shared/json.ts";
import type { TranscriptSource } from "../../sources/reader/source.ts";
import { areTextsUnchanged, type CheckedSpan } from "../../sources/reader/unchanged.ts";
import { readIfPresent, saveSessionFile } from "../runtime/files.ts";
import { findOurText } from "../runtime/marks.ts";
import { type InjectedText, type KnownContext, noteEntry } from "../runtime/reading.ts";
import { type HookScan, scanLines } from "./scan.ts";
import { trimNotes } from "./trim-notes.ts";

const PROOF_BYTES = 4096;
/** Each run that gives a text looks for the earlier ones, so only the last few can still be awaited. */
const AWAITED_TEXTS = 3;

/** What a session's active branch holds. */
export interface SessionReading {
  notes: Notes;
  context: KnownContext;
  /** The first folder that the transcript names. */
  project?: string;
  /** Our texts on any branch: those in the lines that were read now, and the last ones before. */
  stored: string[];
}

/** A reading up to an entry, the anchor. It holds for as long as the active branch runs through that entry. */
interface Checkpoint extends Pick<SessionReading, "context" | "project" | "stored"> {
  /** Of the code that made it, since a later Tidemark may find other rules in the same words. */
  build: string;
  anchor: Pick<TreeNode, "id" | "position" | "length">;
  proof: CheckedSpan[];
  header?: Header;
  notes: NotesData;
}

export interface Reader {
  source: TranscriptSource;
  format: Format;
  /** Where the latest checkpoint is saved, and one from before the last compaction, for after a rewind. */
  files: [latest: string, earlier: string];
  build: string;
  /** With more to read than this, it throws `TooMuchToRead`. */
  mostBytes?: number;
  /** Past a checkpoint, no new one is made. */
  inHaste?: boolean;
  /** Past a checkpoint, the notes are left empty too, which spares most of the work. */
  contextOnly?: boolean;
}

export class TooMuchToRead extends Error {}

/** Reads only what has been added since the last time, unless the session was rewritten or rewound. */
export async function readSession(reader: Reader): Promise<SessionReading> {
  const end = (await reader.source.state())?.end ?? 0;
  for (const file of end > 0 ? reader.files : []) {
    const checkpoint = parseRecord(readIfPresent(file) ?? "") as Checkpoint | undefined;
    if (checkpoint?.build !== reader.build || !(await areTextsUnchanged(reader.source, checkpoint.proof))) continue;
    try {
      return await readFrom(reader, end, checkpoint, file);
    } catch (error) {
      if (!(error instanceof BeyondTail)) throw error;
    }
  }
  return readFrom(reader, end);
}

async function prove({ source }: Reader, { position, length }: Checkpoint["anchor"]): Promise<CheckedSpan[]> {
  const from = Math.max(0, position - PROOF_BYTES);
  const spans = [
    { position: 0, length: Math.min(from, PROOF_BYTES) },
    { position: from, length: position - from + Math.min(length, PROOF_BYTES) },
  ];
  const texts = await source.read(spans);
  return spans.map((span, at) => ({ ...span, checksum: crc32(texts[at] ?? "") }));
}

async function readFrom(reader: Reader, end: number, from?: Checkpoint, file?: string): Promise<SessionReading> {
  if (end - (from?.anchor.position ?? 0) > (reader.mostBytes ?? end)) throw new TooMuchToRead();
  const scanned = await scanLines(reader, end, from && { position: from.anchor.position, header: from.header });
  const { tree, header, readEntries, listEntries } = scanned;
  const project = from?.project ?? scanned.project;
  const branch: TreeNode[] = [];
  for (const node of tree.ancestry(tree.leafId, true)) {
    branch.push(node);
    if (node.position === from?.anchor.position && node.id === from.anchor.id) break;
  }
  if (from && branch.at(-1)?.id !== from.anchor.id) throw new BeyondTail();
  branch.reverse();

  const skipsNotes = reader.contextOnly && from;
  let notes = new Notes(skipsNotes ? {} : from?.notes);
  let context: KnownContext = from?.context ?? { carried: "", told: [] };
  const compaction = branch.findLast(({ type }) => type === "compaction");
  const read = skipsNotes ? branch.filter((node) => node === compaction || node.detail === HOOK_CONTEXT) : branch;
  const anchor = skipsNotes ? undefined : chooseAnchor(branch);
  const unfinished = await findUnfinishedReplies(read, scanned);
  const hooked = tree.nodes.filter(({ detail }) => detail === HOOK_CONTEXT);
  const found = (await listEntries(hooked)).flatMap(findTold).map(({ text }) => text);
  // Reading ahead may pass a text before any hook has seen it stored.
  const stored = [...(from && !compaction ? from.stored : []), ...found];
  const isLatest = file === reader.files[0];
  async function saveAt(node: TreeNode): Promise<void> {
    if (node !== anchor || (from && reader.inHaste) || (isLatest && node === branch[0])) return;
    if (isLatest && context.compaction?.id !== from?.context.compaction?.id) copyFileSync(...reader.files);
    const { id, position, length } = node;
    notes = trimNotes(notes);
    saveSessionFile(reader.files[0], {
      build: reader.build,
      anchor: { id, position, length },
      proof: await prove(reader, node),
      header,
      project,
      context,
      stored: stored.slice(-AWAITED_TEXTS),
      notes,
    });
  }

  for await (const [node, entry] of readEntries(read)) {
    if (node.detail === "user") {
      // A checkpoint includes its prompt, so that a compaction right after it has nothing to classify.
      if (!from || node !== branch[0]) noteEntry(notes, entry);
      await saveAt(node);
      continue;
    }
    // The notes are saved without the calls that wait for their results.
    if (!notes.files.awaitsResults) await saveAt(node);
    const { message } = entry;
    if (message?.role !== "assistant") noteEntry(notes, entry);
    else if (toolCallsOf(message).length > 0 || !(unfinished.has(node) || message.outcome === "toolUse")) {
      // Its words count only as what a later prompt answers, and masking keys in them is much of a short run.
      const blocks = node.index < (anchor?.index ?? 0) ? message.blocks : toolCallsOf(message);
      notes.add({ ...message, blocks }, { identifiers: false });
    }
    if (node === compaction) context = await describeCompaction(node, entry, scanned);
    else if (node.detail === HOOK_CONTEXT) context = { ...context, told: [...context.told, ...findTold(entry)] };
  }
  return { notes, context, project, stored };
}

async function describeCompaction(
  node: TreeNode,
  entry: Entry,
  { tree, listEntries }: HookScan,
): Promise<KnownContext> {
  const { before = [], after = [] } = node.keptIds ?? {};
  const kept = await listEntries([...before, ...after].flatMap((id) => (tree.has(id) ? tree.get(id) : [])));
  const words = kept.flatMap(({ message }) => (message && speechOf(message)?.text) || []);
  const carried = maskSecrets([proseOf(entry.message as Message), ...words].join("\n"));
  return { compaction: { id: node.id, time: entry.time ?? 0 }, carried, told: kept.flatMap(findTold) };
}

/** What looks like a finished reply and is none: the words before a call, and a summary that is stored as a reply. */
async function findUnfinishedReplies(branch: TreeNode[], { listEntries }: HookScan): Promise<Set<TreeNode>> {
  const unfinished = new Set<TreeNode>();
  for (let at = branch.length - 2, leadsToResult = false; at >= 0; at--) {
    const [node, next] = [branch[at] as TreeNode, branch[at + 1] as TreeNode];
    leadsToResult = next.detail === "toolResult" || (leadsToResult && next.detail === "assistant");
    if (node.detail !== "assistant") continue;
    const pair = next.type === "compaction" ? await listEntries([node, next]) : [];
    const [reply, summary] = pair.map(({ message }) => proseOf(message as Message).trim());
    if (leadsToResult || (reply && summary?.endsWith(reply))) unfinished.add(node);
  }
  return unfinished;
}

/** The last entry that starts a prompt or a reply. A format can be followed from there. */
function chooseAnchor(branch: TreeNode[]): TreeNode | undefined {
  return branch.findLast((node, at) => {
    const before = branch[at - 1];
    if (node.part || before?.position === node.position) return false;
    return at === 0 || node.detail === "user" || (node.detail === "assistant" && before?.detail !== "assistant");
  });
}

function findTold({ message, time = 0 }: Entry): InjectedText[] {
  const text = message?.role === "custom" && message.customType === HOOK_CONTEXT && findOurText(proseOf(message));
  return text ? [{ text, time }] : [];
}
