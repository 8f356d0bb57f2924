import type { ImageContent } from "@earendil-works/pi-ai";
import type { CompactionFeature } from "../../compaction/feature.ts";
import type { MessageOrigin, TurnOutcome } from "../../contract/chat.ts";
import type { Core } from "../../core.ts";
import type { ModelInfo, ModelRef } from "../../models/types.ts";
import type { Search } from "../../views/search/feature.ts";
import type { Lifecycle } from "../lifecycle/feature.ts";
import type { PrepareOptions } from "../lifecycle/prepare.ts";
import type { Chats } from "./chats.ts";
import type { Inbox } from "./inbox.ts";
import type { SessionLessons } from "./lessons.ts";
import type { LiveView } from "./live-view.ts";
import type { Receipts } from "./receipts.ts";
import type { Instructions } from "./system-prompt.ts";
import type { AgentTool } from "./tools/tool.ts";
import type { Workspace } from "./workspace.ts";

export interface TurnRequest {
  key: string;
  /** Given for a message that is in the inbox. */
  turnId?: string;
  text: string;
  /** Only a person's words keep a session fresh, and go into its ledger. */
  source: "person" | "cron" | "hook" | "heartbeat" | "subagent";
  origin?: MessageOrigin;
  images?: Omit<ImageContent, "type">[];
  /** Keeps this session although a reset is due. */
  sessionId?: string;
  signal?: AbortSignal;
  /** For a sub-agent: the session to fork from, and the new row's own fields. */
  fork?: Pick<PrepareOptions, "parentKey" | "fields">;
  /** Runs in the lane once nothing can refuse the message any more, before the session is prepared. */
  beforeTurn?(): Promise<void>;
}

/** What turns and commands are built from. */
export interface AgentParts {
  core: Core;
  compaction: CompactionFeature;
  lifecycle: Lifecycle;
  search: Search;
  chats: Chats;
  inbox: Inbox;
  receipts: Receipts;
  lessonsOf(key: string, sessionId: string): SessionLessons;
  /** Takes the session's lane, and never rejects: a failure is in the outcome. */
  runTurn(request: TurnRequest): Promise<TurnOutcome>;
}

/** A turn that holds its session's lane. */
export interface Turn extends AgentParts {
  key: string;
  signal: AbortSignal;
  live: LiveView;
  source: TurnRequest["source"];
  /** The send policy lets replies through. */
  delivers: boolean;
  /** The model that requests are sized for, and those to fall back on. A fallback that answers stays for the turn. */
  model: ModelInfo;
  fallbacks: ModelRef[];
  instructions: Instructions;
  tools: AgentTool[];
  workspace: Workspace | undefined;
  /** The entry of the message being answered, which is never shortened. */
  askedIn?: string;
  /** The most tokens that one tool result may take, once the usual share has proved too much. */
  toolResultCap?: number;
  /** How far below the provider's count ours was, when it last refused a request. */
  undercount?: number;
  /** The user has just undone a compaction, so only necessity brings another. */
  spared: boolean;
}
