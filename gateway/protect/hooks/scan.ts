import type { Entry } from "../../conversation/entry.ts";
import { decodeNode, type Format, type Header, recordsIn, type StoredRecord } from "../../conversation/format.ts";
import { Tree, type TreeNode } from "../../conversation/tree.ts";
import { asString } from "../../shared/json.ts";
import { inBatches, type TranscriptSource } from "../../sources/reader/source.ts";

/** Up to this much is parsed once and held. Of more, only the tree is held, and entries are read again. */
const HELD_BYTES = 16 * 2 ** 20;

export interface HookScan {
  tree: Tree;
  header?: Header;
  /** The first folder that these lines name. */
  project?: string;
  readEntries(nodes: TreeNode[]): AsyncGenerator<[TreeNode, Entry]>;
  listEntries(nodes: TreeNode[]): Promise<Entry[]>;
}

/** One pass over a transcript's lines, from its start or from a line that an earlier pass has named. */
export async function scanLines(
  { source, format }: { source: TranscriptSource; format: Format },
  end: number,
  from?: { position: number; header?: Header },
): Promise<HookScan> {
  const start = from?.position ?? 0;
  const tree = new Tree(from !== undefined);
  const follow = format.follow(tree);
  const held = end - start <= HELD_BYTES ? new Map<number, StoredRecord[]>() : undefined;
  let header = from?.header;
  let project: string | undefined;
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

  async function listEntries(nodes: TreeNode[]): Promise<Entry[]> {
    const entries: Entry[] = [];
    for await (const [, entry] of readEntries(nodes)) entries.push(entry);
    return entries;
  }

  return { tree, header, project, readEntries, listEntries };
}
