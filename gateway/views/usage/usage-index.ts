import { join } from "node:path";
import pLimit from "p-limit";
import { messageOf } from "../../contract/errors.ts";
import { HOME_SOURCE } from "../../contract/sources.ts";
import type { Cost } from "../../contract/usage.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { homeId } from "../../host/user-folders.ts";
import type { Session } from "../../sessions/sources.ts";
import { asString } from "../../shared/json.ts";
import { findCopies } from "./copies.ts";
import type { TranscriptFacts } from "./facts.ts";
import { type IndexedTranscript, IndexFiles } from "./index-files.ts";
import { UNLISTED, UsageIndexer } from "./indexer.ts";
import { findPrice, type Price } from "./prices.ts";
import { type Account, type Prices, sumCalls } from "./report.ts";

export type IndexParts = Pick<
  ReadOnlyCore,
  "home" | "folders" | "resident" | "closing" | "events" | "sessions" | "models"
>;

/** While transcripts are being written, the index follows at this pace, or slower if it takes long. */
const FOLLOW_MS = 2000;
const REST_FACTOR = 5;
const LONGEST_REST_MS = 6000;
/** A transcript can change unannounced, so a report has all of them looked at, unless that was done this recently. */
const SURVEY_MS = 15_000;
const SAVE_MS = 60_000;
const MAX_NESTING = 20;

/** Every call to a model, and a few facts, of all local sessions. It reads nothing until it is asked to. */
export class UsageIndex {
  readonly #parts: IndexParts;
  readonly #files: IndexFiles;
  readonly #indexer: UsageIndexer;
  readonly #queue = pLimit(1);
  readonly #prices = new Map<string, Price | undefined>();
  /** Sessions behind a remote gateway that the user has opened. */
  readonly #opened = new Set<string>();
  #sessions = new Map<string, Session>();
  #accounts: { revision: number; list: Account[]; costs?: Map<string, Cost> } | undefined;
  #isFollowing = false;
  #isSurveyed = false;
  #isSyncing = false;
  #failure: string | undefined;
  /** Sessions whose transcript is known to have changed, though their row may not have. */
  readonly #written = new Set<string>();
  #surveyedAt = Number.NEGATIVE_INFINITY;
  #mustSurvey = true;
  #due: NodeJS.Timeout | undefined;
  #restMs = FOLLOW_MS;
  #savedAt = Number.NEGATIVE_INFINITY;

  /** A `store` opened in place of the home's has an index of its own, and so has a home that is opened alone. */
  constructor(parts: IndexParts, store = "") {
    const name = homeId(parts.home + store + (parts.sessions.programs.length > 0 ? "+" : ""));
    this.#parts = parts;
    this.#files = new IndexFiles(join(parts.folders.cache, "usage", name));
    this.#indexer = new UsageIndexer(parts, this.#files);
  }

  /** Set until every transcript has been looked at once, and during any long reading. */
  get reading(): { done: number; total: number } | undefined {
    return this.#indexer.reading ?? (this.#isSurveyed ? undefined : { done: 0, total: this.#sessions.size });
  }

  get problems(): string[] {
    return [...(this.#failure ? [this.#failure] : []), ...this.#indexer.problems.values()];
  }

  /** Starts the index in the background, and keeps it in step from then on. Each change emits "usage.changed". */
  follow(): void {
    if (this.#isFollowing || !this.#parts.resident) return;
    this.#isFollowing = true;
    this.#parts.events.subscribe((event) => {
      const { type } = event;
      if (type === "transcript.changed") this.#written.add(event.key);
      if (type === "home.changed") {
        this.#prices.clear();
        this.#accounts = undefined;
      }
      if (type === "sessions.changed" || type === "transcript.changed") this.#schedule(this.#restMs);
    });
    this.catchUp().catch((error) => this.#noteFailure(error));
  }

  /** Like `follow`, and also looks in the background for changes that no event told of. */
  refresh(): void {
    this.follow();
    if (!this.#isFollowing || this.reading || this.#isSyncing || performance.now() < this.#surveyedAt + SURVEY_MS)
      return;
    this.#mustSurvey = true;
    this.#schedule(FOLLOW_MS / 4);
  }

  /** Takes in everything written before this call. A command is quicker if it needs no titles, projects or parents. */
  async catchUp({ needsDescriptions = true } = {}): Promise<void> {
    // Otherwise, asking for the rows looks at every file.
    if (this.#parts.resident) for (const agent of await this.#parts.sessions.allAgents()) await agent.refresh?.();
    await this.#queue(() => {
      this.#mustSurvey = true;
      return this.#sync(!needsDescriptions && !this.#parts.resident);
    });
    this.#markSurveyed();
  }

  /** The same for one session, unless that would mean waiting for a long reading of others. */
  async catchUpWith(session: Session): Promise<void> {
    const { key, agent } = session;
    if (!agent.capabilities.local) this.#opened.add(key);
    if (this.#isSyncing && this.reading) {
      this.#written.add(key);
      return this.#schedule(0);
    }
    await this.#queue(() => {
      this.#sessions.set(key, session);
      return this.#indexer.sync([session], (other) => other === key);
    });
  }

  /** Of a session's current transcript, as last read. `stamp` changes whenever the transcript does. */
  findFacts(session: Session): { facts: TranscriptFacts; stamp: string } | undefined {
    const { location } = session.agent.currentTranscript(session.storeKey, session.row);
    const indexed = this.#files.transcripts.get(location);
    return indexed && { facts: indexed.tally.facts, stamp: indexed.stamp };
  }

  /** What each session has cost, by key, as last read. A session's includes its sub-agents'. One with no call is absent. */
  async listCosts(): Promise<ReadonlyMap<string, Cost>> {
    const { accounts, prices } = await this.listAccounts();
    const known = this.#accounts;
    if (known?.list === accounts && known.costs) return known.costs;
    const children = accounts
      .filter(({ key, session }) => key !== session)
      .map((one) => ({ ...one, session: one.key }));
    const { session: rows = [] } = sumCalls([...accounts, ...children], prices, { by: ["session"], only: {} }).rows;
    const costs = new Map(
      rows.map(({ id, cost, estimated, unpricedCalls }) => [id, { cost, estimated, unpricedCalls }]),
    );
    if (known?.list === accounts) known.costs = costs;
    return costs;
  }

  findSession(key: string): Session | undefined {
    return this.#sessions.get(key);
  }

  /** The transcripts as last read, with the prices of their models. */
  async listAccounts(): Promise<{ accounts: Account[]; prices: Prices }> {
    if (this.#accounts?.revision !== this.#indexer.revision)
      this.#accounts = { revision: this.#indexer.revision, list: this.#buildAccounts() };
    const accounts = this.#accounts.list;
    const prices = new Map<string, Price | undefined>();
    for (const model of new Set(accounts.flatMap(({ tally }) => tally.models))) {
      if (!this.#prices.has(model)) this.#prices.set(model, await findPrice(this.#parts.models, model));
      prices.set(model, this.#prices.get(model));
    }
    return { accounts, prices };
  }

  async close(): Promise<void> {
    clearTimeout(this.#due);
    await this.#queue(() => this.#files.save());
  }

  #schedule(delayMs: number): void {
    const work = (): Promise<void> => {
      this.#due = undefined;
      return this.#sync();
    };
    this.#due ??= setTimeout(() => {
      this.#queue(work).catch((error) => this.#noteFailure(error));
    }, delayMs).unref();
  }

  #markSurveyed(): void {
    if (this.#isSurveyed) return;
    this.#isSurveyed = true;
    this.#parts.events.emit({ type: "usage.changed" });
  }

  #noteFailure(error: unknown): void {
    if (this.#parts.closing.aborted) return;
    const failure = `Usage could not be brought up to date: ${messageOf(error)}`;
    // Each announcement leads to another attempt.
    if (failure === this.#failure) return;
    this.#failure = failure;
    this.#isSurveyed = true;
    this.#parts.events.emit({ type: "usage.changed" });
  }

  async #sync(isBare = false): Promise<void> {
    const began = performance.now();
    this.#isSyncing = true;
    await this.#readChanges(isBare).finally(() => {
      this.#isSyncing = false;
    });
    this.#failure = undefined;
    this.#restMs = Math.min(LONGEST_REST_MS, Math.max(FOLLOW_MS, (performance.now() - began) * REST_FACTOR));
    // A command saves as it ends, after its answer.
    if (!this.#parts.resident || began < this.#savedAt + SAVE_MS) return;
    this.#savedAt = began;
    await this.#files.save();
  }

  async #readChanges(isBare: boolean): Promise<void> {
    const { sessions } = this.#parts;
    const agents = await sessions.allAgents();
    const listed = await Promise.all(
      agents.map((agent) => (isBare && agent.listBareSessions?.()) || sessions.sessionsOf(agent)),
    );
    const all = listed.flat().filter(({ key, agent }) => agent.capabilities.local || this.#opened.has(key));
    const before = this.#sessions;
    const changed = all.filter(({ key, row }) => this.#written.has(key) || before.get(key)?.row !== row);
    // The transcripts of a session that has gone may now be any other's.
    const isSurvey = this.#mustSurvey || all.filter(({ key }) => before.has(key)).length < before.size;
    if (!isSurvey && changed.length === 0) return;
    this.#written.clear();
    this.#sessions = new Map(all.map((session) => [session.key, session]));
    this.#accounts = undefined;
    const keys = new Set(changed.map(({ key }) => key));
    if (!isSurvey) return this.#indexer.sync(changed, (key) => keys.has(key));
    await this.#indexer.sync(all, () => true, agents);
    this.#mustSurvey = false;
    this.#surveyedAt = performance.now();
  }

  #buildAccounts(): Account[] {
    const present = [...this.#files.transcripts.values()].filter(
      ({ key }) => this.#sessions.has(key) || key.startsWith(UNLISTED),
    );
    const copies = findCopies(present.map(({ tally }) => tally));
    return present.map((indexed, at) => this.#buildAccount(indexed, copies[at] as Uint8Array));
  }

  #buildAccount({ key, location, transcriptId, tally }: IndexedTranscript, copies: Uint8Array): Account {
    const own = this.#sessions.get(key);
    if (!own) {
      const agent = key.slice(UNLISTED.length);
      return { key: "", transcriptId, session: "", source: HOME_SOURCE, agent, project: "", tally, copies };
    }
    let root = own;
    for (let depth = 0; depth < MAX_NESTING; depth++) root = this.#findSpawner(root) ?? root;
    const { agent, agentId, row } = root;
    const isCurrent = own.agent.currentTranscript(own.storeKey, own.row).location === location;
    return {
      key,
      transcriptId: isCurrent ? undefined : transcriptId,
      session: root.key,
      source: agent.source.id,
      agent: agentId,
      project: agent.describe?.(row).project ?? "",
      tally,
      copies,
    };
  }

  /** The session that started a sub-agent. A thread has a parent too, but is a conversation of its own. */
  #findSpawner({ agent, row }: Session): Session | undefined {
    const key = agent.describe?.(row).isNested ? row.parentSessionKey : row.spawnedBy;
    return this.#sessions.get(asString(key) ?? "");
  }
}
