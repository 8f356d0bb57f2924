import { basename } from "node:path";
import { asNumber, asRecord, asString, parseRecord } from "../../shared/json.ts";
import { type ByteReader, FileSource } from "../reader/file-source.ts";
import { JoinedSource, type Segment } from "../reader/joined-source.ts";
import type { SourceState } from "../reader/source.ts";
import { codexFormat } from "./format.ts";

const ROLLOUT_NAME = /^rollout-.*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst)?$/;

/** A thread has one rollout, and one more for each revert. */
export function parseRolloutName(name: string): { threadId: string; rolloutId: string } | undefined {
  const [, threadId, rolloutId] = ROLLOUT_NAME.exec(name) ?? [];
  return threadId ? { threadId, rolloutId: rolloutId ?? threadId } : undefined;
}

class PackedFile extends FileSource {
  override async state(): Promise<SourceState | undefined> {
    const state = await super.state();
    return state && { ...state, end: (await this.#unpack()).length };
  }

  override async open(): Promise<ByteReader> {
    const bytes = await this.#unpack();
    return {
      read: async (buffer, offset, length, position) => ({
        bytesRead: bytes.subarray(position, position + length).copy(buffer, offset),
      }),
      close: async () => undefined,
    };
  }

  /** Loaded on first use, since Codex's hook starts anew for each prompt and seldom meets such a file. */
  async #unpack(): Promise<Buffer> {
    return (await import("./unpack.ts")).readUnpacked(this.location);
  }
}

/** One file, without the history that it builds on. */
function openRolloutFile(path: string): FileSource {
  return new (path.endsWith(".zst") ? PackedFile : FileSource)(path, undefined, codexFormat);
}

/**
 * A rollout after those that it builds on, as if they were one file: forks and reverts copy nothing. Of the same
 * thread's earlier rollout all is taken, so that what was reverted can be seen as a branch.
 */
export class RolloutSource extends JoinedSource {
  readonly sealed: boolean;
  readonly #locate: (rolloutId: string) => Promise<string | undefined>;

  constructor(path: string, locate: (rolloutId: string) => Promise<string | undefined>) {
    super(openRolloutFile(path));
    this.#locate = locate;
    this.sealed = this.own instanceof PackedFile;
  }

  protected async findBases(): Promise<Segment[] | undefined> {
    const bases: Segment[] = [];
    const seen = new Set([this.location]);
    let meta = await readMeta(this.own);
    if (meta.id === undefined) return undefined;
    for (
      let base = asRecord(meta.history_base);
      typeof base.thread_id === "string";
      base = asRecord(meta.history_base)
    ) {
      const path = await this.#locate(base.thread_id);
      const file = path && !seen.has(path) ? openRolloutFile(path) : undefined;
      const end = (await file?.state())?.end;
      if (!file || end === undefined) {
        this.problem = `The start of this thread is in another rollout, ${base.thread_id}, which is missing.`;
        break;
      }
      const isRevert = parseRolloutName(basename(file.location))?.threadId === asString(meta.id);
      bases.unshift({
        file,
        length: isRevert ? end : Math.min(end, Math.max(0, asNumber(base.end_byte_offset) ?? end)),
      });
      seen.add(file.location);
      meta = await readMeta(file);
    }
    return bases;
  }
}

async function readMeta(file: FileSource): Promise<Record<string, unknown>> {
  return asRecord(parseRecord((await file.firstLine()) ?? "")?.payload);
}
