import { LRUCache } from "lru-cache";
import { isRow, type SessionRow } from "../../../home/store/row.ts";
import type { Events } from "../../../host/events.ts";
import { parseKey } from "../../../sessions/keys.ts";
import type { AgentSessions } from "../../../sessions/sources.ts";
import { HOME } from "../../../sessions/sources.ts";
import { asArray, asNumber, asRecord, asString } from "../../../shared/json.ts";
import { LinesSource } from "../../reader/lines-source.ts";
import type { TranscriptSource } from "../../reader/source.ts";
import type { OpenClawLink } from "../link/link.ts";
import { RemoteHistory } from "./history.ts";

const PAGE = 500;
const KEPT_HISTORIES = 24;
/** Past this many changed sessions, one list costs less than asking for each. */
const MOST_DESCRIBED = 8;

/** The sessions of a gateway whose files we cannot read. It asks again only for what the gateway says has changed. */
export class RemoteStore {
  revision = 0;
  readonly #link: OpenClawLink;
  readonly #events: Events;
  readonly #histories = new LRUCache<string, { sessionId: string; history: RemoteHistory }>({ max: KEPT_HISTORIES });
  #rows = new Map<string, SessionRow>();
  #stale: Set<string> | "all" = "all";
  #loading: Promise<void> | undefined;

  constructor(link: OpenClawLink, events: Events) {
    this.#link = link;
    this.#events = events;
  }

  /** With no key, anything may have changed. */
  noteChange(key?: string): void {
    if (key === undefined) this.#stale = "all";
    else if (this.#stale !== "all") this.#stale.add(key);
    this.#events.emit({ type: "sessions.changed", keys: key === undefined ? undefined : [key] });
    for (const changed of key === undefined ? [...this.#histories.keys()] : [key]) {
      this.#histories.peek(changed)?.history.markStale();
      this.#events.emit({ type: "transcript.changed", key: changed });
    }
  }

  /** While the connection is down, the rows last fetched. */
  async rows(): Promise<ReadonlyMap<string, SessionRow>> {
    await this.#loading;
    if (this.#link.connection === "connected" && (this.#stale === "all" || this.#stale.size > 0)) {
      this.#loading ??= this.#refresh().finally(() => {
        this.#loading = undefined;
      });
    }
    await this.#loading;
    return this.#rows;
  }

  historyOf(key: string, { sessionId }: SessionRow): RemoteHistory {
    const known = this.#histories.get(key);
    if (known?.sessionId === sessionId) return known.history;
    const history = new RemoteHistory(this.#link, key, sessionId);
    this.#histories.set(key, { sessionId, history });
    return history;
  }

  async #refresh(): Promise<void> {
    const stale = this.#stale;
    this.#stale = new Set();
    try {
      this.#rows = await (stale === "all" || stale.size > MOST_DESCRIBED ? this.#list() : this.#describe(stale));
      this.revision++;
    } catch (error) {
      this.#stale = "all";
      if (this.#link.connection === "connected") throw error;
    }
  }

  async #list(): Promise<Map<string, SessionRow>> {
    const rows = new Map<string, SessionRow>();
    for (const archived of [false, true]) {
      for (let offset: number | undefined = 0; offset !== undefined; ) {
        const page = await this.#link.call("sessions.list", { limit: PAGE, offset, archived });
        for (const row of asArray(page.sessions)) addRow(rows, row);
        const next = asNumber(page.nextOffset) ?? 0;
        offset = page.hasMore === true && next > offset ? next : undefined;
      }
    }
    return rows;
  }

  async #describe(keys: Set<string>): Promise<Map<string, SessionRow>> {
    const answers = await Promise.all([...keys].map((key) => this.#link.call("sessions.describe", { key })));
    const rows = new Map(this.#rows);
    for (const key of keys) rows.delete(key);
    for (const { session } of answers) addRow(rows, session);
    return rows;
  }
}

function addRow(rows: Map<string, SessionRow>, row: unknown): void {
  const key = asString(asRecord(row).key);
  if (!key || !isRow(row)) return;
  // Sessions that Tidemark 0.1.0 wrote to were named after it.
  rows.set(key, row.displayName === "Tidemark" ? { ...row, displayName: undefined } : row);
}

/** One agent's share of a `RemoteStore`. */
export class RemoteSessions implements AgentSessions {
  readonly source = HOME;
  readonly storage = "remote";
  readonly capabilities = { ofHome: true, writable: false, ownFiles: false, local: false };
  readonly watchPaths = [];
  readonly agentId: string;
  readonly path: string;
  readonly #store: RemoteStore;
  readonly #defaultId: string;
  #own: { of: unknown; rows: Map<string, SessionRow> } | undefined;

  constructor(store: RemoteStore, ids: { agentId: string; defaultId: string }, path: string) {
    this.#store = store;
    this.agentId = ids.agentId;
    this.#defaultId = ids.defaultId;
    this.path = path;
  }

  get revision(): number {
    return this.#store.revision;
  }

  async rows(): Promise<ReadonlyMap<string, SessionRow>> {
    const all = await this.#store.rows();
    if (this.#own?.of !== all) {
      const own = [...all].filter(([key]) => (parseKey(key).agentId ?? this.#defaultId) === this.agentId);
      this.#own = { of: all, rows: new Map(own) };
    }
    return this.#own.rows;
  }

  problem(): undefined {
    return undefined;
  }

  currentTranscript(key: string, row: SessionRow): TranscriptSource {
    const names = { transcriptId: row.sessionId, location: `${this.path}#${key}/${row.sessionId}` };
    return new LinesSource(names, () => this.#store.historyOf(key, row).load());
  }

  /** A gateway serves only the current one. */
  async otherTranscripts(): Promise<TranscriptSource[]> {
    return [];
  }
}
