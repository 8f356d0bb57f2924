import type { Format, StoredRecord } from "../conversation/format.ts";
import type { Billing } from "./billing.ts";
import type { PromptLog } from "./prompt-parts.ts";
import type { TranscriptSource } from "./reader/source.ts";

/** What the list shows of a session, as far as the two ends of its transcript tell. */
export interface Description {
  /** Given by the user. */
  name?: string;
  /** Made by the program. */
  title?: string;
  /** The first thing that the owner asked. */
  request?: string;
  cwd?: string;
  startedAt?: number;
  updatedAt?: number;
  /** The session that started this sub-agent. */
  parentId?: string;
  model?: string;
  tokens?: number;
  window?: number;
  compactionCount: number;
  isEmpty?: boolean;
}

export interface SessionFile {
  id: string;
  /** The program itself has put it away. */
  archived?: boolean;
}

/** A program that keeps its sessions as JSONL files, which we read in place and never write. */
export interface Program {
  readonly id: string;
  readonly name: string;
  readonly format: Format;
  /** These two are by default those of the format that pi began. */
  readonly billing?: Billing;
  readonly promptLog?: PromptLog;
  /** Its state folder. */
  locate(env: NodeJS.ProcessEnv, userHome: string): string;
  /** The folders below which its transcripts lie. No file that holds credentials may be read to find them. */
  listRoots(folder: string, env: NodeJS.ProcessEnv): string[];
  /** Whether transcripts may lie in a folder, given the names that lead to it from a root. */
  mayHoldSessions(names: readonly string[]): boolean;
  /** Undefined for a file that is no transcript. Of a session's files, the last by name is the current one. */
  identify(path: string): SessionFile | undefined;
  /** Whether a record near the start of a file shows that the file is one of its transcripts. */
  recognises(record: StoredRecord, path: string): boolean;
  /** By default, the file as it is. */
  open?(path: string): TranscriptSource;
  /** Notes what a record says of its session beyond its entries. Records come oldest first. */
  describe(record: StoredRecord, description: Description, path: string): void;
  /** A JSONL file, in its folder, that names sessions. */
  readonly namesFile?: { name: string; read(record: StoredRecord): [id: string, name: string] | undefined };
  /** The words of the command that goes on with a session. */
  resumeCommand(session: { id: string; path: string; parentId?: string }): string[];
  /** The words of the command that starts a new session from a file. `remark` ends a sentence about that file. */
  handoffCommand(file: string, remark: string): string[];
  /** Some of its transcripts may be compressed. */
  readonly compresses?: boolean;
  /** It deletes old transcripts, so pinning one keeps a copy. */
  readonly deletesOldSessions?: boolean;
  /** Archives through the program, so that both show it. Without this, only we know of an archive. */
  setArchived?(id: string, archived: boolean, where: { folder: string; env: NodeJS.ProcessEnv }): Promise<void>;
}
