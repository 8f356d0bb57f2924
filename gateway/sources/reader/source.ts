import type { Format } from "../../conversation/format.ts";
import type { Span } from "../../conversation/tree.ts";

/** Where a transcript's lines come from. A position is a byte offset in a file, or a row number in a database. */
export interface TranscriptSource {
  /** Names the transcript within its session's timeline. */
  readonly transcriptId: string;
  /** Unique across the home, and fit to show to the user. */
  readonly location: string;
  /** How many positions from the end a first tail read covers. */
  readonly firstReach: number;
  /** By default, that of our own transcripts. */
  readonly format?: Format;
  /** It never changes, and asking for its state would unpack it. */
  readonly sealed?: boolean;
  /** Where it begins with the history of another session, which pays for that: its own file alone. */
  readonly ownPart?: TranscriptSource;
  /** Something wrong with how the transcript was found. */
  readonly problem?: string;
  /** Undefined when the transcript does not exist. */
  state(): Promise<SourceState | undefined>;
  firstLine(): Promise<string | undefined>;
  /** Starts at the first whole line at or after `from`. */
  cursor(from: number): Cursor;
  /** The text of each span, in the order given. */
  read(spans: readonly Span[]): Promise<string[]>;
}

export interface SourceState {
  /** Changes whenever the content does. */
  stamp: string;
  /** One past the last position. */
  end: number;
  bytes: number;
}

export interface Line extends Span {
  /** Undefined when the line is too long to read. */
  text: string | undefined;
  /** The limit that it is over, such as "256 MB". */
  exceeds?: string;
  /** No line break follows yet: a writer may be in the middle of it, or died there. */
  unfinished?: boolean;
}

export interface Cursor {
  /** Visits the lines up to `end`. An unfinished line for which `visit` returns false is offered again next time. */
  advance(end: number, visit: (line: Line) => boolean): Promise<void>;
  /** Whether what has been visited is still there, unchanged: growth alone does not prove an append. */
  isIntact(): Promise<boolean>;
}

const BATCH_BYTES = 2 * 2 ** 20;

/** Splits spans into runs of a few megabytes, to be read one run at a time. */
export function* inBatches<Item extends Span>(spans: readonly Item[]): Generator<Item[]> {
  for (let start = 0, end = 0; start < spans.length; start = end) {
    for (let bytes = 0; end < spans.length; end++) {
      const { position, length } = spans[end] as Item;
      // Entries that share a line are read together.
      if (end > start && position === spans[end - 1]?.position) continue;
      if (bytes >= BATCH_BYTES) break;
      bytes += length;
    }
    yield spans.slice(start, end);
  }
}
