import { dirname, join } from "node:path";
import type { GatewayOptions } from "../../core.ts";
import { statIfPresent } from "../../files/stamp.ts";
import type { Events } from "../../host/events.ts";
import { userFolders } from "../../host/user-folders.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { AgentSessions, SessionSources } from "../../sessions/sources.ts";
import { DatabaseSessions, databasePath } from "./database/database-sessions.ts";
import type { FileSessions } from "./file-sessions.ts";
import type { FileSources } from "./file-sources.ts";
import type { OpenClawAddress } from "./link/address.ts";
import { OpenClawLink } from "./link/link.ts";
import { RemoteSessions, RemoteStore } from "./remote/remote-sessions.ts";

export interface OpenClawOptions {
  /** Attaches to this gateway and reads no disk; the home is then an empty stand-in. See `openRemoteOpenClaw`. */
  remote?: OpenClawAddress;
}

interface SourceParts {
  home: string;
  files: FileSources;
  events: Events;
  options: GatewayOptions & OpenClawOptions;
}

export function openClawSources(parts: SourceParts): OpenClawSources {
  return new OpenClawSources(parts);
}

/** Gives each agent the source that OpenClaw itself would use: its database if that holds sessions, else its files. */
export class OpenClawSources implements SessionSources {
  readonly link: OpenClawLink;
  readonly remote: RemoteStore;
  readonly #parts: SourceParts;
  readonly #databases = new Map<string, DatabaseSessions>();
  readonly #remoteAgents = new Map<string, RemoteSessions>();

  constructor(parts: SourceParts) {
    this.#parts = parts;
    this.link = new OpenClawLink(userFolders(parts.options.env), parts.home);
    this.remote = new RemoteStore(this.link, parts.events);
  }

  get isRemote(): boolean {
    return this.#parts.options.remote !== undefined;
  }

  async agents(): Promise<AgentSessions[]> {
    const { files, options } = this.#parts;
    if (options.remote) return this.#allRemote(options.remote.url);
    if (options.store) return files.agents();
    const listLocal = (): AgentSessions[] => [...new Set(files.agentIds().map((id) => this.#local(id)))];
    const agents = listLocal();
    const isUnreadable = agents.some((agent) => agent instanceof DatabaseSessions && agent.holds() === "unknown");
    if (options.resident || !isUnreadable || this.link.connection !== "off" || !this.link.pairing.isWanted())
      return agents;
    // A command has no standing connection. If this one fails, the database's own problem is reported.
    await this.link.connect().catch(() => undefined);
    return listLocal();
  }

  /** The gateway says that a session has changed, or with no key, any. This is sooner than the watcher would see it. */
  async noteChange(key?: string): Promise<void> {
    if (this.#parts.options.remote || this.#remoteAgents.size > 0) return this.remote.noteChange(key);
    for (const agent of await this.agents()) {
      await agent.rows();
      if (key && agent.storage === "files") this.#parts.events.emit({ type: "transcript.changed", key });
    }
  }

  close(): void {
    for (const database of this.#databases.values()) database.close();
  }

  #local(folderName: string): FileSessions | DatabaseSessions | RemoteSessions {
    const { home, files, events } = this.#parts;
    const inFiles = files.agent(folderName);
    const folder = join(home, "agents", folderName);
    if (!statIfPresent(databasePath(folder))) return inFiles;
    const agentId = folderName.toLowerCase();
    const database = this.#databases.get(folder) ?? new DatabaseSessions(folder, agentId, events);
    this.#databases.set(folder, database);
    const holds = database.holds();
    if (holds === "nothing") return inFiles;
    if (holds === "sessions" || this.link.connection !== "connected") return database;
    return this.#remoteAgent(agentId, dirname(database.path));
  }

  async #allRemote(url: string): Promise<RemoteSessions[]> {
    const named = Array.from((await this.remote.rows()).keys(), (key) => parseKey(key).agentId ?? this.#defaultId());
    return Array.from(new Set(named.length > 0 ? named.sort() : [this.#defaultId()]), (id) =>
      this.#remoteAgent(id, url),
    );
  }

  #remoteAgent(agentId: string, path: string): RemoteSessions {
    const agent =
      this.#remoteAgents.get(agentId) ??
      new RemoteSessions(this.remote, { agentId, defaultId: this.#defaultId() }, path);
    this.#remoteAgents.set(agentId, agent);
    return agent;
  }

  #defaultId(): string {
    return this.#parts.files.agentIds()[0]?.toLowerCase() ?? "main";
  }
}
