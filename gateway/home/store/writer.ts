import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { agentSettings } from "../../config/agents.ts";
import type { HomeConfig } from "../../config/config.ts";
import { GatewayError } from "../../contract/errors.ts";
import { knownLeafId } from "../../conversation/tree.ts";
import { makeFolder } from "../../files/durable.ts";
import type { Events } from "../../host/events.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import { canonicalKey, parseKey } from "../../sessions/keys.ts";
import { SessionQueues } from "../../sessions/queues.ts";
import { requirePossible, type Session } from "../../sessions/sources.ts";
import type { FileSources } from "../../sources/openclaw/file-sources.ts";
import { linesToCopy } from "../../sources/reader/copy.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import {
  chainEntries,
  type NewEntry,
  type StoredEntry,
  TRANSCRIPT_VERSION,
} from "../../sources/session-format/stored-entry.ts";
import type { Ownership } from "../ownership.ts";
import { appendEntries, createTranscript, lockTranscript, type NewHeader, writeLockSettings } from "./append.ts";
import { derivedTranscriptName, transcriptName } from "./file-names.ts";
import { isArchived, type SessionRow, sessionIdsOf } from "./row.ts";
import type { SessionStore, StoreDraft } from "./session-store.ts";

export interface WriterParts {
  home: string;
  env: NodeJS.ProcessEnv;
  now: () => number;
  config: HomeConfig;
  ownership: Ownership;
  events: Events;
  files: FileSources;
  sessions: SessionDirectory;
}

/** A session's transcript while its write lock is held. */
export interface LockedTranscript {
  session: Session;
  transcript: Transcript;
  leafId: string | null;
  /** Appends at the leaf, durably, all of the entries or none. */
  append(entries: readonly NewEntry[]): Promise<StoredEntry[]>;
}

export interface WriteOptions {
  /** Fails with `conflict` if the key has moved on from this transcript. */
  sessionId?: string;
  signal?: AbortSignal;
}

export interface TranscriptSeed extends Partial<Pick<NewHeader, "cwd" | "parentSession" | "resetReason">> {
  entries?: Iterable<StoredEntry | string> | AsyncIterable<StoredEntry | string>;
}

export interface TranscriptFields {
  sessionId: string;
  sessionFile: string;
}

/** Every change to rows and transcripts. Each claims the home first. */
export class SessionWriter {
  readonly #parts: WriterParts;
  readonly #appends = new SessionQueues();

  constructor(parts: WriterParts) {
    this.#parts = parts;
  }

  /** The store of an agent whose sessions are ours to write. */
  async openStore(agentId: string): Promise<SessionStore> {
    const agent = (await this.#parts.sessions.agents()).find((candidate) => candidate.agentId === agentId);
    if (agent && !agent.capabilities.writable) {
      throw new GatewayError(
        "read-only",
        `Only OpenClaw writes ${agent.path}. Connect to its gateway, or continue the session in Tidemark.`,
        { remedies: [{ kind: "continue-copy" }] },
      );
    }
    return this.#parts.files.agent(agentId).store;
  }

  async #storeOfSession(session: Session): Promise<SessionStore> {
    requirePossible(session, "send");
    return this.openStore(session.agentId);
  }

  async update(key: string, change: (row: SessionRow, store: StoreDraft) => Partial<SessionRow>): Promise<Session> {
    const session = await this.#parts.sessions.get(key);
    const store = await this.#storeOfSession(session);
    return { ...session, row: await store.updateSessionStoreEntry(session.storeKey, change) };
  }

  /** Makes a session under a free key: its transcript first, so that a row never points at nothing. */
  async create(wantedKey: string, seed: TranscriptSeed = {}, fields: Partial<SessionRow> = {}): Promise<Session> {
    const { home, files, sessions, ownership, now } = this.#parts;
    const key = canonicalKey(wantedKey, sessions.defaultAgentId());
    const taken = new GatewayError("conflict", `There is already a session ${key}. Choose another key.`);
    const agentId = parseKey(key).agentId as string;
    const store = await this.openStore(agentId);
    await ownership.claim();
    // An agent that config does not list is known by its folder, also where `session.store` puts its store elsewhere.
    if (!files.agentIds().some((id) => id.toLowerCase() === agentId)) await makeFolder(join(home, "agents", agentId));
    if (await sessions.find(key)) throw taken;
    const transcript = await this.writeTranscript(key, seed);
    await store.updateSessionStore((draft) => {
      if (draft.get(key)) throw taken;
      draft.set(key, { updatedAt: now(), sessionStartedAt: now(), ...fields, ...transcript });
    });
    return sessions.get(key);
  }

  /** Writes a new transcript for a key, with a new id. No row points at it yet. */
  async writeTranscript(key: string, { entries = [], ...header }: TranscriptSeed): Promise<TranscriptFields> {
    const { home, config, sessions, ownership, now } = this.#parts;
    const { agentId = sessions.defaultAgentId(), thread } = parseKey(key);
    const store = await this.openStore(agentId);
    await ownership.claim();
    // Read first, or a missing store would be "recovered" from the very file that is written here.
    await store.rows();
    const sessionId = randomUUID();
    const name = header.parentSession
      ? derivedTranscriptName(sessionId, now())
      : transcriptName(sessionId, thread?.type === "topic" ? thread.id : undefined);
    const sessionFile = join(dirname(store.path), name);
    const cwd = header.cwd ?? agentSettings(config.get(), home, agentId).workspace;
    await createTranscript(sessionFile, { ...header, id: sessionId, time: now(), cwd }, entries);
    return { sessionId, sessionFile };
  }

  /** Points a session at another transcript, keeping the one that it leaves on its timeline. */
  async switchTranscript(
    from: Session,
    to: TranscriptFields,
    change?: (row: SessionRow) => Partial<SessionRow>,
  ): Promise<Session> {
    const session = await this.update(from.key, (row) => {
      requireSessionId(from.key, row, from.row.sessionId);
      const usageFamilySessionIds = [...new Set([...sessionIdsOf(row), to.sessionId])];
      return { usageFamilyKey: from.storeKey, usageFamilySessionIds, ...change?.(row), ...to };
    });
    this.#parts.events.emit({ type: "transcript.changed", key: session.key });
    return session;
  }

  append(key: string, entries: readonly NewEntry[], options?: WriteOptions): Promise<StoredEntry[]> {
    return this.withLock(key, (locked) => locked.append(entries), options);
  }

  /** Holds the transcript's write lock around `write`, which should do nothing slow. An archived session refuses. */
  async withLock<Result>(
    key: string,
    write: (locked: LockedTranscript) => Promise<Result>,
    options: WriteOptions = {},
  ): Promise<Result> {
    const { sessions, ownership } = this.#parts;
    const found = await sessions.get(key);
    await this.#storeOfSession(found);
    return this.#appends.run(found.key, async () => {
      await ownership.claim();
      const session = await sessions.get(found.key);
      requireOpen(session);
      if (options.sessionId) requireSessionId(session.key, session.row, options.sessionId);
      return this.#lock(await this.#upgrade(session), write, options.signal);
    });
  }

  async #lock<Result>(
    session: Session,
    write: (locked: LockedTranscript) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const { home, sessions, config, env, ownership, events, now } = this.#parts;
    const transcript = sessions.transcriptOf(session);
    const path = transcript.source.location;
    await makeFolder(dirname(path));
    const lock = await lockTranscript(path, writeLockSettings(config.get(), env), signal);
    const leafOf = (): Promise<string | null> => transcript.query((tree) => knownLeafId(tree, tree.leafId));
    const append = async (drafts: readonly NewEntry[]): Promise<StoredEntry[]> => {
      const entries = chainEntries(drafts, await leafOf(), now());
      ownership.check();
      if (!lock.isHeld())
        throw new GatewayError("busy", `The write lock of ${session.key} was lost. Nothing was written. Try again.`);
      if ((await transcript.source.state())?.bytes) {
        transcript.noteAppend(...(await appendEntries(path, entries)));
      } else {
        const cwd = agentSettings(config.get(), home, session.agentId).workspace;
        await createTranscript(path, { id: session.row.sessionId, time: now(), cwd }, entries);
      }
      events.emit({ type: "transcript.changed", key: session.key });
      return entries;
    };
    try {
      return await write({ session, transcript, leafId: await leafOf(), append });
    } finally {
      lock.release();
    }
  }

  /** An older file is never converted in place: the session moves on to a converted copy with the same entry ids. */
  async #upgrade(session: Session): Promise<Session> {
    const transcript = this.#parts.sessions.transcriptOf(session);
    const header = await transcript.header();
    if (!header || header.version >= TRANSCRIPT_VERSION) return session;
    const seed = { entries: linesToCopy(transcript), cwd: header.cwd, parentSession: transcript.source.location };
    return this.switchTranscript(session, await this.writeTranscript(session.key, seed));
  }
}

export function requireOpen({ key, row }: Session): void {
  if (isArchived(row))
    throw new GatewayError("conflict", `Session ${key} is archived. Unarchive it first.`, {
      remedies: [{ kind: "unarchive", key }],
    });
}

function requireSessionId(key: string, row: SessionRow, sessionId: string): void {
  if (row.sessionId !== sessionId)
    throw new GatewayError(
      "conflict",
      `Session ${key} was reset or replaced meanwhile. Look at it as it is now, then try again.`,
    );
}
