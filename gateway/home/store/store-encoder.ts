import { GatewayError } from "../../contract/errors.ts";
import { sumOf } from "../../shared/units.ts";
import type { SessionRow } from "./row.ts";
import { MAX_STORE_BYTES } from "./store-file.ts";

const RUN_ROWS = 32;
const END = "\n}\n";

type Member = [key: string, row: SessionRow];

interface Run {
  members: Member[];
  bytes: Buffer;
}

/** Writes a store as `JSON.stringify(store, null, 2)` would. A run of rows is encoded again only if one has changed. */
export class StoreEncoder {
  readonly #byFirstRow = new WeakMap<SessionRow, Run>();

  /** The file's content, in pieces. */
  encode(rows: readonly Member[], others: ReadonlyMap<string, unknown>): Buffer[] {
    const parts: Buffer[] = [];
    for (let start = 0; start < rows.length; ) {
      const run = this.#runAt(rows, start);
      parts.push(run.bytes);
      start += run.members.length;
    }
    if (others.size > 0) parts.push(encodeMembers([...others]));
    if (sumOf(parts.map(({ length }) => length)) + END.length > MAX_STORE_BYTES) {
      const message = `The session index would grow past ${MAX_STORE_BYTES / 2 ** 20} MB. Nothing was changed. Delete some sessions.`;
      throw new GatewayError("too-large", message);
    }
    const [first, ...rest] = parts;
    // Every member starts with a comma, and the first needs the opening brace there.
    return first ? [Buffer.from("{"), first.subarray(1), ...rest, Buffer.from(END)] : [Buffer.from("{}\n")];
  }

  #runAt(rows: readonly Member[], start: number): Run {
    const [, firstRow] = rows[start] as Member;
    const known = this.#byFirstRow.get(firstRow);
    if (known?.members.every(([key, row], at) => rows[start + at]?.[1] === row && rows[start + at]?.[0] === key)) {
      return known;
    }
    const ahead = rows.slice(start, start + RUN_ROWS);
    // Ending where a known run starts keeps a deletion from shifting all later runs.
    const end = ahead.findIndex(([, row], at) => at > 0 && this.#byFirstRow.has(row));
    const members = end < 0 ? ahead : ahead.slice(0, end);
    const run = { members, bytes: encodeMembers(members) };
    // A short run is not kept, so that new rows join it and the pieces stay few.
    if (members.length >= RUN_ROWS / 2) this.#byFirstRow.set(firstRow, run);
    else this.#byFirstRow.delete(firstRow);
    return run;
  }
}

function encodeMembers(members: readonly [string, unknown][]): Buffer {
  return Buffer.from(members.map(encodeMember).join(""));
}

function encodeMember([key, value]: [string, unknown]): string {
  try {
    return `,${JSON.stringify({ [key]: value }, null, 2).slice(1, -2)}`;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new GatewayError(
      "too-large",
      `The session index's record of ${key} is too large or too deeply nested to write. Nothing was changed.`,
    );
  }
}
