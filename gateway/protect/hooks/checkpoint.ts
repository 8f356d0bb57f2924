import { renameSync } from "node:fs";
import { crc32 } from "node:zlib";
import { type Entry, HOOK_CONTEXT } from "../../conversation/entry.ts";
import { decodeNode, type Format, type Header, recordsIn, type StoredRecord } from "../../conversation/format.ts";
import { type Message, proseOf, speechOf, toolCallsOf } from "../../conversation/message.ts";
import { BeyondTail, Tree, type TreeNode } from "../../conversation/tree.ts";
import { Notes, type NotesData } from "../../ledger/notes.ts";
import { maskSecrets } from "../../secrets.ts";
import { asString, parseRecord } from "../../shared/json.ts";
import { inBatches, type TranscriptSource } from "../../sources/reader/source.ts";
import { readIfPresent, saveSessionFile } from "../runtime/files.ts";
import { findOurText } from "../runtime/marks.ts";
import { type KnownContext, noteEntry, type Told } from "../runtime/reading.ts";
import { trimNotes } from "./trim-notes.ts";

/** Up to this much is parsed once and held. Of more, only the tree is held, and the branch is read again. */
const HELD_BYTES = 16 * 2 ** 20;
const PROOF_BYTES = 4096;

/** What a session's active branch holds. */
export interface SessionReading {
  notes: Notes;
  context: KnownContext;
  /** The first folder that the transcript names. */
  project?: string;
  /** Our texts in the lines that were read now, on any branch. */
  stored: string[];
}

/** A reading up to an entry, the anchor. It holds for as long as the active branch runs through that entry. */
interface Checkpoint extends Pick<SessionReading, "context" | "project"> {
  /** Of the code that made it, since a later Tidemark may find other rules in the same words. */
  build: string;
  anchor: Pick<TreeNode, "id" | "position" | "length">;
  proof: number;
  header?: Header;
  notes: NotesData;
}

export interface Reader {
  source: TranscriptSource;
  format: Format;
  /** Where the latest checkpoint is saved, and one from before the last compaction, for after a rewind. */
  files: [latest: string, earlier: string];
  build: string;
}

/** Reads only what has been added since the last time, unless the session was rewritten or rewound. */
export async function readSession(reader: Reader): Promise<SessionReading> {
  const end = (await reader.source.state())?.end ?? 0;
  for (const file of end > 0 ? reader.files : []) {
    const checkpoint = parseRecord(readIfPresent(file) ?? "") as Checkpoint | undefined;
    if (checkpoint?.build !== reader.build || checkpoint.proof !== (await prove(reader, checkpoint.anchor))) continue;
    try {
      return await readFrom(reader, end, checkpoint, file);
    } catch (error) {
      if (!(error instanceof BeyondTail)) throw error;
    }
  }
  return readFrom(reader, end);
}

async function prove({ source }: Reader, { position, length }: Checkpoint["anchor"]): Promise<number> {
  const from = Math.max(0, position - PROOF_BYTES);
  const spans = [
    { position: 0, length: Math.min(from, PROOF_BYTES) },
    { position: from, length: position - from + Math.min(length, PROOF_BYTES) },
  ];
  return crc32((await source.read(spans)).join(""));
}

async function readFrom(reader: Reader, end: number, from?: Checkpoint, file?: string): Promise<SessionReading> {
  const { tree, header, project, stored, readEntries } = await scan(reader, end, from);
  const branch: TreeNode[] = [];
  for (const node of tree.ancestry(tree.leafId, true)) {
    branch.push(node);
    if (node.position === from?.anchor.position && node.id === from.anchor.id) break;
  }
  if (from && branch.at(-1)?.id !== from.anchor.id) throw new BeyondTail();
  branch.reverse();

  let notes = new Notes(from?.notes);
  let context: KnownContext = from?.context ?? { carried: "", told: [] };
  const compaction = branch.findLast(({ type }) => type === "compaction");
  const anchor = chooseAnchor(branch);
  for await (const [node, entry] of readEntries(branch)) {
    // The notes are saved without the calls that wait for their results.
    const isWhole = node.detail === "user" || !notes.files.awaitsResults;
    if (node === anchor && isWhole && (node !== branch[0] || file !== reader.files[0])) {
      if (from && file === reader.files[0] && context.compaction?.id !== from.context.compaction?.id)
        renameSync(...reader.files);
      const { id, position, length } = node;
      const proof = await prove(reader, node);
      notes = trimNotes(notes);
      const state = { header, project, context, notes };
      saveSessionFile(reader.files[0], { build: reader.build, anchor: { id, position, length }, proof, ...state });
    }
    noteEntry(notes, node.index < (anchor?.index ?? 0) ? entry : withoutProse(entry));
    if (node === compaction) {
      const { before = [], after = [] } = node.keptIds ?? {};
      const kept: Entry[] = [];
      for await (const [, each] of readEntries(
        [...before, ...after].flatMap((id) => (tree.has(id) ? tree.get(id) : [])),
      ))
        kept.push(each);
      const words = kept.flatMap(({ message }) => (message && speechOf(message)?.text) || []);
      const carried = maskSecrets([proseOf(entry.message as Message), ...words].join("\n"));
      context = { compaction: { id: node.id, time: entry.time ?? 0 }, carried, told: kept.flatMap(findTold) };
    } else if (node.detail === HOOK_CONTEXT) {
      context = { ...context, told: [...context.told, ...findTold(entry)] };
    }
  }
  return { notes, context, project, stored };
}

interface Scan extends Pick<SessionReading, "project" | "stored"> {
  tree: Tree;
  header?: Header;
  readEntries(nodes: TreeNode[]): AsyncGenerator<[TreeNode, Entry]>;
}

async function scan({ source, format }: Reader, end: number, from: Checkpoint | undefined): Promise<Scan> {
  const start = from?.anchor.position ?? 0;
  const tree = new Tree(from !== undefined);
  const follow = format.follow(tree);
  const held = end - start <= HELD_BYTES ? new Map<number, StoredRecord[]>() : undefined;
  let { header, project } = from ?? {};
  if (end > 0) {
    if (!from) header = format.readHeader(recordsIn((await source.firstLine()) ?? "").records[0] ?? {});
    await source.cursor(start).advance(end, ({ text = "", position, length }) => {
      const { records } = recordsIn(text);
      held?.set(position, records);
      for (const [part, record] of records.entries()) {
        project ??= header?.cwd ?? asString(record.cwd);
        follow(record, { position, length, part, index: tree.entryCount, header });
      }
      return true;
    });
  }

  async function* readEntries(nodes: TreeNode[]): AsyncGenerator<[TreeNode, Entry]> {
    for (const batch of inBatches(nodes)) {
      const lines = held ? [] : await source.read(batch);
      for (const [at, node] of batch.entries()) {
        const record = (held?.get(node.position) ?? recordsIn(lines[at] ?? "").records)[node.part ?? 0];
        const entry = record && decodeNode(format, node, record, header);
        if (!entry) throw new Error("The session was rewritten while it was being read.");
        yield [node, entry];
      }
    }
  }

  const stored: string[] = [];
  for await (const [, entry] of readEntries(tree.nodes.filter(({ detail }) => detail === HOOK_CONTEXT)))
    stored.push(...findTold(entry).map(({ text }) => text));
  return { tree, header, project, stored, readEntries };
}

/** The last entry that starts a prompt or a reply. A format can be followed from there. */
function chooseAnchor(branch: TreeNode[]): TreeNode | undefined {
  return branch.findLast((node, at) => {
    const before = branch[at - 1];
    if (node.part || before?.position === node.position) return false;
    return at === 0 || node.detail === "user" || (node.detail === "assistant" && before?.detail !== "assistant");
  });
}

/** A reply's words count only as what a later prompt answers, and masking keys in them is much of a short run. */
function withoutProse(entry: Entry): Entry {
  if (entry.type !== "message" || entry.message.role !== "assistant") return entry;
  return { ...entry, message: { ...entry.message, blocks: toolCallsOf(entry.message) } };
}

function findTold({ message, time = 0 }: Entry): Told[] {
  const text = message?.role === "custom" && message.customType === HOOK_CONTEXT && findOurText(proseOf(message));
  return text ? [{ text, time }] : [];
}
