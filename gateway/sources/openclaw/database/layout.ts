import type { DatabaseConnection } from "./connection.ts";

/** Before this version the database holds other things, and sessions are in files. */
const FIRST_VERSION_WITH_SESSIONS = 4;

const REQUIRED_TABLES = {
  session_nodes: ["session_key", "current_session_id", "entry_json", "updated_at"],
  session_windows: ["session_id", "session_key"],
  transcript_events: ["session_id", "seq", "event_json"],
};

/** A release may be without one of these. If it has one that we cannot read, transcripts would go missing unnoticed. */
const OPTIONAL_TABLES = {
  session_transcript_archives: [
    ...["session_id", "session_key", "reason", "encoding", "created_at"],
    ...["archive_name", "archive_sha256", "archive_blob"],
  ],
  session_transcript_cold_archives: ["session_id", "archive_name", "archive_sha256", "archive_blob"],
  session_transcript_cold_archive_chunks: [
    "session_id",
    "chunk_index",
    "archive_name",
    "archive_sha256",
    "archive_blob",
  ],
};

type Table = keyof typeof REQUIRED_TABLES | keyof typeof OPTIONAL_TABLES;

/** Which tables and columns a database has. Its version number rises with nearly every release, and says little. */
export class Layout {
  readonly version: number;
  /** The tables and columns that we need and it lacks. */
  readonly missing: string[] = [];
  readonly #columns = new Map<string, Set<string>>();

  constructor(connection: DatabaseConnection) {
    this.version = connection.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
    for (const [table, needed] of Object.entries({ ...REQUIRED_TABLES, ...OPTIONAL_TABLES })) {
      const found = connection.all<{ name: string }>("SELECT name FROM pragma_table_info(?)", table);
      const names = new Set(found.map(({ name }) => name));
      if (names.size > 0) {
        this.#columns.set(table, names);
        this.missing.push(...needed.filter((name) => !names.has(name)).map((name) => `the column ${table}.${name}`));
      } else if (table in REQUIRED_TABLES) this.missing.push(`the table ${table}`);
    }
  }

  /** "unknown": OpenClaw keeps the sessions here, in a form that we cannot read. */
  holds(): "nothing" | "sessions" | "unknown" {
    if (this.missing.length === 0) return "sessions";
    return this.version < FIRST_VERSION_WITH_SESSIONS ? "nothing" : "unknown";
  }

  has(table: Table): boolean {
    return this.#columns.has(table);
  }

  /** SQL for a column that only some releases have. */
  columnOrNull(table: Table, name: string): string {
    return this.#columns.get(table)?.has(name) ? name : "NULL";
  }
}
