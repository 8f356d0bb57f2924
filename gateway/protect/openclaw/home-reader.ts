import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { HomeConfig } from "../../config/config.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { Occasion } from "../../contract/protect.ts";
import { contextSpan } from "../../conversation/context.ts";
import { readFileStamp, statIfPresent } from "../../files/stamp.ts";
import { sessionIdsOf, timeIn } from "../../home/store/row.ts";
import { readStoreRow } from "../../home/store/store-file.ts";
import { Notes } from "../../ledger/notes.ts";
import { nameHomeScopes } from "../../ledger/rule-store.ts";
import { locateCarried, readCarried } from "../../rules/carry.ts";
import { createPosition, type HistoryPosition } from "../../rules/lineage.ts";
import { SessionDirectory } from "../../sessions/directory.ts";
import type { AgentSessions, Session } from "../../sessions/sources.ts";
import { listSessionTranscripts, type SessionTranscript } from "../../sessions/timeline.ts";
import { asArray, asNumber, asRecord, asString, parseRecord } from "../../shared/json.ts";
import { createListeners } from "../../shared/listeners.ts";
import { DatabaseSessions, databasePath } from "../../sources/openclaw/database/database-sessions.ts";
import { FileSources } from "../../sources/openclaw/file-sources.ts";
import { locateSessionFile, readIfPresent, saveSessionFile } from "../runtime/files.ts";
import type { Injection } from "../runtime/guard.ts";
import { readChoices, stampChoices } from "../runtime/scopes.ts";
import { composeText, limitForWindow } from "../runtime/text.ts";
import { composeFor, readNotesAt } from "./compose.ts";
import type { HookContext } from "./plugin.ts";
import { carryOver, listUncrossedResets } from "./resets.ts";

/** Where the plugin is installed, and for which of OpenClaw's homes. */
export interface PluginLocation {
  folder: string;
  home: string;
}

/** A session as a hook names it. */
export interface Chat {
  /** As Tidemark lists it. */
  key: string;
  agentId: string;
  /** By default, the one that its row names. */
  sessionId?: string;
  model?: { provider: string; id: string };
}

export interface Composed {
  sessionId?: string;
  /** The same as long as the conversation has only grown. */
  point: string;
  follows: Occasion;
  delivery: Injection;
  /** The request that a compaction took away before it was answered. */
  request?: string;
  /** Whether the transcript would still give the same. */
  isCurrent?(): Promise<boolean>;
}

/** Reads OpenClaw's home from inside OpenClaw, as the window does from outside, so that both find the same rules. */
export class HomeReader {
  readonly #site: PluginLocation;
  readonly #config: HomeConfig;
  readonly #files: FileSources;
  readonly #databases = new Map<string, DatabaseSessions>();
  readonly #sessions: SessionDirectory;

  constructor(site: PluginLocation) {
    const refuse = (): never => {
      throw new GatewayError("read-only", "The plugin writes none of OpenClaw's files.");
    };
    this.#site = site;
    this.#config = new HomeConfig(site.home, process.env);
    const readOnly = { now: Date.now, claim: refuse, checkClaim: refuse, onChange: () => undefined };
    this.#files = new FileSources({ home: site.home, config: this.#config, ...readOnly });
    const agents = async (): Promise<AgentSessions[]> => this.#files.agentIds().map((id) => this.#openAgent(id));
    this.#sessions = new SessionDirectory({ agents }, this.#config);
  }

  identify({ sessionKey, sessionId, agentId: stated, modelProviderId, modelId }: HookContext): Chat | undefined {
    if (!sessionKey) return undefined;
    const inKey = /^agent:([^:]+):/.exec(sessionKey)?.[1];
    const agentId = (inKey ?? stated ?? this.#sessions.defaultAgentId()).toLowerCase();
    const key = inKey || agentId === this.#sessions.defaultAgentId() ? sessionKey : `agent:${agentId}:${sessionKey}`;
    return {
      key,
      agentId,
      sessionId,
      ...(modelProviderId && modelId && { model: { provider: modelProviderId, id: modelId } }),
    };
  }

  /** Changes with what the user keeps, and with what crosses a reset. */
  stamp(chat: Chat): string {
    return `${stampChoices(this.#site.folder, this.#name(chat))} ${readFileStamp(this.#locateCarried(chat))}`;
  }

  /** Changes with all that a text depends on but the transcript. */
  stampTerms(chat: Chat): string {
    return `${this.stamp(chat)} ${readFileStamp(this.#locateMark(chat))} ${this.#findWindow(chat)}`;
  }

  async compose(chat: Chat): Promise<Composed> {
    const { folder } = this.#site;
    const opened = await this.#open(chat);
    const names = this.#name(chat);
    const limit = limitForWindow(this.#findWindow(chat) ?? asNumber(opened?.session.row.contextTokens));
    if (!opened) {
      const choices = readChoices(folder, { agent: names.agent, everywhere: names.everywhere });
      return {
        sessionId: chat.sessionId,
        point: "",
        follows: "start",
        delivery: await composeText({ notes: new Notes(), choices, limit }),
      };
    }
    const { session, place } = opened;
    const since = timeIn(session.row.sessionStartedAt);
    const markedId = asString(parseRecord(readIfPresent(this.#locateMark(chat)) ?? "")?.entryId);
    return composeFor(place, { limit, since, markedId }, (own) => readChoices(folder, names, own));
  }

  /** Another context engine, or a runner with a context of its own, compacts without an entry in the transcript. */
  async markCompaction(chat: Chat): Promise<void> {
    const { later } = (await (await this.#open(chat))?.place.transcript.query((tree) => contextSpan(tree))) ?? {};
    const lastReply = later?.findLast(({ detail }) => detail === "assistant" || detail === "toolResult");
    if (lastReply) saveSessionFile(this.#locateMark(chat), { entryId: lastReply.id });
  }

  /** In the database, a reset is an entry that gives its reason, so even those from before the switch are crossed. */
  async crossResets(chat: Chat): Promise<void> {
    const opened = await this.#open(chat);
    if (opened?.session.agent.storage !== "database") return;
    let { carried } = opened.place;
    const resets = await listUncrossedResets(opened.place);
    for (const { id, leafId, since } of resets)
      carried = await this.#carry(chat, { ...opened.place, leafId, carried }, id, since);
    if (resets.length > 0) saveSessionFile(this.#locateCarried(chat), carried);
  }

  /** In files, a reset starts a new transcript, and only its hook tells it from /new. */
  async carryFrom(chat: Chat, endedId: string | undefined): Promise<void> {
    if (!endedId || !chat.sessionId || endedId === chat.sessionId) return;
    const ended = await this.#open({ ...chat, sessionId: endedId });
    if (!ended) return;
    const first = ended.stops?.findLast(({ began }) => began === "start" || began === "reset" || began === "fork");
    saveSessionFile(this.#locateCarried(chat), await this.#carry(chat, ended.place, chat.sessionId, first?.startedAt));
  }

  forget(chat: Chat): void {
    rmSync(this.#locateCarried(chat), { force: true });
  }

  /** The latest first, each with the model of its last turn. */
  async listChats(): Promise<Chat[]> {
    const agents = await this.#sessions.agents();
    const all = (await Promise.all(agents.map((agent) => this.#sessions.sessionsOf(agent)))).flat();
    const latest = all.sort((a, b) => (timeIn(b.row.updatedAt) ?? 0) - (timeIn(a.row.updatedAt) ?? 0));
    return latest.flatMap(
      ({ key, agentId, row }) =>
        this.identify({ sessionKey: key, agentId, modelProviderId: row.modelProvider, modelId: row.model }) ?? [],
    );
  }

  /** Reads up to the last compaction or reset, so that the next has only what came since to read. */
  async readAhead(chat: Chat): Promise<void> {
    const place = (await this.#open(chat))?.place;
    const boundary = await place?.transcript.query((tree) => contextSpan(tree).boundary);
    if (place && boundary) await readNotesAt(place, boundary.id);
  }

  #carry(chat: Chat, place: HistoryPosition, into: string, since: number | undefined): ReturnType<typeof carryOver> {
    const names = { session: this.#name(chat).session };
    return carryOver(place, into, (inTranscript) => readChoices(this.#site.folder, names, { inTranscript, since }));
  }

  /** Undefined for a run that has no stored session. `stops` lead up to a transcript that is not the row's own. */
  async #open(
    chat: Chat,
  ): Promise<{ session: Session; place: HistoryPosition; stops?: SessionTranscript[] } | undefined> {
    const found = await this.#find(chat);
    if (!found) return undefined;
    const carried = readCarried(this.#locateCarried(chat));
    const { sessionId = found.row.sessionId } = chat;
    if (sessionId === found.row.sessionId)
      return { session: found, place: createPosition(this.#sessions, found, { carried }) };
    const session = { ...found, row: { ...found.row, usageFamilySessionIds: [sessionId, ...sessionIdsOf(found.row)] } };
    const all = await listSessionTranscripts(this.#sessions, session);
    const stops = all.slice(0, all.findLastIndex((stop) => stop.sessionId === sessionId) + 1);
    const transcript = stops.at(-1)?.transcript;
    return (
      transcript && {
        session,
        stops,
        place: { ...createPosition(this.#sessions, session, { transcript, carried }), sessionId },
      }
    );
  }

  /** OpenClaw rewrites its whole store at every turn, and parsing that would be most of a new session's delay. */
  async #find({ key, agentId }: Chat): Promise<Session | undefined> {
    const agent = (await this.#sessions.agents()).find((one) => one.agentId === agentId);
    const row = agent?.storage === "files" && readStoreRow(agent.path, key);
    const found = row ? { key, storeKey: key, agentId, row, agent } : await this.#sessions.find(key);
    if (!found && agent?.problem()) throw new GatewayError("storage", `${agent.path} could not be read.`);
    return found;
  }

  #openAgent(id: string): AgentSessions {
    const folder = join(this.#site.home, "agents", id);
    if (!statIfPresent(databasePath(folder))) return this.#files.agent(id);
    const database = this.#databases.get(id) ?? new DatabaseSessions(folder, id.toLowerCase(), createListeners());
    this.#databases.set(id, database);
    return database.holds() === "nothing" ? this.#files.agent(id) : database;
  }

  /** A model with a small window is one that the config describes. */
  #findWindow({ model }: Chat): number | undefined {
    const provider = asRecord(asRecord(this.#config.layers().base.models).providers)[model?.provider ?? ""];
    const models = asArray(asRecord(provider).models).map(asRecord);
    return asNumber(models.find(({ id }) => id === model?.id)?.contextWindow);
  }

  #name({ agentId, key }: Chat): ReturnType<typeof nameHomeScopes> {
    return nameHomeScopes(this.#site.home, agentId, key);
  }

  #locateCarried(chat: Chat): string {
    return locateCarried(dirname(dirname(this.#site.folder)), this.#name(chat).session);
  }

  #locateMark({ key }: Chat): string {
    return locateSessionFile(this.#site.folder, key, "compacted");
  }
}
