import type { SessionRow } from "../../../home/store/row.ts";
import { parseKey } from "../../../sessions/keys.ts";
import { parseRecord } from "../../../shared/json.ts";
import { storedTitle } from "../../../views/list/title.ts";
import type { DatabaseConnection } from "./connection.ts";
import { END_OF_WINDOW } from "./event-source.ts";
import type { Layout } from "./layout.ts";

/** A row of `session_windows`: one transcript. */
export interface Window {
  id: string;
  key: string;
  /** Changes whenever its events do. */
  stamp: string;
  /** Set while its events are in cold storage. */
  coldName: string | null;
}

interface Archive {
  id: string;
  key: string;
  name: string;
  reason: string;
  time: number;
}

interface Node {
  key: string;
  id: string;
  json: string;
  valid: number | null;
  time: number;
}

/** The row that stands for a deleted session. */
interface DeletedRow extends SessionRow {
  formerKey: string;
  label: string;
  archivedAt: number;
  archiveName?: string;
}

/** Deleted sessions can be looked up by key, so every reader opens them, but they are neither listed nor counted. */
class Rows extends Map<string, SessionRow> {
  readonly deleted = new Map<string, DeletedRow>();

  override get(key: string): SessionRow | undefined {
    return super.get(key) ?? this.deleted.get(key);
  }

  override has(key: string): boolean {
    return super.has(key) || this.deleted.has(key);
  }
}

/** What a database holds, short of the events themselves. */
export class DatabaseCatalogue {
  readonly rows = new Rows();
  readonly windows = new Map<string, Window>();
  readonly windowsByKey = new Map<string, Window[]>();
  /** Names of the archives that resets left, by key. */
  readonly resetArchives = new Map<string, string[]>();
  /** Keys whose stored row is not a JSON object. */
  readonly damaged: string[] = [];
  readonly #json = new Map<string, string>();

  /** Rows that have not changed since `previous` stay the same objects, so what was derived from them holds. */
  read(connection: DatabaseConnection, layout: Layout, agentId: string, previous: DatabaseCatalogue): this {
    const addDeleted = ({ key, id, time }: Node | Archive, archiveName?: string): void => {
      const label = `${storedTitle({ sessionId: id }, parseKey(key)) ?? "Conversation"} (deleted)`;
      const row = { sessionId: id, formerKey: key, label, archivedAt: time, updatedAt: time, archiveName };
      this.rows.deleted.set(`agent:${agentId}:deleted:${id}:${time}`, row);
    };
    const nodes = connection.all<Node>(`SELECT session_key AS key, current_session_id AS id, entry_json AS json,
      ${layout.columnOrNull("session_nodes", "entry_valid")} AS valid, updated_at AS time FROM session_nodes`);
    for (const node of nodes) {
      if (node.valid === -1) addDeleted(node);
      else this.#addRow(node, previous);
    }
    const coldName = layout.has("session_transcript_cold_archives")
      ? "(SELECT archive_name FROM session_transcript_cold_archives WHERE session_id = w.session_id)"
      : "NULL";
    const touched = layout.columnOrNull("session_windows", "transcript_updated_at");
    const windows = connection.all<Window>(`SELECT session_id AS id, session_key AS key, ${coldName} AS coldName,
      coalesce(${touched}, '') || ':' || ${END_OF_WINDOW} AS stamp FROM session_windows w`);
    for (const window of windows) {
      this.windows.set(window.id, window);
      addTo(this.windowsByKey, window.key, window);
    }
    if (!layout.has("session_transcript_archives")) return this;
    const archives = connection.all<Archive>(`SELECT session_id AS id, session_key AS key, archive_name AS name, reason,
      created_at AS time FROM session_transcript_archives`);
    for (const archive of archives) {
      if (archive.reason === "reset" && this.rows.has(archive.key))
        addTo(this.resetArchives, archive.key, archive.name);
      else addDeleted(archive, archive.name);
    }
    return this;
  }

  /** The keys whose row, and those whose current transcript, differ from `previous`. */
  changesSince(previous: DatabaseCatalogue): { rows: string[]; transcripts: string[] } {
    const keys = [...new Set([...this.rows.keys(), ...previous.rows.keys()])];
    const stampIn = ({ rows, windows }: DatabaseCatalogue, key: string): string => {
      const window = windows.get(rows.get(key)?.sessionId ?? "");
      return `${window?.id} ${window?.stamp}`;
    };
    const rows = keys.filter((key) => this.rows.get(key) !== previous.rows.get(key));
    for (const key of this.rows.deleted.keys()) if (!previous.rows.has(key)) rows.push(key);
    return { rows, transcripts: keys.filter((key) => stampIn(this, key) !== stampIn(previous, key)) };
  }

  #addRow({ key, id, json, time }: Node, previous: DatabaseCatalogue): void {
    const known = previous.rows.get(key);
    const isSame = known?.sessionId === id && previous.#json.get(key) === json;
    const stored = isSame ? known : parseRecord(json);
    this.rows.set(key, isSame ? known : { updatedAt: time, ...stored, sessionId: id });
    this.#json.set(key, json);
    if (!stored || (isSame && previous.damaged.includes(key))) this.damaged.push(key);
  }
}

function addTo<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
