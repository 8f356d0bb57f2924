/** What a plugin is given. A plugin is an ES module whose default export is a `Plugin`. */
export type Plugin = (api: PluginApi) => void | Promise<void>;

export interface PluginApi {
  registerCompactionProvider(provider: CompactionProvider): void;
  on<Name extends keyof Hooks>(name: Name, handler: Hooks[Name]): void;
}

export interface CompactionProvider {
  /** What `agents.defaults.compaction.provider` names. */
  id: string;
  /** Returns the narrative. After an error or no text, the built-in summariser runs instead. */
  summarize(input: SummaryInput): Promise<string | undefined> | string | undefined;
}

export interface SummaryInput {
  /** The messages to summarise, oldest first. */
  messages: { entryId: string; role: string; text: string }[];
  /** The previous summary's narrative, without its ledger. */
  previousSummary?: string;
  /** What the built-in summariser is told, the user's focus included. */
  instructions: string;
  identifierPolicy: "strict" | "off" | "custom";
  identifierInstructions?: string;
  /** A longer narrative is trimmed. */
  maxTokens: number;
  signal: AbortSignal;
}

export interface CompactionEvent {
  sessionKey: string;
  trigger: "manual" | "threshold" | "overflow" | "bytes" | "mid-turn" | "timeout";
  /** How many messages are summarised. */
  messageCount: number;
  tokensBefore: number;
}

/** An error in a hook is logged, and stops nothing. */
export interface Hooks {
  /** Can cancel the compaction, or supply its narrative. */
  session_before_compact(event: CompactionEvent & SummaryInput): Intervention | Promise<Intervention>;
  before_compaction(event: CompactionEvent): unknown;
  after_compaction(event: CompactionEvent & { tokensAfter: number; summary: string }): unknown;
}

export type Intervention = { cancel?: boolean; summary?: string } | undefined;
