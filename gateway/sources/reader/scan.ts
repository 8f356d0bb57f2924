import type { Header } from "../../conversation/format.ts";
import { type Follower, type Format, recordsIn, type StoredRecord } from "../../conversation/format.ts";
import { Tree, type TreeNode } from "../../conversation/tree.ts";
import { formatNumber } from "../../shared/format-number.ts";
import { hasMoreValues, isRecord, MAX_VALUES } from "../../shared/json.ts";
import type { Cursor, Line, SourceState, TranscriptSource } from "./source.ts";

/** Deeper JSON than this overflows the stack of whatever writes it out again. */
const MAX_NESTING = 500;
const HELD_BYTES = 2 ** 21;

/** One forward pass over a transcript from some position on, which follows the transcript as it grows. */
export class Scan {
  readonly from: number;
  readonly tree: Tree;
  readonly header: Header | undefined;
  badLineCount = 0;
  /** Counted from 1; meaningful in a scan from the start. */
  firstBadLine: number | undefined;
  /** The limit that a bad line is over, if one is. */
  exceeded: string | undefined;
  tornEnd = false;
  readonly #cursor: Cursor;
  readonly #follow: Follower;
  /** What a short scan has just parsed, by position, since those entries are usually asked for next. */
  #held: WeakRef<Map<number, StoredRecord[]>> | undefined;
  #lineCount = 0;
  #lineIsOpen = false;
  #stamp: string | undefined;
  /** A stamp known to differ from the scanned one by our own appends alone. */
  #appendedStamp: string | undefined;

  constructor(source: TranscriptSource, format: Format, header: Header | undefined, from: number) {
    this.from = from;
    this.header = header;
    this.tree = new Tree(from > 0);
    this.#follow = format.follow(this.tree);
    this.#cursor = source.cursor(from);
  }

  /** Reads what is new. False means that earlier content changed, and this scan is void. */
  async catchUp({ stamp, end }: SourceState): Promise<boolean> {
    if (stamp === this.#stamp) return true;
    if (this.#stamp && stamp !== this.#appendedStamp && !(await this.#cursor.isIntact())) return false;
    this.tornEnd = false;
    const held = end - this.from <= HELD_BYTES ? new Map<number, StoredRecord[]>() : undefined;
    await this.#cursor.advance(end, (line) => this.#take(line, held));
    this.#held = held && new WeakRef(held);
    this.#stamp = this.#appendedStamp = stamp;
    return true;
  }

  /** These nodes' records, if all are still at hand. They are given only once, since their entries share their parts. */
  takeRecords(nodes: readonly TreeNode[]): StoredRecord[] | undefined {
    const held = this.#held?.deref();
    this.#held = undefined;
    const records = nodes.map(({ position, part = 0 }) => held?.get(position)?.[part]).filter(isRecord);
    if (records.length < nodes.length) return undefined;
    for (const record of records) limitNesting(record);
    return records;
  }

  /** Whether it has read all of the transcript in that state. */
  isAt({ stamp }: SourceState): boolean {
    return stamp === this.#stamp;
  }

  noteAppend(before: string, after: string): void {
    if (this.#appendedStamp === before) this.#appendedStamp = after;
  }

  #take(line: Line, held: Map<number, StoredRecord[]> | undefined): boolean {
    const text = line.text?.trim();
    if (text === "") {
      if (!this.#lineIsOpen && !line.unfinished) this.#lineCount++;
      this.#lineIsOpen = false;
      return !line.unfinished;
    }
    const { records, whole } = recordsIn(text ?? "");
    if (line.unfinished && !(whole && records.length > 0)) {
      this.tornEnd = true;
      return false;
    }
    this.#lineCount++;
    // A long line is handed over without its line break, which then comes as an empty line of its own.
    this.#lineIsOpen = line.unfinished !== undefined;
    const { position, length } = line;
    held?.set(position, records);
    let isRead = whole && records.length > 0;
    for (const [part, record] of records.entries()) {
      if (!this.#follow(record, { position, length, part, index: this.tree.entryCount, header: this.header }))
        isRead = false;
    }
    if (!isRead) {
      this.badLineCount++;
      this.firstBadLine ??= this.#lineCount;
      this.exceeded ??= hasMoreValues(text ?? "", MAX_VALUES) ? `${formatNumber(MAX_VALUES)} values` : line.exceeds;
    }
    return true;
  }
}

/** Replaces whatever lies deeper than the limit by a note, in place. The line on disk stays whole. */
export function limitNesting(value: unknown, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const inner: unknown = Reflect.get(value, key);
    if (depth < MAX_NESTING) limitNesting(inner, depth + 1);
    else if (typeof inner === "object") Reflect.set(value, key, "[nested too deeply]");
  }
}
