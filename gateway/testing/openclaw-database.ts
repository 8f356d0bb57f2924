import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { databasePath } from "../sources/openclaw/database/database-sessions.ts";
import { chainEntries, type NewEntry } from "../sources/session-format/stored-entry.ts";

const COMPRESSED_FROM = 1024;
const COLD_FOLDER = "agents/main/sessions/cold";

/** The columns that we read, and one table that we must not. */
const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = OFF;
  PRAGMA user_version = 23;
  CREATE TABLE session_nodes (
    session_key TEXT PRIMARY KEY, current_session_id TEXT, entry_json TEXT, entry_valid INTEGER, updated_at INTEGER);
  CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, transcript_updated_at INTEGER);
  CREATE TABLE transcript_events (
    session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB, event_utf8_bytes INTEGER,
    PRIMARY KEY (session_id, seq));
  CREATE TABLE session_transcript_cold_archives (
    session_id TEXT PRIMARY KEY, archive_name TEXT, archive_sha256 TEXT, storage TEXT, archive_blob BLOB);
  CREATE TABLE session_transcript_archives (
    session_id TEXT, session_key TEXT, reason TEXT, encoding TEXT, archive_blob BLOB, archive_sha256 TEXT,
    archive_name TEXT, created_at INTEGER);
  CREATE TABLE auth_profile_store (secret TEXT);
  INSERT INTO auth_profile_store VALUES ('never-read');`;

/** Writes a database as OpenClaw does, through a connection that stays open, so that new rows are only in its log. */
export class TestDatabase {
  readonly path: string;
  readonly sql: DatabaseSync;
  readonly #home: string;
  readonly #leaves = new Map<string, string | null>();
  #clock = Date.parse("2026-01-01");

  constructor(home: string, agentId = "main") {
    this.#home = home;
    this.path = databasePath(join(home, "agents", agentId));
    mkdirSync(dirname(this.path), { recursive: true });
    this.sql = new DatabaseSync(this.path);
    this.sql.exec(SCHEMA);
  }

  /** Gives the key a new transcript. Any that it had stays. */
  addSession(key: string, sessionId: string, entries: NewEntry[], fields: object = {}): void {
    this.setRow(key, sessionId, fields);
    this.sql.prepare("INSERT INTO session_windows VALUES (?, ?, NULL)").run(sessionId, key);
    this.#insert(sessionId, { type: "session", version: 4, id: sessionId, timestamp: new Date(++this.#clock) });
    this.append(sessionId, entries);
  }

  setRow(key: string, sessionId: string, fields: object): void {
    const json = JSON.stringify({ sessionId, updatedAt: ++this.#clock, ...fields });
    this.sql.prepare("REPLACE INTO session_nodes VALUES (?, ?, ?, 1, ?)").run(key, sessionId, json, this.#clock);
  }

  append(sessionId: string, entries: NewEntry[]): void {
    for (const entry of chainEntries(entries, this.#leaves.get(sessionId) ?? null, this.#clock)) {
      this.#insert(sessionId, entry);
      this.#leaves.set(sessionId, entry.id);
    }
    this.touch(sessionId);
  }

  touch(sessionId: string): void {
    const sql = "UPDATE session_windows SET transcript_updated_at = ? WHERE session_id = ?";
    this.sql.prepare(sql).run(++this.#clock, sessionId);
  }

  /** Moves a transcript of small events to cold storage. Returns the archive's path in the home. */
  freeze(sessionId: string, storage: "file" | "sqlite"): string {
    const events = this.#takeEvents(sessionId).map((row) => ({ kind: "event", row }));
    const lines = [{ kind: "header" }, ...events.reverse(), { kind: "fts", row: { text: "x" } }];
    const { name, sha256, blob } = this.#storeCold(lines, storage);
    this.sql
      .prepare("INSERT INTO session_transcript_cold_archives VALUES (?, ?, ?, ?, ?)")
      .run(sessionId, name, sha256, storage, blob);
    return `${COLD_FOLDER}/${name}`;
  }

  /** As later releases do: an archive for each event here, with the rows left in place and emptied. */
  freezeInChunks(sessionId: string, storage: "file" | "sqlite"): void {
    this.sql.exec(`CREATE TABLE IF NOT EXISTS session_transcript_cold_archive_chunks (
      session_id TEXT, chunk_index INTEGER, archive_name TEXT, archive_sha256 TEXT, archive_blob BLOB)`);
    for (const row of this.#takeEvents(sessionId)) {
      const { name, sha256, blob } = this.#storeCold([{ kind: "header" }, { kind: "event", row }], storage);
      this.sql
        .prepare("INSERT INTO session_transcript_cold_archive_chunks VALUES (?, ?, ?, ?, ?)")
        .run(sessionId, Number(row.seq), name, sha256, blob);
      this.sql.prepare("INSERT INTO transcript_events VALUES (?, ?, NULL, NULL, NULL)").run(sessionId, Number(row.seq));
    }
    this.sql
      .prepare("INSERT INTO session_transcript_cold_archives VALUES (?, 'manifest.jsonl.zst', '', ?, NULL)")
      .run(sessionId, storage);
  }

  delete(key: string, sessionId: string): void {
    const { bytes, sha256 } = pack(this.#takeEvents(sessionId).map(({ event_json }) => JSON.parse(`${event_json}`)));
    this.sql
      .prepare("INSERT INTO session_transcript_archives VALUES (?, ?, 'deleted', 'zstd', ?, ?, ?, ?)")
      .run(sessionId, key, bytes, sha256, `${sessionId}.jsonl.deleted.zst`, ++this.#clock);
    this.sql.prepare("DELETE FROM session_nodes WHERE session_key = ?").run(key);
    this.sql.prepare("DELETE FROM session_windows WHERE session_key = ?").run(key);
  }

  #storeCold(lines: object[], storage: "file" | "sqlite"): { name: string; sha256: string; blob: Buffer | null } {
    const { bytes, sha256 } = pack(lines);
    const name = `${sha256}.jsonl.zst`;
    if (storage === "sqlite") return { name, sha256, blob: bytes };
    mkdirSync(join(this.#home, COLD_FOLDER), { recursive: true });
    writeFileSync(join(this.#home, COLD_FOLDER, name), bytes);
    return { name, sha256, blob: null };
  }

  #takeEvents(sessionId: string): Record<string, unknown>[] {
    const rows = this.sql.prepare("DELETE FROM transcript_events WHERE session_id = ? RETURNING seq, event_json");
    return rows.all(sessionId).sort((a, b) => Number(a.seq) - Number(b.seq));
  }

  #insert(sessionId: string, event: object): void {
    const json = JSON.stringify(event);
    const packed = json.length >= COMPRESSED_FROM ? zstdCompressSync(json) : null;
    const seq = "(SELECT coalesce(max(seq) + 1, 0) FROM transcript_events WHERE session_id = ?)";
    this.sql
      .prepare(`INSERT INTO transcript_events VALUES (?, ${seq}, ?, ?, ?)`)
      .run(sessionId, sessionId, packed ? null : json, packed, Buffer.byteLength(json));
  }
}

function pack(lines: object[]): { bytes: Buffer; sha256: string } {
  const bytes = zstdCompressSync(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  return { bytes, sha256: createHash("sha256").update(bytes).digest("hex") };
}
