import { defaultAgentId } from "../config/agents.ts";
import type { HomeConfig } from "../config/config.ts";
import { GatewayError } from "../contract/errors.ts";
import type { TranscriptAddress } from "../contract/method.ts";
import { findAudience } from "../sources/openclaw/audience.ts";
import type { ProgramSessions } from "../sources/program-sessions.ts";
import { TranscriptCache } from "../sources/reader/cache.ts";
import type { TranscriptSource } from "../sources/reader/source.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import type { Audience } from "../sources/session-format/owner.ts";
import { canonicalKey, parseKey } from "./keys.ts";
import type { AgentSessions, Session, SessionSources } from "./sources.ts";
import { HOME } from "./sources.ts";

export interface OpenedTranscript {
  session: Session;
  transcript: Transcript;
  /** False for an earlier transcript of the session. */
  current: boolean;
}

/** Finds sessions by key and opens their transcripts, in any kind of home. */
export class SessionDirectory {
  /** Told of each current transcript that is opened, so that it can be watched. */
  onOpen: ((key: string, source: TranscriptSource) => void) | undefined;
  /** Those that are switched off too. */
  readonly programs: readonly ProgramSessions[];
  readonly #sources: SessionSources;
  readonly #config: HomeConfig;
  readonly #cache = new TranscriptCache();

  constructor(sources: SessionSources, config: HomeConfig, programs: readonly ProgramSessions[] = []) {
    this.programs = programs;
    this.#sources = sources;
    this.#config = config;
  }

  /** The home's own. */
  agents(): Promise<AgentSessions[]> {
    return this.#sources.agents();
  }

  /** The home's, then the programs that are switched on. */
  async allAgents(): Promise<AgentSessions[]> {
    return [...(await this.agents()), ...this.programs.filter(({ enabled }) => enabled)];
  }

  program(id: string): ProgramSessions {
    const program = this.programs.find(({ agentId }) => agentId === id.toLowerCase());
    if (program) return program;
    const ids = [HOME.id, ...this.programs.map(({ agentId }) => agentId)].join(", ");
    const alone = this.programs.length === 0 ? " This data folder was opened alone, with --home or TIDEMARK_HOME." : "";
    throw new GatewayError("not-found", `There is no source ${id}. Choices: ${ids}.${alone}`);
  }

  async findOfProgram(typed: string): Promise<Session | undefined> {
    const key = typed.trim();
    const agent = this.programs.find((program) => key.startsWith(`${program.agentId}:`) && program.enabled);
    const row = await agent?.find(key);
    return agent && row && sessionIn(agent, key, row, "");
  }

  defaultAgentId(): string {
    return defaultAgentId(this.#config.forBrowsing());
  }

  async sessionsOf(agent: AgentSessions): Promise<Session[]> {
    const defaultId = this.defaultAgentId();
    const sessions: Session[] = [];
    (await agent.rows()).forEach((row, storeKey) => void sessions.push(sessionIn(agent, storeKey, row, defaultId)));
    return sessions;
  }

  /** Accepts any letter case, and a key without its `agent:<id>:` for the default agent. */
  async find(key: string): Promise<Session | undefined> {
    const ofProgram = await this.findOfProgram(key);
    if (ofProgram) return ofProgram;
    const defaultId = this.defaultAgentId();
    const { agentId = defaultId, rest } = parseKey(key.trim());
    const all = await this.agents();
    const agent = all.find((candidate) => candidate.agentId === agentId) ?? all[0];
    if (!agent) return undefined;
    const rows = await agent.rows();
    const spellings = agent.agentId === agentId ? [key, `agent:${agentId}:${rest}`, rest] : [key];
    const storeKey = spellings.find((spelling) => rows.has(spelling)) ?? findIgnoringCase(rows.keys(), spellings);
    const row = storeKey === undefined ? undefined : rows.get(storeKey);
    return row && sessionIn(agent, storeKey as string, row, defaultId);
  }

  async get(key: string): Promise<Session> {
    const session = await this.find(key);
    if (!session)
      throw new GatewayError("not-found", `There is no session ${key}.`, {
        remedies: [{ kind: "list", of: "sessions" }],
      });
    return session;
  }

  /** A key as queues and events spell it, whether or not its session exists yet. */
  async keyFor(typed: string): Promise<string> {
    return (await this.find(typed))?.key ?? canonicalKey(typed, this.defaultAgentId());
  }

  /** The shared reader of any source. */
  reader(source: TranscriptSource, session?: Session): Transcript {
    const reader = this.#cache.open(source);
    if (session) reader.audience = this.audienceOf(session);
    return reader;
  }

  audienceOf(session: Session): Audience {
    return findAudience(session, this.#config);
  }

  transcriptOf(session: Session): Transcript {
    const source = session.agent.currentTranscript(session.storeKey, session.row);
    if (session.agent.capabilities.ownFiles) this.onOpen?.(session.key, source);
    return this.reader(source, session);
  }

  async open({ key, transcriptId }: TranscriptAddress): Promise<OpenedTranscript> {
    const session = await this.get(key);
    const transcript = this.transcriptOf(session);
    if (!transcriptId || transcriptId === transcript.source.transcriptId) return { session, transcript, current: true };
    const others = await session.agent.otherTranscripts(session.storeKey, session.row);
    // A reset renames a file by adding to its name.
    const source =
      others.find((other) => other.transcriptId === transcriptId) ??
      others.find((other) => other.transcriptId.startsWith(`${transcriptId}.`));
    if (!source) throw new GatewayError("not-found", `Session ${key} has no transcript ${transcriptId}.`);
    return { session, transcript: this.reader(source, session), current: false };
  }
}

function sessionIn(agent: AgentSessions, storeKey: string, row: Session["row"], defaultId: string): Session {
  const { agentId } = agent;
  const isWhole = agentId === defaultId || storeKey.startsWith("agent:") || !agent.capabilities.ofHome;
  const key = isWhole ? storeKey : `agent:${agentId}:${storeKey}`;
  return { key, storeKey, agentId, row, agent };
}

/** Two ids that differ only in case are two chats on some networks, so there a key must match exactly. */
function findIgnoringCase(keys: Iterable<string>, spellings: string[]): string | undefined {
  const wanted = spellings
    .filter((spelling) => !/(?:^|:)(?:signal|matrix):/i.test(spelling))
    .map((spelling) => spelling.toLowerCase());
  for (const key of keys) if (wanted.includes(key.toLowerCase())) return key;
  return undefined;
}
