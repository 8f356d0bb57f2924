import type { Entry } from "../conversation/entry.ts";
import { decodeNode, type Format, type Header, recordsIn, type StoredRecord } from "../conversation/format.ts";
import { Tree, type TreeNode } from "../conversation/tree.ts";

/** A transcript that is held in memory, read whole. */
export function readConversation(format: Format, text: string): { tree: Tree; entryOf(node: TreeNode): Entry } {
  const tree = new Tree(false);
  const follow = format.follow(tree);
  const byPosition = new Map<number, StoredRecord[]>();
  let header: Header | undefined;
  let position = 0;
  for (const line of text.split("\n")) {
    const { records } = recordsIn(line);
    const length = Buffer.byteLength(line);
    if (position === 0 && records[0]) header = format.readHeader(records[0]);
    byPosition.set(position, records);
    for (const [part, record] of records.entries())
      follow(record, { position, length, part, index: tree.entryCount, header });
    position += length + 1;
  }
  const recordOf = ({ position, part = 0 }: TreeNode): StoredRecord => byPosition.get(position)?.[part] ?? {};
  return { tree, entryOf: (node) => decodeNode(format, node, recordOf(node), header) as Entry };
}
