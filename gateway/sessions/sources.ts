import type { SessionRow } from "../store/row.ts";
import type { TranscriptSource } from "../transcript/source.ts";

/** Where one agent's rows and entries come from. Everything above this reads all kinds of home alike. */
export interface AgentSessions {
  readonly agentId: string;
  readonly storage: "files" | "database" | "remote";
  readonly path: string;
  /** Rises whenever the rows change, as of the last call of `rows`. */
  readonly revision: number;
  /** Files whose change means that rows, or any transcript, may have changed. */
  readonly watchPaths: readonly string[];
  /** Up to date, and cheap when nothing has changed. */
  rows(): Promise<ReadonlyMap<string, SessionRow>>;
  problem(): string | undefined;
  currentTranscript(key: string, row: SessionRow): TranscriptSource;
  /** The key's other transcripts, in any order: those before resets and rotations, and those left by an undo. */
  otherTranscripts(key: string, row: SessionRow): Promise<TranscriptSource[]>;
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
