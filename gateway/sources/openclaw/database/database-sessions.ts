import { join } from "node:path";
import { messageOf } from "../../../contract/errors.ts";
import type { DeletedSession } from "../../../contract/openclaw.ts";
import type { SessionRow } from "../../../home/store/row.ts";
import type { Events } from "../../../host/events.ts";
import type { AgentSessions } from "../../../sessions/sources.ts";
import { HOME } from "../../../sessions/sources.ts";
import { formatCount } from "../../../shared/format-number.ts";
import type { TranscriptSource } from "../../reader/source.ts";
import { Archives } from "./archives.ts";
import { DatabaseCatalogue } from "./catalogue.ts";
import { DatabaseConnection } from "./connection.ts";
import { EventSource } from "./event-source.ts";
import { Layout } from "./layout.ts";

export function databasePath(agentFolder: string): string {
  return join(agentFolder, "agent", "openclaw-agent.sqlite");
}

/** One agent's sessions in OpenClaw's database. */
export class DatabaseSessions implements AgentSessions {
  readonly source = HOME;
  readonly storage = "database";
  readonly capabilities = { ofHome: true, writable: false, ownFiles: false, local: true };
  readonly agentId: string;
  readonly path: string;
  readonly watchPaths: readonly string[];
  revision = 0;
  readonly #connection: DatabaseConnection;
  readonly #archives: Archives;
  readonly #events: Events;
  #catalogue = new DatabaseCatalogue();
  #layout: Layout | undefined;
  #failure: string | undefined;

  constructor(agentFolder: string, agentId: string, events: Events) {
    this.agentId = agentId;
    this.path = databasePath(agentFolder);
    this.#connection = new DatabaseConnection(this.path);
    this.#connection.onIdle = () => this.#refresh();
    this.#archives = new Archives(this.#connection, join(agentFolder, "sessions", "cold"));
    this.#events = events;
    this.watchPaths = [this.path, this.#connection.logPath];
  }

  holds(): ReturnType<Layout["holds"]> {
    this.#refresh();
    return this.#layout?.holds() ?? "unknown";
  }

  async rows(): Promise<ReadonlyMap<string, SessionRow>> {
    this.#refresh();
    return this.#catalogue.rows;
  }

  problem(): string | undefined {
    if (this.#failure) return this.#failure;
    if (this.#layout?.missing.length) {
      const { version, missing } = this.#layout;
      return `${this.path} (schema version ${version}) lacks ${new Intl.ListFormat("en").format(missing)}. Connect to OpenClaw's gateway to see these sessions through it, or update both OpenClaw and Tidemark.`;
    }
    const { damaged } = this.#catalogue;
    if (damaged.length === 0) return undefined;
    return `${this.path} has ${formatCount(damaged.length, "unreadable row")}, first that of ${damaged[0]}. Transcripts are still shown.`;
  }

  currentTranscript(key: string, row: SessionRow): TranscriptSource {
    const archiveName = this.#catalogue.rows.deleted.get(key)?.archiveName;
    return archiveName ? this.#archives.removed(archiveName) : this.#transcript(row.sessionId);
  }

  async otherTranscripts(key: string, row: SessionRow): Promise<TranscriptSource[]> {
    const { windowsByKey, resetArchives } = this.#catalogue;
    const windows = (windowsByKey.get(key) ?? []).filter(({ id }) => id !== row.sessionId);
    return [
      ...windows.map(({ id }) => this.#transcript(id)),
      ...(resetArchives.get(key) ?? []).map((name) => this.#archives.removed(name)),
    ];
  }

  deleted(): DeletedSession[] {
    return Array.from(this.#catalogue.rows.deleted, ([key, { label, formerKey, archivedAt }]) => ({
      key,
      title: label,
      formerKey,
      deletedAt: archivedAt,
    }));
  }

  close(): void {
    this.#connection.close();
  }

  #transcript(sessionId: string): TranscriptSource {
    const layout = this.#layout ?? new Layout(this.#connection);
    const events = new EventSource(this.#connection, layout, sessionId);
    const coldName = this.#catalogue.windows.get(sessionId)?.coldName;
    return coldName ? this.#archives.cold(events, coldName, layout) : events;
  }

  #refresh(): void {
    const previous = this.#catalogue;
    try {
      if (!this.#connection.hasChanged()) return;
      this.#layout = new Layout(this.#connection);
      const catalogue = new DatabaseCatalogue();
      if (this.#layout.holds() === "sessions") catalogue.read(this.#connection, this.#layout, this.agentId, previous);
      this.#catalogue = catalogue;
      this.#failure = undefined;
    } catch (error) {
      // The rows last read stay on show, and the next call tries again.
      this.#failure = messageOf(error);
      this.#connection.forget();
      this.#connection.close();
      return;
    }
    const isFirst = this.revision === 0;
    const { rows, transcripts } = this.#catalogue.changesSince(previous);
    if (isFirst || rows.length > 0) this.revision++;
    if (isFirst) return;
    if (rows.length > 0) this.#events.emit({ type: "sessions.changed", keys: rows });
    for (const key of transcripts) this.#events.emit({ type: "transcript.changed", key });
  }
}
