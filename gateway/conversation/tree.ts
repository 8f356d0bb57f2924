import { GatewayError } from "../contract/errors.ts";
import { textIn } from "../shared/json.ts";
import type { Facts } from "./entry.ts";
import { OUR_PREFIX, PIN } from "./marks.ts";

/** Where a line is: at a byte offset in a file, or a row number in a database. */
export interface Span {
  position: number;
  /** In bytes. */
  length: number;
}

/** The messages that a compaction keeps, where they are no plain tail: those sent before its summary, and after. */
interface KeptIds {
  before: string[];
  after: string[];
}

/** What a format tells the tree of an entry. */
export interface NodeLink extends Partial<Omit<TreeNode, keyof Span | "index" | "part">> {
  id: string;
  type: string;
  /** Undefined: it follows the leaf. */
  parentId?: string | null;
  /** It leaves the leaf where it is. */
  side?: boolean;
  /** Of a record of ours. */
  data?: Record<string, unknown>;
}

/** What is kept in memory of an entry. Its content stays on disk. */
export interface TreeNode extends Span {
  id: string;
  type: string;
  /** Null at a root. Undefined when it depends on lines before the part that was read. */
  parentId: string | null | undefined;
  /** Its place in `nodes`. */
  index: number;
  /** A message's role, or a custom entry's type. */
  detail: string | undefined;
  /** Prompt and output, as reported for a reply; 0 if none were. */
  reportedTokens: number;
  firstKeptId?: string;
  /** Where what is kept ends, if that is before the compaction. */
  lastKeptId?: string;
  keptIds?: KeptIds;
  /** Its record's number on a line that holds several. */
  part: number | undefined;
  /** Its program would pass over it. */
  unknown: boolean;
  facts: Facts | undefined;
}

/** Thrown by a partial tree that cannot answer. The reader then reads further back and asks again. */
export class BeyondTail extends Error {}

const MESSAGE_TYPES = new Set(["message", "custom_message", "branch_summary"]);

/** The entries of a transcript, or of its tail, linked by OpenClaw's rules for leaf and parent. */
export class Tree {
  readonly partial: boolean;
  /** In file order, `leaf` rows excepted. */
  readonly nodes: TreeNode[] = [];
  /** Compactions and our own records, in file order. */
  readonly marks: TreeNode[] = [];
  /** Entries whose parent had not been seen when they were read. Every gap and every cycle has one. */
  readonly unlinked: TreeNode[] = [];
  /** Whether each message is kept, on every branch. A mark follows its message, so a tail knows those of its own entries. */
  readonly pins = new Map<string, boolean>();
  readonly #byId = new Map<string, TreeNode>();
  readonly #leafRowTargets = new Map<string, string | null>();
  #leaf: string | null | undefined;
  /** Where the writer was appending, which differs from the leaf after a side entry. */
  #tail: string | null | undefined;
  #lastReset = -1;

  constructor(partial: boolean) {
    this.partial = partial;
    this.#leaf = this.#tail = partial ? undefined : null;
  }

  get entryCount(): number {
    return this.nodes.length;
  }

  /** The end of the active branch. */
  get leafId(): string | null {
    if (this.#leaf === undefined) throw new BeyondTail();
    return this.#leaf;
  }

  add(link: NodeLink, place: Span & { part?: number }): TreeNode {
    const node = this.#nodeOf(link, place, this.#link(link), this.nodes.length);
    const { parentId } = node;
    if (parentId && (this.#byId.has(node.id) || !this.#byId.has(parentId))) this.unlinked.push(node);
    this.nodes.push(node);
    this.#byId.set(node.id, node);
    this.#leafRowTargets.delete(node.id);
    if (node.type !== "message") this.#noteMark(node, link.data ?? {});
    return node;
  }

  /** A message that a compaction holds in its own line. It is context, and no step of the conversation. */
  addCopy(link: NodeLink, holder: TreeNode): void {
    this.#byId.set(link.id, this.#nodeOf(link, holder, holder.id, holder.index));
  }

  /** Undefined: to somewhere before the part that was read. */
  returnTo(id: string | null | undefined): void {
    this.#leaf = this.#tail = id;
  }

  /** Among the entries read so far. */
  has(id: string): boolean {
    return this.#byId.has(id);
  }

  find(id: string): TreeNode | undefined {
    const target = this.#leafRowTargets.get(id);
    if (target === null) return undefined;
    const node = this.#byId.get(target ?? id);
    if (!node && this.partial) throw new BeyondTail();
    return node;
  }

  get(id: string): TreeNode {
    const node = this.find(id);
    if (!node) throw new GatewayError("not-found", `The transcript has no entry ${id}.`);
    return node;
  }

  /** Undefined at a root, and where the parent is missing. */
  parentOf(node: TreeNode): TreeNode | undefined {
    // The node may come from a shorter tail, which did not yet know its parent.
    const { parentId } = node.parentId === undefined ? this.get(node.id) : node;
    if (parentId === undefined) throw new BeyondTail();
    return parentId === null ? undefined : this.find(parentId);
  }

  hasMissingParent(node: TreeNode): boolean {
    return node.parentId !== null && !this.parentOf(node);
  }

  /**
   * An entry and its ancestors, newest first, each once. A missing parent ends the line, as it ends the model's
   * context; with `acrossGaps` the line goes on from the entry before it in the file.
   */
  *ancestry(id: string | null, acrossGaps = false): Generator<TreeNode> {
    const start = id === null ? undefined : this.get(id);
    const next = (node: TreeNode): TreeNode | undefined =>
      this.parentOf(node) ?? (acrossGaps && node.parentId !== null ? this.nodes[node.index - 1] : undefined);
    let visited: Set<TreeNode> | undefined;
    for (let node = start; node && !visited?.has(node); ) {
      yield node;
      const parent = next(node);
      // A cycle needs a link that points forward, so the cost of remembering starts only at one.
      if (!visited && parent && parent.index >= node.index) {
        visited = new Set();
        for (let seen = start; seen && seen !== node; seen = next(seen)) visited.add(seen);
      }
      visited?.add(node);
      node = parent;
    }
  }

  #nodeOf(link: NodeLink, place: Span & { part?: number }, parentId: TreeNode["parentId"], index: number): TreeNode {
    const node: TreeNode = {
      id: link.id,
      type: link.type,
      parentId,
      index,
      position: place.position,
      length: place.length,
      part: place.part,
      detail: link.detail,
      unknown: link.unknown === true,
      reportedTokens: link.reportedTokens ?? 0,
      facts: link.facts,
    };
    // Few nodes keep anything, and a field on each would take memory.
    const { firstKeptId, lastKeptId, keptIds } = link;
    if (!(firstKeptId || lastKeptId || keptIds)) return node;
    return { ...node, firstKeptId: firstKeptId && this.#keptFrom(firstKeptId), lastKeptId, keptIds };
  }

  /** Finds an entry's parent, and moves the two cursors past it. */
  #link(entry: NodeLink): string | null | undefined {
    const stated = entry.parentId;
    const resolved = typeof stated === "string" ? this.#resolve(stated) : stated;
    const ordinary = !entry.unknown;
    const side = entry.side === true;
    const followsTail = stated === undefined || this.#leaf === undefined || stated === this.#tail;
    let parentId = resolved;
    if (ordinary && (stated === undefined || (!side && followsTail))) parentId = this.#leaf;
    // An entry of an unknown type gives the model nothing; on a straight line it joins the branch, to be shown.
    const inLine = this.#leaf !== undefined && this.#leaf === this.#tail && followsTail;
    if (ordinary ? !side : inLine) {
      if (!ordinary) parentId = this.#leaf;
      this.#leaf = entry.id;
    }
    this.#tail = entry.id;
    return parentId === undefined && !this.partial ? null : parentId;
  }

  /** A `leaf` row. Its ids are as stored, and one that names no entry voids it. */
  moveLeaf(rowId: string, targetId: unknown, appendParentId: unknown): void {
    const [target, appendParent] = [targetId, appendParentId].map((id) => {
      const resolved = typeof id === "string" ? this.#resolve(id) : id;
      return resolved === null || (typeof resolved === "string" && this.#byId.has(resolved)) ? resolved : undefined;
    });
    if (target === undefined || appendParent === undefined) {
      if (this.partial) this.#leaf = this.#tail = undefined;
      return;
    }
    if (target !== null && this.get(target).index < this.#lastReset) return;
    if (!this.#byId.has(rowId)) this.#leafRowTargets.set(rowId, target);
    this.#leaf = target;
    this.#tail = appendParent;
  }

  /** A tail that starts at a `leaf` row or an unknown type starts at the entry that this stands for. */
  #keptFrom(id: string): string {
    let node = this.#byId.get(this.#resolve(id) ?? id);
    while (node?.parentId && node.unknown) {
      const parent = this.#byId.get(node.parentId);
      if (!parent || parent.index >= node.index) return node.parentId;
      node = parent;
    }
    return node?.id ?? id;
  }

  /** A link to a `leaf` row means that row's target. */
  #resolve(id: string): string | null {
    const target = this.#leafRowTargets.get(id);
    return target === undefined ? id : target;
  }

  #noteMark(node: TreeNode, data: Record<string, unknown>): void {
    if (node.type === "reset") this.#lastReset = node.index;
    if (node.type === "compaction" || node.detail?.startsWith(OUR_PREFIX)) this.marks.push(node);
    if (node.detail === PIN) this.pins.set(textIn(data.targetId), data.pinned === true);
  }
}

/** The last entry of a line that OpenClaw would call its leaf: one of a type that it knows. */
export function knownLeafId(tree: Tree, id: string | null): string | null {
  for (const node of tree.ancestry(id)) if (!node.unknown) return node.id;
  return null;
}

export function isBoundary({ type }: TreeNode): boolean {
  return type === "compaction" || type === "reset";
}

export function givesMessage({ type }: TreeNode): boolean {
  return MESSAGE_TYPES.has(type);
}

export function onActiveBranch(tree: Tree, ...types: string[]): TreeNode[] {
  return [...tree.ancestry(tree.leafId)].filter(({ type }) => types.includes(type));
}
