import { createReadStream, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../contract/errors.ts";
import { ACTIONS, type Unavailable } from "../contract/home.ts";
import type { SourceView } from "../contract/sources.ts";
import { replaceFile } from "../files/durable.ts";
import { shortHash } from "../files/short-hash.ts";
import { MISSING, readFileStamp, statIfPresent } from "../files/stamp.ts";
import { isArchived, type SessionRow } from "../home/store/row.ts";
import type { Events } from "../host/events.ts";
import type { Log } from "../host/log.ts";
import type { UserFolders } from "../host/user-folders.ts";
import { planPatch, type SessionPatch } from "../sessions/patch.ts";
import type { AgentSessions, Capabilities, Session, SessionTraits } from "../sessions/sources.ts";
import { parseRecord } from "../shared/json.ts";
import { previewOf } from "../text.ts";
import { type Catalogued, TranscriptCatalogue } from "./catalogue.ts";
import { openProgramFile } from "./open-file.ts";
import { Preferences } from "./preferences.ts";
import type { Program } from "./program.ts";
import type { TranscriptSource } from "./reader/source.ts";
import { writeCommand } from "./shell-command.ts";

const GLANCE_MS = 1000;
const SWEEP_MS = 30_000;
/** A transcript that is being written is copied once it has been quiet for this long. */
const QUIET_MS = 60_000;

export interface ProgramParts {
  env: NodeJS.ProcessEnv;
  folders: UserFolders;
  events: Events;
  log: Log;
  now: () => number;
  closing: AbortSignal;
  /** Lists what is known at once, and follows changes. Otherwise each answer waits for the files. */
  resident: boolean;
}

/** Why each action that would write the program's files is not possible. */
function listUnavailable({ name }: Program): Unavailable {
  const reason = `This session is ${name}'s, and Tidemark never writes its files.`;
  const possible = new Set(["organise", "pinMessage", "import", "maintain", "automate", "configure"]);
  const refused = ACTIONS.filter((action) => !possible.has(action)).map((action) => [action, reason]);
  return {
    ...Object.fromEntries(refused),
    delete: `Tidemark never deletes ${name}'s files. Archive the session to put it away.`,
  };
}

/** The sessions of another program, read in place. Their keys are "<program>:<id>". */
export class ProgramSessions implements AgentSessions {
  readonly storage = "program";
  readonly capabilities: Capabilities = { ofHome: false, writable: false, ownFiles: true, local: true };
  readonly watchPaths = [];
  readonly program: Program;
  readonly agentId: string;
  readonly path: string;
  readonly unavailable: Unavailable;
  revision = 0;
  readonly #parts: ProgramParts;
  readonly #catalogue: TranscriptCatalogue;
  readonly #preferences: Preferences;
  readonly #copies: string;
  readonly #sources = new LRUCache<string, TranscriptSource>({ max: 20_000 });
  readonly #built = new WeakMap<Catalogued, { stamp: string; key: string; row: SessionRow }>();
  /** Looked up one by one, before any sweep. */
  readonly #updated = new Set<string>();
  #rows = new Map<string, SessionRow>();
  /** What the rows were made from. Undefined once the catalogue has changed. */
  #rowsStamp: string | undefined;
  #names = { stamp: MISSING, byId: new Map<string, string>() };
  #swept: Promise<void> | undefined;
  #timers: NodeJS.Timeout[] = [];

  constructor(program: Program, parts: ProgramParts) {
    const { env, folders, events, closing } = parts;
    this.program = program;
    this.agentId = program.id;
    this.path = resolve(program.locate(env, env.HOME || homedir()));
    this.unavailable = listUnavailable(program);
    this.#parts = parts;
    this.#preferences = new Preferences(join(folders.config, "sources", `${program.id}.json`));
    this.#copies = join(folders.config, "sources", `${program.id}-copies`);
    this.#catalogue = new TranscriptCatalogue({
      program,
      listRoots: () => program.listRoots(this.path, env),
      copies: this.#copies,
      cacheFile: join(folders.cache, "sources", `${program.id}-${shortHash(this.path, 16)}.json`),
      closing,
      onChange: (ids) => {
        this.#rowsStamp = undefined;
        if (!parts.resident) return;
        events.emit({ type: "sessions.changed" });
        if (!this.#catalogue.reading && ids.length <= 20)
          for (const id of ids) events.emit({ type: "transcript.changed", key: this.#keyOf(id) });
      },
    });
  }

  get source(): Pick<SourceView, "id" | "name"> {
    return this.program;
  }

  get enabled(): boolean {
    return this.#preferences.enabled;
  }

  async rows(): Promise<ReadonlyMap<string, SessionRow>> {
    if (!this.#parts.resident) await (this.#swept ?? this.refresh());
    return this.#knownRows();
  }

  async listBareSessions(): Promise<Session[]> {
    return (await this.#catalogue.listFiles()).map(({ id, path, modifiedAt }) => {
      const key = this.#keyOf(id);
      const row = { sessionId: id, sessionFile: path, updatedAt: modifiedAt, traits: {} };
      return { key, storeKey: key, agentId: this.agentId, row, agent: this };
    });
  }

  async find(key: string): Promise<SessionRow | undefined> {
    const id = this.#idOf(key);
    const row = this.#knownRows().get(key);
    // A file that has gone may have been archived, or be left only as our copy.
    const isFollowed = this.#parts.resident || this.#swept !== undefined || this.#updated.has(id);
    const isCurrent = isFollowed && statIfPresent(row?.sessionFile ?? "");
    if (!isCurrent) await this.#catalogue.update(id);
    this.#updated.add(id);
    return this.#knownRows().get(key);
  }

  /** Looks at every file. */
  refresh(): Promise<void> {
    this.#swept = this.#catalogue.sweep().then(async () => {
      await this.#catalogue.save();
      await this.#refreshCopies();
    });
    return this.#swept;
  }

  problem(): string | undefined {
    return this.#preferences.problem ?? this.#catalogue.problem;
  }

  currentTranscript(_key: string, { sessionFile = "" }: SessionRow): TranscriptSource {
    const source = this.#sources.get(sessionFile) ?? openProgramFile(this.program, sessionFile);
    this.#sources.set(sessionFile, source);
    return source;
  }

  async otherTranscripts(): Promise<TranscriptSource[]> {
    return [];
  }

  describe(row: SessionRow): SessionTraits {
    return row.traits as SessionTraits;
  }

  writeResumeCommand(row: SessionRow): string | undefined {
    const { sessionId: id, sessionFile: path = "", parentSessionKey } = row;
    const { project, isCopy } = this.describe(row);
    const parentId = parentSessionKey && this.#idOf(parentSessionKey);
    return isCopy ? undefined : writeCommand(project, this.program.resumeCommand({ id, path, parentId }));
  }

  async patch(key: string, row: SessionRow, patch: SessionPatch): Promise<void> {
    const { program } = this;
    const { env, now, events } = this.#parts;
    const id = this.#idOf(key);
    const { pinnedAt, archivedAt, label } = planPatch(
      { storeKey: key, row, isMain: false, store: this.#knownRows() },
      patch,
      now(),
    );
    const isArchivedThere = this.#catalogue.sessions.get(id)?.archived === true;
    if (patch.archived !== undefined && patch.archived !== isArchivedThere && program.setArchived) {
      await program.setArchived(id, patch.archived, { folder: this.path, env });
      await this.#catalogue.update(id);
    } else if (patch.archived === false && isArchivedThere) {
      throw new GatewayError("read-only", `${program.name} archived this session. Unarchive it there.`);
    }
    const session = this.#catalogue.sessions.get(id);
    if (pinnedAt && session) await this.#keepCopy(session);
    await this.#preferences.setMarks(id, { pinnedAt, archivedAt: session?.archived ? undefined : archivedAt, label });
    // A copy whose original is gone is all that is left of the session, so it stays.
    if (!pinnedAt && session && !session.isCopy && statIfPresent(session.path))
      await rm(this.#copyOf(session), { force: true });
    events.emit({ type: "sessions.changed" });
  }

  async setEnabled(enabled: boolean): Promise<void> {
    await this.#preferences.setEnabled(enabled);
    if (enabled && this.#parts.resident) this.#inBackground(() => this.refresh());
    this.#parts.events.emit({ type: "sessions.changed" });
  }

  async view(): Promise<SourceView> {
    const { enabled, path } = this;
    const rows = enabled ? [...(await this.rows()).values()] : [];
    const counts = new Map<string, number>();
    for (const row of rows.sort((a, b) => Number(b.updatedAt) - Number(a.updatedAt))) {
      const { project, kind } = this.describe(row);
      if (project && kind !== "subagent" && !isArchived(row)) counts.set(project, (counts.get(project) ?? 0) + 1);
    }
    return {
      id: this.program.id,
      name: this.program.name,
      path,
      found: rows.length > 0 || statIfPresent(path) !== undefined,
      enabled,
      canSwitchOff: true,
      sessionCount: rows.length,
      reading: this.#catalogue.reading,
      projects: Array.from(counts, ([path, sessionCount]) => ({ path, sessionCount })),
      problem: this.problem(),
    };
  }

  start(): void {
    const glance = async (): Promise<void> => {
      await this.#catalogue.glance();
      // Another process may have changed a pin, and the program a name.
      if (this.#rowsStamp && this.#rowsStamp !== this.#stampOfMarks())
        this.#parts.events.emit({ type: "sessions.changed" });
    };
    this.#timers = [
      setInterval(() => this.#inBackground(glance), GLANCE_MS).unref(),
      setInterval(() => this.#inBackground(() => this.refresh()), SWEEP_MS).unref(),
    ];
    // A list that is known is drawn first, since a sweep would compete with the launch.
    const wait = this.enabled && this.#catalogue.sessions.size > 0 ? GLANCE_MS : 0;
    this.#timers.push(setTimeout(() => this.#inBackground(() => this.refresh()), wait).unref());
  }

  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    await this.#swept?.catch(() => undefined);
    await this.#catalogue.save();
  }

  #inBackground(work: () => Promise<void>): void {
    const { log, closing } = this.#parts;
    const run = async (): Promise<void> => (this.enabled ? work() : undefined);
    run().catch(
      (error) =>
        closing.aborted || log.warn("following a source failed", { source: this.agentId, error: messageOf(error) }),
    );
  }

  #keyOf(id: string): string {
    return `${this.agentId}:${id}`;
  }

  #idOf(key: string): string {
    return key.slice(this.agentId.length + 1);
  }

  #stampOfMarks(): string {
    const { namesFile } = this.program;
    const path = namesFile && join(this.path, namesFile.name);
    const stamp = path ? readFileStamp(path) : MISSING;
    if (path && stamp !== this.#names.stamp) {
      const lines = stamp === MISSING ? [] : readFileSync(path, "utf8").split("\n");
      const names = lines.map((line) => namesFile.read(parseRecord(line.trim()) ?? {}));
      this.#names = { stamp, byId: new Map(names.filter((name) => name !== undefined)) };
    }
    return `${this.#preferences.refresh()} ${stamp}`;
  }

  /** A row that has not changed stays the same object, so that nothing derived from it is worked out again. */
  #knownRows(): ReadonlyMap<string, SessionRow> {
    const stamp = this.#stampOfMarks();
    if (stamp === this.#rowsStamp) return this.#rows;
    const sessions = [...this.#catalogue.sessions.values()].filter(({ description }) => !description.isEmpty);
    const nested = new Set(sessions.filter((session) => this.#isNested(session)));
    const childCounts = new Map<string | undefined, number>();
    for (const { description } of nested)
      childCounts.set(description.parentId, (childCounts.get(description.parentId) ?? 0) + 1);
    this.#rows = new Map();
    for (const session of sessions) {
      const childCount = childCounts.get(session.id);
      const isNested = nested.has(session);
      let built = this.#built.get(session);
      const traits = built && this.describe(built.row);
      if (built?.stamp !== stamp || traits?.childCount !== childCount || traits?.isNested !== isNested) {
        built = { stamp, key: this.#keyOf(session.id), row: this.#buildRow(session, { childCount, isNested }) };
        this.#built.set(session, built);
      }
      this.#rows.set(built.key, built.row);
    }
    this.#rowsStamp = stamp;
    this.revision++;
    return this.#rows;
  }

  /** One that is pinned, or archived without its parent, has a row in that group instead. */
  #isNested(session: Catalogued): boolean {
    const { parentId } = session.description;
    const parent = parentId === undefined ? undefined : this.#catalogue.sessions.get(parentId);
    if (!parent || parent.description.isEmpty) return false;
    const isPutAway = ({ id, archived }: Catalogued): boolean =>
      Boolean(archived || this.#preferences.marksOf(id).archivedAt);
    return isPutAway(session) ? isPutAway(parent) : !this.#preferences.marksOf(session.id).pinnedAt;
  }

  #buildRow(session: Catalogued, { childCount, isNested }: Pick<SessionTraits, "childCount" | "isNested">): SessionRow {
    const { id, path, description, isCopy, modifiedAt } = session;
    const { name, title, request, cwd, parentId, model = "", tokens, updatedAt = Math.round(modifiedAt) } = description;
    const marks = this.#preferences.marksOf(id);
    const indexed = this.#names.byId.get(id);
    const named = (indexed && previewOf(indexed)) || name || title;
    const traits: SessionTraits = {
      childCount,
      isNested,
      title: marks.label ?? (named || (parentId ? "Sub-agent" : request) || `${this.program.name} session`),
      kind: parentId ? "subagent" : "direct",
      project: cwd,
      isCopy,
    };
    const slash = model.indexOf("/");
    return {
      sessionId: id,
      sessionFile: path,
      updatedAt,
      sessionStartedAt: description.startedAt,
      label: marks.label,
      pinnedAt: session.archived ? undefined : marks.pinnedAt,
      archivedAt: marks.archivedAt ?? (session.archived ? updatedAt : undefined),
      modelProvider: slash > 0 ? model.slice(0, slash) : undefined,
      model: model.slice(slash + 1) || undefined,
      totalTokens: tokens,
      tokensReported: tokens !== undefined,
      contextTokens: description.window,
      compactionCount: description.compactionCount,
      parentSessionKey: parentId && this.#keyOf(parentId),
      traits,
    };
  }

  #copyOf({ path }: Catalogued): string {
    return join(this.#copies, basename(path));
  }

  async #keepCopy(session: Catalogued): Promise<void> {
    if (!this.program.deletesOldSessions || session.isCopy) return;
    const [original, copy] = [session.path, this.#copyOf(session)].map(statIfPresent);
    if (original && original.size !== copy?.size)
      await replaceFile(this.#copyOf(session), createReadStream(session.path));
  }

  async #refreshCopies(): Promise<void> {
    this.#preferences.refresh();
    for (const session of this.program.deletesOldSessions ? [...this.#catalogue.sessions.values()] : []) {
      const isQuiet = this.#parts.now() - session.modifiedAt > QUIET_MS;
      if (!isQuiet || !this.#preferences.marksOf(session.id).pinnedAt) continue;
      await this.#keepCopy(session).catch((error) => {
        this.#catalogue.problem = `The copy of pinned session ${session.id} could not be brought up to date: ${messageOf(error)}`;
      });
    }
  }
}
