import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { replaceFile } from "../../files/durable.ts";
import type { Tally } from "./calls.ts";

/** Raise it with any change to a tally, to the facts, or to how either is read from a transcript. */
const INDEX_VERSION = 2;
/** A change rewrites only one of these. */
const SHARDS = 16;
const CHECKSUM_BYTES = 4;

export interface IndexedTranscript {
  location: string;
  transcriptId: string;
  /** Of the session that has it. */
  key: string;
  stamp: string;
  end: number;
  tally: Tally;
}

/** The index on disk. It is only a cache: a part that is missing or damaged is read from the transcripts again. */
export class IndexFiles {
  readonly #folder: string;
  readonly #changed = new Set<string>();
  readonly #byLocation = new Map<string, IndexedTranscript>();
  #isLoaded = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** By location. */
  get transcripts(): ReadonlyMap<string, IndexedTranscript> {
    if (!this.#isLoaded) this.#load();
    return this.#byLocation;
  }

  set(indexed: IndexedTranscript): void {
    this.#byLocation.set(indexed.location, indexed);
    this.#changed.add(chooseShard(indexed.location));
  }

  delete(location: string): void {
    this.#byLocation.delete(location);
    this.#changed.add(chooseShard(location));
  }

  async save(): Promise<void> {
    const shards = new Map(Array.from(this.#changed, (name) => [name, [] as IndexedTranscript[]]));
    this.#changed.clear();
    if (shards.size === 0) return;
    for (const indexed of this.#byLocation.values()) shards.get(chooseShard(indexed.location))?.push(indexed);
    const writes = Array.from(shards, ([name, members]) => {
      const body = serialize(members);
      const checksum = Buffer.alloc(CHECKSUM_BYTES);
      checksum.writeUInt32LE(crc32(body));
      return replaceFile(join(this.#folder, name), Buffer.concat([body, checksum]));
    });
    // Without the cache, the next start is only slower.
    await Promise.allSettled(writes);
  }

  #load(): void {
    this.#isLoaded = true;
    for (const name of attempt(() => readdirSync(this.#folder)) ?? []) {
      const path = join(this.#folder, name);
      const members = name.startsWith(`${INDEX_VERSION}-`) ? attempt(() => readShard(path)) : undefined;
      // Nothing would update what is left by another version or a crash, so an erased session would stay in it.
      if (!members || name.endsWith(".tmp")) attempt(() => rmSync(path));
      else for (const indexed of members) this.#byLocation.set(indexed.location, indexed);
    }
  }
}

function chooseShard(location: string): string {
  return `${INDEX_VERSION}-${crc32(location) % SHARDS}`;
}

function readShard(path: string): IndexedTranscript[] | undefined {
  const bytes = readFileSync(path);
  const body = bytes.subarray(0, -CHECKSUM_BYTES);
  return crc32(body) === bytes.readUInt32LE(body.length) ? deserialize(body) : undefined;
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
