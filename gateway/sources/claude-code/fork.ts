// Not from node:fs/promises, which a hook would then load at every prompt.
import { promises } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseTimestamp, type StoredRecord } from "../../conversation/format.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { parseRecord } from "../../shared/json.ts";
import { FileSource } from "../reader/file-source.ts";
import { JoinedSource, type Segment } from "../reader/joined-source.ts";
import { claudeCodeFormat } from "./format.ts";

/** How far into a file the first line of its conversation is sought. */
const HEAD_BYTES = [2 ** 13, 2 ** 18];
const TAIL_BYTES = 2 ** 16;
const STEP_BYTES = 2 ** 22;
/** Steps overlap by more than any compaction's boundary line. */
const OVERLAP_BYTES = 2 ** 18;

const openFile = (path: string): FileSource => new FileSource(path, undefined, claudeCodeFormat);

/**
 * A session, after the history that it was forked from. A fork copies its parent from the last compaction on, and
 * does not name it. The parent is the file beside it that has the same compaction, and something before that.
 */
export class ForkableSource extends JoinedSource {
  readonly ownPart = this.own;

  constructor(path: string) {
    super(openFile(path));
  }

  protected async findBases(): Promise<Segment[] | undefined> {
    if (basename(this.location).startsWith("agent-")) return [];
    const bases: Segment[] = [];
    let opening = await readOpening(this.own);
    if (!opening) return undefined;
    while (opening?.subtype === "compact_boundary") {
      const parent = await findParent(dirname(this.location), opening);
      if (!parent || bases.some(({ file }) => file.location === parent.file.location)) {
        this.problem = "The start of this session is in the one that it was forked from, which is missing.";
        break;
      }
      bases.unshift(parent);
      opening = await readOpening(parent.file);
    }
    return bases;
  }
}

/** The first line of the conversation. Empty if it is too long or too far in to be a fork's; undefined if there is none yet. */
async function readOpening(file: FileSource): Promise<StoredRecord | undefined> {
  for (const length of HEAD_BYTES) {
    const [head = ""] = await file.read([{ position: 0, length }]);
    const line = head.split("\n").find((text) => text.includes('"parentUuid"'));
    const record = parseRecord(line?.trim() ?? "");
    if (record) return record;
    if (Buffer.byteLength(head) < length) return undefined;
  }
  return {};
}

async function findParent(folder: string, boundary: StoredRecord): Promise<Segment | undefined> {
  const time = parseTimestamp(boundary) ?? 0;
  const paths = (await promises.readdir(folder))
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => join(folder, name));
  const files = paths.flatMap((path) => {
    const stats = statIfPresent(path);
    return stats?.isFile() ? { file: openFile(path), size: stats.size, distance: Math.abs(stats.mtimeMs - time) } : [];
  });
  // A parent is usually left soon after the fork.
  for (const { file, size } of files.sort((a, b) => a.distance - b.distance)) {
    // A neighbour that cannot be read is no fault of this session.
    const length = await findBoundary(file, size, boundary).catch(() => undefined);
    if (length) return { file, length };
  }
  return undefined;
}

/** Where the boundary's line begins. Only a session that was under way at its time is searched. */
async function findBoundary(file: FileSource, size: number, boundary: StoredRecord): Promise<number | undefined> {
  const time = parseTimestamp(boundary) ?? 0;
  const opening = await readOpening(file);
  if (!opening || opening.uuid === boundary.uuid || (parseTimestamp(opening) ?? 0) > time) return undefined;
  const [tail = ""] = await file.read([{ position: Math.max(0, size - TAIL_BYTES), length: TAIL_BYTES }]);
  const lastTimes = tail.split("\n").flatMap((line) => parseTimestamp(parseRecord(line) ?? {}) ?? []);
  if (lastTimes.length > 0 && Math.max(...lastTimes) < time) return undefined;

  const buffer = Buffer.allocUnsafe(Math.min(size, STEP_BYTES));
  const reader = await file.open();
  try {
    for (let end = size; end > 0; ) {
      const from = Math.max(0, end - STEP_BYTES);
      const bytes = buffer.subarray(0, (await reader.read(buffer, 0, end - from, from)).bytesRead);
      const at = bytes.lastIndexOf(`"uuid":${JSON.stringify(boundary.uuid)}`);
      const start = at > 0 ? bytes.lastIndexOf("\n", at) + 1 : 0;
      if (start > 0) return from + start;
      end = from && from + OVERLAP_BYTES;
    }
    return undefined;
  } finally {
    await reader.close();
  }
}
