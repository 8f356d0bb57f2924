import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { crc32 } from "node:zlib";
import type { Span } from "../../conversation/tree.ts";
import type { TextLine } from "./lines.ts";
import { entriesOfLine, extractSearchableText, isSummary } from "./searchable-text.ts";
import { innerWords, spaceWords } from "./words.ts";

/** How far a transcript has been indexed. */
export interface IndexedSource {
  id: number;
  location: string;
  key: string;
  format: string;
  version: number;
  /** The position to go on from. */
  next: number;
  entryCount: number;
  /** The transcript's stamp and end when it was last read to its end. */
  stamp: string | null;
  end: number;
}

export interface IndexedLine extends Span {
  id: number;
  ordinal: number;
  checksum: number;
}

export interface CandidateLine extends IndexedLine, Pick<IndexedSource, "location" | "key" | "format" | "version"> {
  isSummary: 0 | 1;
}

/**
 * FTS5 reads every occurrence of a prefix before it gives the first. So the words are kept in a series of tables of
 * about this much text, and a search stops at the newest that fills its page.
 */
const SHARD_CHARS = 12 * 2 ** 20;
/** Rows are handed over so many at a time, since receiving them holds up the thread that asked. */
const PAGE_ROWS = 2000;

/** It holds words and where their lines lie. Text is read from the transcripts, so no stale text is ever shown. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS birth AS SELECT hex(randomblob(8)) AS id;
  CREATE TABLE IF NOT EXISTS sources (id INTEGER PRIMARY KEY AUTOINCREMENT, location TEXT UNIQUE, key TEXT, format TEXT, version INT,
    next INT DEFAULT 0, entryCount INT DEFAULT 0, stamp TEXT, end INT DEFAULT 0);
  CREATE INDEX IF NOT EXISTS sourcesByKey ON sources (key);
  CREATE TABLE IF NOT EXISTS lines (id INTEGER PRIMARY KEY AUTOINCREMENT, source INT, shard INT, position INT, length INT,
    ordinal INT, checksum INT, isSummary INT);
  CREATE INDEX IF NOT EXISTS linesBySource ON lines (source);
  CREATE TABLE IF NOT EXISTS shards (id INTEGER PRIMARY KEY, chars INT DEFAULT 0, untidy INT DEFAULT 0);`;

/** Every change is one transaction that checks what it builds on, so several processes can share the index. */
export class WordIndex {
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(database: DatabaseSync) {
    this.#database = database;
    database.exec(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4000000`);
    if (!this.#all("SELECT 1 FROM sqlite_schema WHERE name = 'shards'")[0]) this.#change(() => database.exec(SCHEMA));
  }

  /** Differs once the index has been made anew. */
  indexId(): string | undefined {
    return this.#all<{ id: string }>("SELECT id FROM birth")[0]?.id;
  }

  /** The next page of all sources. */
  sourcesAfter(id: number): IndexedSource[] {
    return this.#all("SELECT * FROM sources WHERE id > ? ORDER BY id LIMIT ?", id, PAGE_ROWS);
  }

  sourcesBy(column: "key" | "location", values: string[]): IndexedSource[] {
    const sql = `SELECT * FROM sources WHERE ${column} IN (SELECT value FROM json_each(?))`;
    return this.#all(sql, JSON.stringify(values));
  }

  /** The record of this location, made if there is none. */
  ensureSource(location: string, key: string, format: string, version: number): IndexedSource {
    return this.#change(() => {
      this.#run(
        "INSERT OR IGNORE INTO sources (location, key, format, version) VALUES (?, ?, ?, ?)",
        location,
        key,
        format,
        version,
      );
      return this.#all<IndexedSource>("SELECT * FROM sources WHERE location = ?", location)[0] as IndexedSource;
    });
  }

  move(id: number, location: string, key: string): void {
    this.#run("UPDATE OR IGNORE sources SET location = ?, key = ? WHERE id = ?", location, key, id);
  }

  /** The next page of a source's lines. */
  linesAfter(source: number, id: number): Omit<IndexedLine, "ordinal">[] {
    const sql = "SELECT id, position, length, checksum FROM lines WHERE source = ? AND id > ? ORDER BY id LIMIT ?";
    return this.#all(sql, source, id, PAGE_ROWS);
  }

  /** Undefined if another process has changed the source's record meanwhile. */
  append(
    source: IndexedSource,
    lines: TextLine[],
    reached?: { stamp: string; end: number },
  ): IndexedSource | undefined {
    return this.#change(() => {
      const sql = "SELECT 1 FROM sources WHERE id = ? AND location = ? AND next = ?";
      if (!this.#all(sql, source.id, source.location, source.next)[0]) return undefined;
      const entryCount = lines.length > 0 ? this.#add(source, lines) : source.entryCount;
      const next = (lines.at(-1)?.position ?? source.next - 1) + 1;
      const { stamp = null, end = 0 } = reached ?? {};
      const update = "UPDATE sources SET next = ?, entryCount = ?, stamp = ?, end = ? WHERE id = ?";
      this.#run(update, next, entryCount, stamp, end, source.id);
      return { ...source, next, entryCount, stamp, end };
    });
  }

  remove(id: number): void {
    this.#change(() => {
      for (const { shard } of this.#all<{ shard: number }>("SELECT DISTINCT shard FROM lines WHERE source = ?", id)) {
        const lines = "SELECT id FROM lines WHERE source = ? AND shard = ?";
        this.#run(`DELETE FROM words${shard} WHERE rowid IN (${lines})`, id, shard);
        this.#run("UPDATE shards SET untidy = 1 WHERE id = ?", shard);
      }
      this.#run("DELETE FROM lines WHERE source = ?", id);
      this.#run("DELETE FROM sources WHERE id = ?", id);
    });
  }

  /** Rewrites one table that is full, or that still holds the words of removed lines. False when none is left. */
  tidy(): boolean {
    const [shard] = this.#all<{ id: number }>("SELECT id FROM shards WHERE untidy LIMIT 1");
    if (!shard) return false;
    this.#change(() => {
      this.#run(`INSERT INTO words${shard.id} (words${shard.id}) VALUES ('optimize')`);
      this.#run("UPDATE shards SET untidy = 0 WHERE id = ?", shard.id);
    });
    this.#database.exec("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)");
    return true;
  }

  /** The matching lines indexed before `last`, or the latest, in reverse order. Summaries do not count towards `limit`. */
  candidates(expressions: string[], limit: number, last = Number.MAX_SAFE_INTEGER): CandidateLine[] {
    const found: CandidateLine[] = [];
    const shards =
      "SELECT id FROM shards WHERE id <= coalesce((SELECT shard FROM lines WHERE id = ?), id) ORDER BY id DESC";
    // A common prefix is dear to look up. A term that was absent from one table is tried alone first on the next.
    let rare: string | undefined;
    let room = limit;
    for (const { id } of this.#all<{ id: number }>(shards, last)) {
      const lacks = (expression: string): boolean => !this.#all(`SELECT 1 FROM words${id}(?) LIMIT 1`, expression)[0];
      if (rare && lacks(rare)) continue;
      const sql = `SELECT lines.*, location, key, format, version
        FROM words${id}(?) AS hit CROSS JOIN lines ON lines.id = hit.rowid CROSS JOIN sources ON sources.id = source
        WHERE hit.rowid < CAST(? AS INT) ORDER BY hit.rowid DESC`;
      const before = found.length;
      for (const row of this.#statement(sql).iterate(expressions.join(" AND "), last)) {
        found.push(row as unknown as CandidateLine);
        if (!row.isSummary && --room === 0) return found;
      }
      if (found.length === before && expressions.length > 1) rare = expressions.find(lacks);
    }
    return found;
  }

  #add(source: IndexedSource, lines: TextLine[]): number {
    const shard = this.#openShard();
    let [ordinal, chars] = [source.entryCount, 0];
    for (const line of lines) {
      const entries = entriesOfLine({ ...line, format: source.format, version: source.version, ordinal });
      const passages = entries.flatMap((entry) => extractSearchableText(entry) ?? []);
      const sql = `INSERT INTO lines (source, shard, position, length, ordinal, checksum, isSummary)
        VALUES (?, ?, ?, ?, ?, ?, ?)`;
      const place = [source.id, shard, line.position, line.length, ordinal];
      const id = this.#run(sql, ...place, crc32(line.text), Number(passages.every(isSummary)));
      ordinal += entries.length;
      if (passages.length === 0) continue;
      const text = passages.map((passage) => passage.text).join("\n");
      const spaced = spaceWords(text);
      const words = `INSERT INTO words${shard} (rowid, plain, inside) VALUES (?, ?, ?)`;
      this.#run(words, BigInt(id), spaced, innerWords(text, spaced));
      chars += spaced.length;
    }
    this.#run("UPDATE shards SET chars = chars + ? WHERE id = ?", chars, shard);
    return ordinal;
  }

  #openShard(): number {
    const [last] = this.#all<{ id: number; chars: number }>("SELECT id, chars FROM shards ORDER BY id DESC LIMIT 1");
    if (last && last.chars < SHARD_CHARS) return last.id;
    if (last) this.#run("UPDATE shards SET untidy = 1 WHERE id = ?", last.id);
    const id = Number(this.#run("INSERT INTO shards DEFAULT VALUES"));
    this.#database.exec(`
      CREATE VIRTUAL TABLE words${id} USING fts5(plain, inside, content = '', contentless_delete = 1, tokenize = ascii);
      INSERT INTO words${id} (words${id}, rank) VALUES ('automerge', 16), ('crisismerge', 32), ('hashsize', 16000000)`);
    return id;
  }

  #change<Result>(work: () => Result): Result {
    this.#database.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#database.exec("COMMIT");
      return result;
    } finally {
      if (this.#database.isTransaction) this.#database.exec("ROLLBACK");
    }
  }

  #all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  #run(sql: string, ...values: SQLInputValue[]): number | bigint {
    return this.#statement(sql).run(...values).lastInsertRowid;
  }

  #statement(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
