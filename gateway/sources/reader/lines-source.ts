import { setImmediate as breathe } from "node:timers/promises";
import type { Span } from "../../conversation/tree.ts";
import type { Cursor, SourceState, TranscriptSource } from "./source.ts";

const LINES_PER_BREATH = 2000;

export interface Lines {
  /** Changes whenever the lines do. */
  stamp: string;
  lines: readonly string[];
  problem?: string;
}

/** A transcript that is held whole in memory, such as an unpacked archive. A position is a line's number. */
export class LinesSource implements TranscriptSource {
  readonly transcriptId: string;
  readonly location: string;
  readonly firstReach = 400;
  problem?: string;
  readonly #load: () => Promise<Lines>;

  /** `load` is called for every read, so it should keep what it has fetched. */
  constructor(names: Pick<TranscriptSource, "transcriptId" | "location">, load: () => Promise<Lines>) {
    this.transcriptId = names.transcriptId;
    this.location = names.location;
    this.#load = load;
  }

  async state(): Promise<SourceState> {
    const { stamp, lines, problem } = await this.#load();
    this.problem = problem;
    return {
      stamp,
      end: lines.length,
      get bytes() {
        return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
      },
    };
  }

  async firstLine(): Promise<string | undefined> {
    return (await this.#load()).lines[0];
  }

  cursor(from: number): Cursor {
    const visited: string[] = [];
    return {
      advance: async (end, visit) => {
        for (const text of (await this.#load()).lines.slice(from + visited.length, end)) {
          visit({ position: from + visited.length, length: text.length, text });
          if (visited.push(text) % LINES_PER_BREATH === 0) await breathe();
        }
      },
      isIntact: async () => {
        const { lines } = await this.#load();
        return visited.every((text, at) => lines[from + at] === text);
      },
    };
  }

  async read(spans: readonly Span[]): Promise<string[]> {
    const { lines } = await this.#load();
    return spans.map(({ position }) => lines[position] ?? "");
  }
}
