import { statIfPresent } from "../../files/stamp.ts";
import { type ByteReader, FileSource } from "./file-source.ts";
import type { SourceState } from "./source.ts";

/** The start of a file. */
export interface Segment {
  file: FileSource;
  length: number;
}

/** A transcript after the parts of others that it builds on, as if they were one file. */
export abstract class JoinedSource extends FileSource {
  protected readonly own: FileSource;
  #bases: Segment[] | undefined;

  constructor(own: FileSource) {
    super(own.location, undefined, own.format);
    this.own = own;
  }

  /** Oldest first. Undefined while too little has been written to tell. */
  protected abstract findBases(): Promise<Segment[] | undefined>;

  override async state(): Promise<SourceState | undefined> {
    const own = await this.own.state();
    if (!own) return undefined;
    const before = (await this.#listBases()).reduce((sum, { length }) => sum + length, 0);
    return { stamp: `${own.stamp} ${before}`, end: before + own.end, bytes: own.bytes };
  }

  override firstLine(): Promise<string | undefined> {
    return this.own.firstLine();
  }

  override async open(): Promise<ByteReader> {
    const bases = await this.#listBases();
    if (bases.length === 0) return this.own.open();
    const segments = [...bases, { file: this.own, length: Number.POSITIVE_INFINITY }];
    const readers = new Map<FileSource, ByteReader>();
    return {
      read: async (buffer, offset, wanted, position) => {
        let [bytesRead, start] = [0, 0];
        for (const { file, length } of segments) {
          const from = position + bytesRead - start;
          start += length;
          if (from < 0 || from >= length || bytesRead === wanted) continue;
          const reader = readers.get(file) ?? (await file.open());
          readers.set(file, reader);
          const count = Math.min(wanted - bytesRead, length - from);
          bytesRead += (await reader.read(buffer, offset + bytesRead, count, from)).bytesRead;
        }
        return { bytesRead };
      },
      close: async () => void (await Promise.all([...readers.values()].map((reader) => reader.close()))),
    };
  }

  async #listBases(): Promise<Segment[]> {
    // Programs move and delete their old files.
    if (!this.#bases?.every(({ file }) => statIfPresent(file.location))) this.#bases = await this.findBases();
    return this.#bases ?? [];
  }
}
