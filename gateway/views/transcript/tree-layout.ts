import type { TreeRow } from "../../contract/transcript.ts";
import type { Tree, TreeNode } from "../../conversation/tree.ts";

/** A straight run at least this long is folded. */
const MIN_FOLD = 4;
/** The newest entries of the active branch stay open. */
const OPEN_AT_LEAF = 6;

export type LaidRow = Pick<TreeRow, "count" | "depth" | "opens" | "closes" | "active" | "isLeaf"> & { node: TreeNode };

/** Keeps each tree's last layout, as scrolling asks for slice after slice of the same one. */
export class TreeLayouts {
  readonly #last = new WeakMap<Tree, { inputs: string; rows: readonly LaidRow[] }>();

  of(tree: Tree, expanded: readonly string[], reveal?: string): readonly LaidRow[] {
    const inputs = JSON.stringify([tree.entryCount, tree.leafId, expanded, reveal]);
    const last = this.#last.get(tree);
    if (last?.inputs === inputs) return last.rows;
    const rows = layOutTree(tree, new Set(expanded), reveal);
    this.#last.set(tree, { inputs, rows });
    return rows;
  }
}

/** Lays out the whole tree as rows, indenting only at forks and folding straight runs. */
export function layOutTree(tree: Tree, expanded: ReadonlySet<string>, reveal?: string): LaidRow[] {
  const activeLine = [...tree.ancestry(tree.leafId)];
  const active = new Uint8Array(tree.entryCount);
  for (const { index } of activeLine) active[index] = 1;
  const alwaysShown = new Set([
    ...activeLine.slice(0, OPEN_AT_LEAF),
    reveal === undefined ? undefined : tree.find(reveal),
  ]);
  const { roots, childrenOf } = linkChildren(tree);
  const rows: LaidRow[] = [];
  const emit = (node: TreeNode, depth: number, count = 1): void => {
    const opens = depth > 0 && (rows.length === 0 || startsLine.has(node));
    rows.push({
      node,
      count,
      depth,
      opens,
      closes: false,
      active: active[node.index] === 1,
      isLeaf: node === activeLine[0],
    });
  };
  const startsLine = new Set<TreeNode>();
  // A stack, since a transcript may be far deeper than the call stack.
  const pending = roots.map((node) => ({ node, depth: 0 })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { depth } = next;
    const straight = [next.node];
    let children = childrenOf(next.node);
    for (; children.length === 1; children = childrenOf(children[0] as TreeNode))
      straight.push(children[0] as TreeNode);
    let run: TreeNode[] = [];
    straight.forEach((node, at) => {
      if (at > 0 && at < straight.length - 1 && !isLandmark(node) && !alwaysShown.has(node)) {
        run.push(node);
        return;
      }
      const [first] = run;
      if (first && run.length >= MIN_FOLD && !expanded.has(first.id)) emit(first, depth, run.length);
      else for (const member of run) emit(member, depth);
      run = [];
      emit(node, depth);
    });
    const main = children.find(({ index }) => active[index]) ?? children.at(-1);
    if (main) pending.push({ node: main, depth });
    else (rows.at(-1) as LaidRow).closes = true;
    for (const node of children.filter((child) => child !== main).reverse()) {
      startsLine.add(node);
      pending.push({ node, depth: depth + 1 });
    }
  }
  return rows;
}

function isLandmark({ type }: TreeNode): boolean {
  return type === "compaction" || type === "reset" || type === "branch_summary";
}

/** An entry whose parent is missing or comes later in the file starts a tree of its own, which also breaks every cycle. */
function linkChildren(tree: Tree): { roots: TreeNode[]; childrenOf: (node: TreeNode) => TreeNode[] } {
  const roots: TreeNode[] = [];
  const children = new Array<TreeNode[] | undefined>(tree.entryCount);
  for (const node of tree.nodes) {
    const parent = tree.parentOf(node);
    const siblings = parent && parent.index < node.index ? children[parent.index] : roots;
    if (siblings) siblings.push(node);
    else if (parent) children[parent.index] = [node];
  }
  return { roots, childrenOf: ({ index }) => children[index] ?? [] };
}
