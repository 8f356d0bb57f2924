import pLimit from "p-limit";
import { GatewayError } from "../../contract/errors.ts";
import { type Entry, withFacts } from "../../conversation/entry.ts";
import type { Header } from "../../conversation/format.ts";
import { decodeNode, type Format, recordsIn, type StoredRecord } from "../../conversation/format.ts";
import { BeyondTail, type Span, type Tree, type TreeNode } from "../../conversation/tree.ts";
import { sumOf } from "../../shared/units.ts";
import { encodeEntry } from "../session-format/encode.ts";
import { SESSION_FORMAT, sessionFormat, toStoredEntry } from "../session-format/format.ts";
import type { Audience } from "../session-format/owner.ts";
import type { StoredEntry } from "../session-format/stored-entry.ts";
import { describeProblems } from "./problems.ts";
import { limitNesting, Scan } from "./scan.ts";
import { inBatches, type SourceState, type TranscriptSource } from "./source.ts";

const REACH_GROWTH = 4;
/** Larger reads take turns, or a request for every image at once would hold them all in memory. */
const SMALL_READ_BYTES = 2 ** 18;

/** Reads one transcript: from its tail where that answers, else through an index that all readers share. */
export class Transcript {
  source: TranscriptSource;
  /** Who writes in its session, which tells the owner's words from a bystander's. */
  audience: Audience = {};
  #tail: Scan | undefined;
  #whole: Scan | undefined;
  // Apart, so that a page of the tail never waits for a long scan.
  readonly #tailQueue = pLimit(1);
  readonly #wholeQueue = pLimit(1);
  readonly #largeReads = pLimit(2);
  #header: { stamp: string; header: Header | undefined } | undefined;
  #revision: { stamp: string; value: string } | undefined;

  constructor(source: TranscriptSource) {
    this.source = source;
  }

  get format(): Format {
    return this.source.format ?? sessionFormat(this.audience);
  }

  /** Whether it is stored as we would write it, so that its lines can be copied as they are. */
  get isInOurFormat(): boolean {
    return this.format.follow === SESSION_FORMAT.follow;
  }

  get nodeCount(): number {
    return (this.#whole ?? this.#tail)?.tree.nodes.length ?? 0;
  }

  async header(): Promise<Header | undefined> {
    return this.#headerAt(await this.source.state());
  }

  async #headerAt(state: SourceState | undefined): Promise<Header | undefined> {
    if (!state) return undefined;
    if (this.#header?.stamp !== state.stamp) {
      const [first] = recordsIn((await this.source.firstLine()) ?? "").records;
      this.#header = { stamp: state.stamp, header: first && this.format.readHeader(first) };
    }
    return this.#header.header;
  }

  /** Answers `ask` from as short a tail as will do. It may be called several times, so it must change nothing. */
  async query<Answer>(ask: (tree: Tree) => Answer): Promise<Answer> {
    const fromTail = this.#whole
      ? undefined
      : ((await this.#askBusyTail(ask)) ?? (await this.#tailQueue(() => this.#askTail(ask))));
    return fromTail ? fromTail.answer : ask(await this.whole());
  }

  /** The whole tree, up to date. A transcript that does not exist has an empty one. */
  whole(): Promise<Tree> {
    return this.#wholeQueue(async () => {
      const state = await this.source.state();
      const scan = this.#whole;
      if (!(state && scan && (await scan.catchUp(state)))) {
        this.#whole = undefined;
        const fresh = await this.#scan(0, state);
        if (!state) return fresh.tree;
        this.#whole = fresh;
        this.#tail = undefined;
        return fresh.tree;
      }
      return scan.tree;
    });
  }

  /** The entries of these nodes, in the order given, a few megabytes at a time. File order is the quickest. */
  async *read(nodes: readonly TreeNode[]): AsyncGenerator<Entry> {
    for (const batch of inBatches(nodes)) yield* await this.#decode(batch);
  }

  /** The same, all together. */
  async list(nodes: readonly TreeNode[]): Promise<Entry[]> {
    const batches: Entry[][] = [];
    for (const batch of inBatches(nodes)) batches.push(await this.#decode(batch));
    return batches.flat();
  }

  async get(id: string): Promise<Entry> {
    const [entry] = await this.#decode([await this.query((tree) => tree.get(id))]);
    return entry as Entry;
  }

  /** For a caller that has read a node's line itself. */
  decodeLine(node: TreeNode, line: string): Entry {
    const entry = decodeNode(this.format, node, parseNodeRecord(node, line), this.#header?.header);
    if (!entry) throw this.#rewritten();
    return entry;
  }

  /** A node's record as its program stored it, to be shown. */
  async record(node: TreeNode): Promise<StoredRecord> {
    return parseNodeRecord(node, (await this.#lines([node]))[0]);
  }

  /** These nodes' entries as we would store them, for copying. */
  async entries(nodes: readonly TreeNode[]): Promise<StoredEntry[]> {
    if (!this.isInOurFormat)
      return (await this.#decode(nodes)).map((entry, at) => encodeEntry(entry, nodes[at] as TreeNode));
    const lines = await this.#lines(nodes);
    return nodes.map((node, at) => {
      const place = { position: node.position, length: node.length, index: node.index, header: this.#header?.header };
      const entry = toStoredEntry(parseNodeRecord(node, lines[at]), place);
      if (entry?.id !== node.id) throw this.#rewritten();
      return entry;
    });
  }

  async entry(id: string): Promise<StoredEntry> {
    const [entry] = await this.entries([await this.query((tree) => tree.get(id))]);
    return entry as StoredEntry;
  }

  /** As `entries`, holding only a few megabytes at a time. */
  async *stream(nodes: readonly TreeNode[]): AsyncGenerator<StoredEntry> {
    for (const batch of inBatches(nodes)) yield* await this.entries(batch);
  }

  /** What is wrong in the part that has been read. */
  async problems(): Promise<string[]> {
    const state = await this.source.state();
    return describeProblems(this.source, state, await this.header(), state && (this.#whole ?? this.#tail));
  }

  /** Changes with any write but our own appends. Undefined while the transcript does not exist. */
  async revision(): Promise<string | undefined> {
    const stamp = (await this.source.state())?.stamp;
    if (stamp !== this.#revision?.stamp) this.#revision = stamp ? { stamp, value: stamp } : undefined;
    return this.#revision?.value;
  }

  /** Spares the next read the proof that the change between two stamps was an append. */
  noteAppend(before: string, after: string): void {
    this.#tail?.noteAppend(before, after);
    this.#whole?.noteAppend(before, after);
    if (this.#header?.stamp === before) this.#header.stamp = after;
    if (this.#revision?.stamp === before) this.#revision.stamp = after;
  }

  async #lines(spans: readonly Span[]): Promise<string[]> {
    if (spans.length === 0) return [];
    if (!this.#header) await this.header();
    const isSmall = sumOf(spans.map(({ length }) => length)) <= SMALL_READ_BYTES;
    return isSmall ? this.source.read(spans) : this.#largeReads(() => this.source.read(spans));
  }

  /** Neighbours that share a record are decoded from one reading of it. */
  async #decode(nodes: readonly TreeNode[]): Promise<Entry[]> {
    const firsts = nodes.filter((node, at) => !isSameRecord(node, nodes[at - 1]));
    const held = (this.#whole ?? this.#tail)?.takeRecords(firsts);
    const lines = held ? [] : await this.#lines(firsts);
    const { format } = this;
    let [next, decoded] = [0, new Map<string, Entry>()];
    return nodes.map((node, at) => {
      if (!isSameRecord(node, nodes[at - 1])) {
        const { position, length, part, index } = node;
        const place = { position, length, part, index, header: this.#header?.header };
        const record = held?.[next] ?? parseNodeRecord(node, lines[next]);
        decoded = new Map(format.decode(record, place).map((entry) => [entry.id, entry]));
        next++;
      }
      const entry = decoded.get(node.id);
      if (!entry) throw this.#rewritten();
      return withFacts(entry, node.facts);
    });
  }

  #rewritten(): GatewayError {
    this.#whole = this.#tail = undefined;
    return new GatewayError("conflict", `${this.source.location} was rewritten while it was being read. Try again.`);
  }

  /** While a longer tail is being read for another question, the present one may already answer this. */
  async #askBusyTail<Answer>(ask: (tree: Tree) => Answer): Promise<{ answer: Answer } | undefined> {
    const state = this.#tail && this.#tailQueue.activeCount > 0 ? await this.source.state() : undefined;
    return state && this.#tail?.isAt(state) ? tryTail(this.#tail, ask) : undefined;
  }

  async #askTail<Answer>(ask: (tree: Tree) => Answer): Promise<{ answer: Answer } | undefined> {
    const state = await this.source.state();
    // Version 1 numbers its entries from the top.
    if (!state || (await this.#headerAt(state))?.version === 1) return undefined;
    let scan = this.#tail;
    if (scan && (scan.from >= state.end || !(await scan.catchUp(state)))) scan = this.#tail = undefined;
    for (;;) {
      const answered = scan && tryTail(scan, ask);
      if (answered) return answered;
      const reach = scan ? (state.end - scan.from) * REACH_GROWTH : this.source.firstReach;
      if (reach * 2 >= state.end) return undefined;
      scan = this.#tail = await this.#scan(state.end - reach, state);
    }
  }

  async #scan(from: number, state: SourceState | undefined): Promise<Scan> {
    const scan = new Scan(this.source, this.format, await this.#headerAt(state), from);
    if (state) await scan.catchUp(state);
    return scan;
  }
}

function parseNodeRecord({ part = 0 }: TreeNode, line = ""): StoredRecord {
  const record = recordsIn(line).records[part] ?? {};
  limitNesting(record);
  return record;
}

function isSameRecord(node: TreeNode, other: TreeNode | undefined): boolean {
  return node.position === other?.position && node.part === other.part;
}

/** Undefined if the answer lies further back. */
function tryTail<Answer>({ tree }: Scan, ask: (tree: Tree) => Answer): { answer: Answer } | undefined {
  try {
    return { answer: ask(tree) };
  } catch (error) {
    if (error instanceof BeyondTail) return undefined;
    throw error;
  }
}
