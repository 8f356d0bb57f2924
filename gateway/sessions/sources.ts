import { GatewayError } from "../contract/errors.ts";
import type { Action, Storage, Unavailable } from "../contract/home.ts";
import type { SessionSummary } from "../contract/sessions.ts";
import { HOME_SOURCE, type SourceView } from "../contract/sources.ts";
import type { SessionRow } from "../home/store/row.ts";
import type { TranscriptSource } from "../sources/reader/source.ts";

/** The source of the open home's own sessions. */
export const HOME = { id: HOME_SOURCE, name: "OpenClaw" };

/** What holds for all of an agent's sessions. Code above a source asks these, never which kind of source it is. */
export interface Capabilities {
  /** The open home's config applies to them: its models, limits and resets. */
  ofHome: boolean;
  /** We may write them, whenever the home is ours to write. */
  writable: boolean;
  /** Each transcript is a file of its own, which can be watched. */
  ownFiles: boolean;
  /** Reading them costs no request, so all may be read unasked. */
  local: boolean;
}

/** What a source knows of a session, where neither its key nor its row's usual fields would tell. */
export interface SessionTraits extends Pick<SessionSummary, "title" | "kind" | "project" | "childCount" | "isCopy"> {
  /** It is listed under its parent. */
  isNested?: boolean;
}

/** Where one agent's rows and entries come from. Everything above this reads all kinds of home alike. */
export interface AgentSessions {
  readonly agentId: string;
  readonly source: Pick<SourceView, "id" | "name">;
  readonly storage: Storage;
  readonly capabilities: Capabilities;
  readonly path: string;
  /** Rises whenever the rows change, as of the last call of `rows`. */
  readonly revision: number;
  /** Files whose change means that rows, or any transcript, may have changed. */
  readonly watchPaths: readonly string[];
  /** Up to date, and cheap when nothing has changed. */
  rows(): Promise<ReadonlyMap<string, SessionRow>>;
  /** Where making rows takes reading each transcript: the sessions, with no more in their rows than where it lies. */
  listBareSessions?(): Promise<Session[]>;
  /** Where `rows` may be behind: looks at everything now. */
  refresh?(): Promise<void>;
  problem(): string | undefined;
  describe?(row: SessionRow): SessionTraits;
  /** Why each action is not possible, where the home's status does not apply. */
  readonly unavailable?: Unavailable;
  /** What goes on with the session in its own program, for a shell. */
  writeResumeCommand?(row: SessionRow): string | undefined;
  currentTranscript(key: string, row: SessionRow): TranscriptSource;
  /** The key's other transcripts, in any order: those before resets and rotations, and those left by an undo. */
  otherTranscripts(key: string, row: SessionRow): Promise<TranscriptSource[]>;
  /** Every transcript that it keeps, where some may belong to no row, as those of old runs of a job do. */
  listAllTranscripts?(): Promise<TranscriptSource[]>;
}

export interface SessionSources {
  agents(): Promise<AgentSessions[]>;
}

export interface Session {
  /** Unique in the home. */
  key: string;
  /** As its store spells it, which differs for a bare key in the store of an agent other than the default. */
  storeKey: string;
  agentId: string;
  row: SessionRow;
  agent: AgentSessions;
}

/** Refuses what the session's source cannot do, and says what can be done instead. */
export function requirePossible({ agent, row }: Session, action: Action): void {
  const reason = agent.unavailable?.[action];
  if (!reason) return;
  if (action === "delete") throw new GatewayError("read-only", reason, { remedies: [] });
  const command = agent.writeResumeCommand?.(row);
  const resume = command ? `Resume it there with \`${command}\`, or choose` : "Choose";
  throw new GatewayError("read-only", `${reason} ${resume} Continue in Tidemark to work on a copy.`, {
    remedies: [{ kind: "continue-copy" }],
  });
}
