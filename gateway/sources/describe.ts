import { type Entry, findModelCall } from "../conversation/entry.ts";
import { decodeNode, recordsIn, type StoredRecord } from "../conversation/format.ts";
import { speechOf } from "../conversation/message.ts";
import { isBoundary, Tree, type TreeNode } from "../conversation/tree.ts";
import { previewOf } from "../text.ts";
import type { Description, Program } from "./program.ts";
import type { TranscriptSource } from "./reader/source.ts";

const TITLE_CHARS = 80;
/** Each end is read this far, then further only if that did not tell enough. */
const REACHES = [2 ** 16, 2 ** 18, 2 ** 21];

interface Stretch {
  tree: Tree;
  entryOf(node: TreeNode): Entry | undefined;
}

/** Reads the two ends of a transcript, so that the cost does not grow with it. */
export async function describeTranscript(program: Program, source: TranscriptSource): Promise<Description> {
  const { format } = program;
  const end = (await source.state())?.end ?? 0;
  const description: Description = { compactionCount: 0 };
  // Not the first line of the stretch, which may be that of a transcript that this one builds on.
  const [opening] = end > 0 ? recordsIn((await source.firstLine()) ?? "").records : [];
  const header = opening && format.readHeader(opening);
  let isDamaged = false;

  async function read(from: number, to: number): Promise<Stretch> {
    const tree = new Tree(from > 0);
    const follow = format.follow(tree);
    const records = new Map<number, StoredRecord[]>();
    await source.cursor(from).advance(to, ({ text = "", position, length, unfinished }) => {
      // The stretch ends in the middle of this line.
      if (unfinished && to < end) return true;
      const line = recordsIn(text);
      records.set(position, line.records);
      isDamaged ||= !line.whole && !unfinished && text.trim() !== "";
      for (const [part, record] of records.get(position)?.entries() ?? []) {
        program.describe(record, description, source.location);
        follow(record, { position, length, part, index: tree.entryCount, header });
      }
      return true;
    });
    return {
      tree,
      entryOf: (node) => decodeNode(format, node, records.get(node.position)?.[node.part ?? 0] ?? {}, header),
    };
  }

  let [head, headEnd] = [undefined as Stretch | undefined, 0];
  for (const reach of REACHES) {
    headEnd = end <= 2 * reach ? end : reach;
    head = await read(0, headEnd);
    description.request = findRequest(head);
    if (description.request || description.parentId || headEnd === end) break;
  }
  let tail = head as Stretch;
  for (const reach of headEnd === end ? [] : REACHES) {
    tail = await read(Math.max(0, end - reach), end);
    if (reach >= end || tail.tree.nodes.some(tellsSize)) break;
  }
  const [first, last, sized] = [head?.tree.nodes[0], tail.tree.nodes.at(-1), tail.tree.nodes.findLast(tellsSize)];
  const counted = tail.tree.nodes.findLast(({ reportedTokens }) => reportedTokens > 0);
  const reply = counted && tail.entryOf(counted);
  const call = reply && findModelCall(reply);
  const compactions = [head, tail].flatMap((stretch) => stretch?.tree.marks.filter(isBoundary) ?? []);
  return {
    ...description,
    name: description.name && previewOf(description.name, TITLE_CHARS),
    title: description.title && previewOf(description.title, TITLE_CHARS),
    cwd: header?.cwd ?? description.cwd,
    startedAt: header?.time ?? (first && head?.entryOf(first)?.time),
    updatedAt: last && tail.entryOf(last)?.time,
    model: call?.model,
    window: call?.usage.window,
    tokens: sized?.reportedTokens || undefined,
    compactionCount: new Set(compactions.map(({ id }) => id)).size,
    // One that cannot be read is listed, so that opening it can say why.
    isEmpty: headEnd === end && !first && !isDamaged,
  };
}

/** After a compaction, no earlier report holds. */
function tellsSize(node: TreeNode): boolean {
  return node.reportedTokens > 0 || isBoundary(node);
}

function findRequest({ tree, entryOf }: Stretch): string | undefined {
  for (const node of tree.nodes) {
    const message = node.detail === "user" ? entryOf(node)?.message : undefined;
    const speech = message && speechOf(message);
    if (speech?.origin === "owner" && speech.text) return previewOf(speech.text, TITLE_CHARS);
  }
  return undefined;
}
