import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { HomeConfig } from "../../config/config.ts";
import type { SessionGroup, SessionPage, SessionSummary } from "../../contract/sessions.ts";
import { modelOfRow, type SessionRow } from "../../home/store/row.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import type { AgentSessions, Session } from "../../sessions/sources.ts";
import { asNumber, asString } from "../../shared/json.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { fold } from "../../shared/text-match.ts";
import { ListedSession } from "./listed-session.ts";
import { firstRequest, kindTitle, storedTitle } from "./title.ts";

export interface ListQuery {
  group?: SessionGroup;
  filter: string;
  offset: number;
  limit: number;
  locate?: string;
  source?: string;
  project?: string;
  parentKey?: string;
  /** Gives them in another order. */
  rank?(all: readonly ListedSession[]): Promise<readonly ListedSession[]>;
}

type Choice = Omit<ListQuery, "offset" | "limit" | "rank">;

/** The sessions that a query chooses. It holds for as long as the list that it was made from. */
interface Selection extends Pick<SessionPage, "counts" | "located"> {
  from: readonly ListedSession[];
  members: ListedSession[];
}

/** All agents' sessions in the order shown. What is derived from a row is kept until that row is replaced. */
export class SessionListing {
  readonly #directory: SessionDirectory;
  readonly #config: HomeConfig;
  readonly #byRow = new WeakMap<SessionRow, ListedSession>();
  readonly #requests = new Map<string, string>();
  readonly #selections = new LRUCache<string, Selection>({ max: 8 });
  readonly #oneAtATime = pLimit(1);
  #sorted: { revisions: string; sessions: ListedSession[] } | undefined;

  constructor(directory: SessionDirectory, config: HomeConfig) {
    this.#directory = directory;
    this.#config = config;
  }

  /** Pinned first, then newest. */
  async all(agents?: AgentSessions[]): Promise<readonly ListedSession[]> {
    return this.#sort(agents ?? (await this.#directory.allAgents()));
  }

  async #sort(agents: AgentSessions[]): Promise<readonly ListedSession[]> {
    await Promise.all(agents.map((agent) => agent.rows()));
    const revisions = agents.map((agent) => `${agent.path} ${agent.revision}`).join("\n");
    if (this.#sorted?.revisions === revisions) return this.#sorted.sessions;
    const { mainKey } = this.#config.forBrowsing().session;
    const perAgent = await Promise.all(agents.map((agent) => this.#directory.sessionsOf(agent)));
    const sessions = perAgent.flatMap((ofAgent) => ofAgent.map((session) => this.#listed(session, mainKey)));
    sessions.sort((a, b) => b.pinnedAt - a.pinnedAt || b.updatedAt - a.updatedAt);
    this.#sorted = { revisions, sessions };
    return sessions;
  }

  async page({ offset, limit, rank, ...choice }: ListQuery): Promise<SessionPage> {
    const all = await this.all();
    const words = fold(choice.filter).split(/\s+/).filter(Boolean);
    if (words.length > 0) await this.#readTitles(all);
    const from = (await rank?.(all)) ?? all;
    const name = JSON.stringify(choice);
    let selection = this.#selections.get(name);
    if (selection?.from !== from) selection = this.#select(from, choice, words);
    this.#selections.set(name, selection);
    const sessions: SessionSummary[] = [];
    for (const listed of selection.members.slice(offset, offset + limit))
      sessions.push(listed.summary ?? (await this.#summarise(listed)));
    return { sessions, counts: selection.counts, located: selection.located };
  }

  #select(from: readonly ListedSession[], choice: Choice, words: string[]): Selection {
    const { group, locate, source, project, parentKey } = choice;
    const counts = { pinned: 0, recent: 0, automated: 0, archived: 0 };
    const members: ListedSession[] = [];
    let located: SessionPage["located"];
    for (const listed of from) {
      const { session, traits } = listed;
      if ((source && session.agent.source.id !== source) || (project !== undefined && traits?.project !== project))
        continue;
      const isTucked = traits?.isNested && listed.group !== "pinned" && words.length === 0;
      if (parentKey ? session.row.parentSessionKey !== parentKey : isTucked) continue;
      if (words.length > 0 && !this.#matches(listed, words)) continue;
      if (session.key === locate) located = { group: listed.group, position: counts[listed.group] };
      counts[listed.group]++;
      if (group ? listed.group === group : listed.group !== "archived" || parentKey) members.push(listed);
    }
    return { from, members, counts, located };
  }

  summaryOf(session: Session): Promise<SessionSummary> {
    return this.#summarise(this.#listed(session, this.#config.forBrowsing().session.mainKey));
  }

  #listed(session: Session, mainKey: string): ListedSession {
    const { row } = session;
    const known = this.#byRow.get(row);
    if (known?.session.key === session.key) return known;
    const listed = new ListedSession(session, mainKey);
    this.#byRow.set(row, listed);
    return listed;
  }

  #knownTitle(listed: ListedSession): string | undefined {
    listed.title ??= storedTitle(listed.session.row, listed.parsed) ?? this.#requests.get(listed.session.row.sessionId);
    return listed.title;
  }

  #matches(listed: ListedSession, words: string[]): boolean {
    return words.every((word) => listed.searchText?.includes(word));
  }

  /** A filter needs every title, and some are only in their transcripts. Keystrokes take turns, so each is read once. */
  #readTitles(all: readonly ListedSession[]): Promise<void> {
    return this.#oneAtATime(async () => {
      const slicer = new TimeSlicer();
      for (const listed of all) {
        if (listed.searchText !== undefined) continue;
        const title = this.#knownTitle(listed) ?? (await this.#readTitle(listed));
        listed.searchText = fold(`${title} ${listed.session.key} ${listed.traits?.project ?? ""}`);
        await slicer.yieldIfDue();
      }
    });
  }

  async #summarise(listed: ListedSession): Promise<SessionSummary> {
    const { session, parsed, group, updatedAt } = listed;
    const { key, agentId, row, agent } = session;
    const { isNested: _isNested, ...traits } = listed.traits ?? {};
    const title = this.#knownTitle(listed) ?? (await this.#readTitle(listed));
    const tokens = asNumber(row.totalTokens) || undefined;
    // Compaction removes the last call's counters along with the context that they measured.
    const isReported = row.tokensReported ?? (row.totalTokensFresh !== false && row.inputTokens !== undefined);
    const source = isReported ? "reported" : "estimated";
    listed.summary = {
      ...traits,
      resumeCommand: agent.writeResumeCommand?.(row),
      unavailable: agent.unavailable,
      key,
      source: agent.source.id,
      agentId,
      sessionId: row.sessionId,
      title,
      label: asString(row.label),
      kind: parsed.kind,
      group,
      channel: parsed.channel ?? asString(row.channel ?? row.provider),
      pinned: group === "pinned",
      archived: group === "archived",
      updatedAt,
      model: modelOfRow(row),
      tokens,
      tokensSource: tokens === undefined ? undefined : source,
      window: asNumber(row.contextTokens) || undefined,
      compactionCount: asNumber(row.compactionCount) ?? 0,
      parentKey: asString(row.parentSessionKey ?? row.spawnedBy),
    };
    return listed.summary;
  }

  async #readTitle({ session, parsed }: ListedSession): Promise<string> {
    if (isAutomated(parsed.kind) || !session.agent.capabilities.local) return kindTitle(parsed);
    // One unreadable transcript must not fail the list; opening it says what is wrong.
    const request = await firstRequest(
      session.agent.currentTranscript(session.storeKey, session.row),
      this.#directory.audienceOf(session),
    ).catch(() => undefined);
    if (request) this.#requests.set(session.row.sessionId, request);
    return request ?? kindTitle(parsed);
  }
}
