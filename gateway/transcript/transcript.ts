import pLimit from "p-limit";
import { GatewayError } from "../contract/errors.ts";
import { parseRecord } from "../json.ts";
import { sumOf } from "../units.ts";
import { type Entry, type Header, readHeader } from "./entry.ts";
import { problemsOf } from "./problems.ts";
import { limitNesting, parseEntry, Scan } from "./scan.ts";
import { inBatches, type SourceState, type TranscriptSource } from "./source.ts";
import { BeyondTail, type Tree, type TreeNode } from "./tree.ts";

const REACH_GROWTH = 4;
/** Larger reads take turns, or a request for every image at once would hold them all in memory. */
const SMALL_READ_BYTES = 2 ** 18;

/** Reads one transcript: from its tail where that answers, else through an index that all readers share. */
export class Transcript {
  source: TranscriptSource;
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

  get nodeCount(): number {
    return (this.#whole ?? this.#tail)?.tree.nodes.length ?? 0;
  }

  async header(): Promise<Header | undefined> {
    const state = await this.source.state();
    if (!state) return undefined;
    if (this.#header?.stamp !== state.stamp) {
      this.#header = { stamp: state.stamp, header: readHeader(parseRecord((await this.source.firstLine()) ?? "")) };
    }
    return this.#header.header;
  }

  /** Answers `ask` from as short a tail as will do. It may be called several times, so it must change nothing. */
  async query<Answer>(ask: (tree: Tree) => Answer): Promise<Answer> {
    const fromTail = this.#whole ? undefined : await this.#tailQueue(() => this.#askTail(ask));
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

  /** The stored entries of these nodes, in the order given. File order is the quickest. */
  async entries(nodes: readonly TreeNode[]): Promise<Entry[]> {
    if (nodes.length === 0) return [];
    const parse = await this.parser();
    const isSmall = sumOf(nodes.map(({ length }) => length)) <= SMALL_READ_BYTES;
    const lines = await (isSmall ? this.source.read(nodes) : this.#largeReads(() => this.source.read(nodes)));
    return nodes.map((node, at) => parse(node, lines[at] ?? ""));
  }

  /** Gives the function that makes a node's entry of its line, for a reader that passes over most lines. */
  async parser(): Promise<(node: TreeNode, line: string) => Entry> {
    const version = (this.#whole ?? this.#tail)?.version ?? (await this.header())?.version ?? 3;
    return (node, line) => {
      const entry = parseEntry(line, version, node.index);
      if (entry?.id !== node.id) {
        this.#whole = this.#tail = undefined;
        throw new GatewayError("conflict", `${this.source.location} was rewritten while it was being read. Try again.`);
      }
      limitNesting(entry);
      return entry;
    };
  }

  async entry(id: string): Promise<Entry> {
    const [entry] = await this.entries([await this.query((tree) => tree.get(id))]);
    return entry as Entry;
  }

  /** As `entries`, holding only a few megabytes at a time. */
  async *stream(nodes: readonly TreeNode[]): AsyncGenerator<Entry> {
    for (const batch of inBatches(nodes)) yield* await this.entries(batch);
  }

  /** What is wrong in the part that has been read. */
  async problems(): Promise<string[]> {
    const state = await this.source.state();
    return problemsOf(this.source, state, await this.header(), state && (this.#whole ?? this.#tail));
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

  async #askTail<Answer>(ask: (tree: Tree) => Answer): Promise<{ answer: Answer } | undefined> {
    const state = await this.source.state();
    // Version 1 numbers its entries from the top.
    if (!state || (await this.header())?.version === 1) return undefined;
    let scan = this.#tail;
    if (scan && (scan.from >= state.end || !(await scan.catchUp(state)))) scan = this.#tail = undefined;
    for (;;) {
      try {
        if (scan) return { answer: ask(scan.tree) };
      } catch (error) {
        if (!(error instanceof BeyondTail)) throw error;
      }
      const reach = scan ? (state.end - scan.from) * REACH_GROWTH : this.source.firstReach;
      if (reach * 2 >= state.end) return undefined;
      scan = this.#tail = await this.#scan(state.end - reach, state);
    }
  }

  async #scan(from: number, state: SourceState | undefined): Promise<Scan> {
    const scan = new Scan(this.source, await this.header(), from);
    if (state) await scan.catchUp(state);
    return scan;
  }
}
