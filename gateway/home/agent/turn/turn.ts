import { join } from "node:path";
import type { ImageContent } from "@earendil-works/pi-ai";
import type { CompactionFeature } from "../../../compaction/feature.ts";
import { agentSettings } from "../../../config/agents.ts";
import { resolveUserPath } from "../../../config/paths.ts";
import type { MessageOrigin, TurnOutcome } from "../../../contract/chat.ts";
import { GatewayError } from "../../../contract/errors.ts";
import type { Core } from "../../../core.ts";
import { isInside, resolveRealPath } from "../../../files/paths.ts";
import { ModelError } from "../../../models/model-error.ts";
import type { ModelInfo, ModelRef, Models } from "../../../models/types.ts";
import { parseKey } from "../../../sessions/keys.ts";
import { asString } from "../../../shared/json.ts";
import type { Search } from "../../../views/search/feature.ts";
import type { Lifecycle } from "../../lifecycle/feature.ts";
import type { PrepareOptions } from "../../lifecycle/prepare.ts";
import { chatTypeOf, type SessionRow } from "../../store/row.ts";
import type { Chats } from "../queue/chats.ts";
import type { Inbox } from "../queue/inbox.ts";
import type { RunningTurn } from "../queue/queue.ts";
import type { Receipts } from "../queue/receipts.ts";
import { describeKey } from "../session-settings.ts";
import type { LiveView } from "../stream/live-view.ts";
import { fileTools } from "../tools/files.ts";
import { memoryTools } from "../tools/memory.ts";
import { subagentTool } from "../tools/subagent.ts";
import type { AgentTool } from "../tools/tool.ts";
import { Workspace } from "../tools/workspace.ts";
import type { Rejections } from "./prompt.ts";
import { buildInstructions, type Instructions } from "./system-prompt.ts";

const NO_MODEL =
  "No model is chosen. Pick one in Settings, type /model provider/id, or set agents.defaults.model in tidemark.json.";
/** Closed to tools in a home that is its own workspace. A home inside a workspace is closed altogether. */
const HOME_FILES = ["agents", "tidemark", "credentials", "identity", "devices", "state", ".env", "openclaw.json.bak"];

export type AgentCore = Pick<
  Core,
  | "home"
  | "folders"
  | "now"
  | "closing"
  | "config"
  | "log"
  | "events"
  | "activities"
  | "sessions"
  | "listing"
  | "meter"
  | "contexts"
  | "recounts"
  | "models"
  | "trust"
  | "ownership"
  | "writer"
  | "queues"
>;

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
  /** Runs in the queue once nothing can refuse the message any more, before the session is prepared. */
  beforeTurn?(): Promise<void>;
}

/** What turns and commands are built from. */
export interface AgentParts {
  core: AgentCore;
  compaction: CompactionFeature;
  lifecycle: Lifecycle;
  search: Search;
  chats: Chats;
  inbox: Inbox;
  receipts: Receipts;
  findRejections(key: string, sessionId: string): Rejections;
  /** Waits in the session's queue, and never rejects: a failure is in the outcome. */
  runTurn(request: TurnRequest): Promise<TurnOutcome>;
}

/** What is settled when a turn starts. */
export interface Turn extends Readonly<Pick<AgentParts, "core" | "compaction" | "findRejections">> {
  readonly key: string;
  readonly signal: AbortSignal;
  readonly live: LiveView;
  readonly source: TurnRequest["source"];
  /** The send policy lets replies through. */
  readonly delivers: boolean;
  readonly models: ModelChain;
  readonly instructions: Instructions;
  readonly tools: readonly AgentTool[];
  readonly workspace: Workspace | undefined;
}

/** What a turn finds out as it goes. A step that changes it returns a new one. */
export interface TurnState {
  /** The entry of the message being answered, which is never shortened. */
  readonly questionId?: string;
  /** The most tokens that one tool result may take, once the usual share has proved too much. */
  readonly toolResultCap?: number;
  /** How far below the provider's count ours was, when it last refused a request. */
  readonly undercount?: number;
  /** The user has just undone or cancelled a compaction, so only necessity brings another. */
  readonly defersCompaction: boolean;
}

/** The model that requests are sized for, and those to fall back on. A fallback that answers stays for the turn. */
class ModelChain {
  #current: ModelInfo;
  #fallbacks: ModelRef[];

  constructor(first: ModelInfo, fallbacks: ModelRef[]) {
    this.#current = first;
    this.#fallbacks = fallbacks;
  }

  get current(): ModelInfo {
    return this.#current;
  }

  get refs(): ModelRef[] {
    return [this.#current.ref, ...this.#fallbacks];
  }

  switchTo(model: ModelInfo): void {
    const at = this.#fallbacks.findIndex((ref) => ref.toLowerCase() === model.ref.toLowerCase());
    this.#fallbacks = this.#fallbacks.slice(at + 1);
    this.#current = model;
  }
}

/** Gathers a turn's model, prompt and tools. It writes nothing, so whatever is missing refuses the message cleanly. */
export async function setUpTurn(
  parts: AgentParts,
  { key, live, stopped, signal }: RunningTurn,
  source: Turn["source"],
  row: Partial<SessionRow> | undefined,
): Promise<Omit<Turn, "delivers">> {
  const { core, compaction, findRejections } = parts;
  const { agentId = core.sessions.defaultAgentId(), kind, chatType = chatTypeOf(row) } = parseKey(key);
  const { postCompactionSections, model: summariser, memoryFlush } = core.config.get().agents.defaults.compaction;
  const chain = core.models.chainFor(agentId, row);
  const profile = asString(row?.authProfileOverride);
  // OpenClaw also records the profile that it picked by itself, which the user never asked for.
  if (profile && row?.authProfileOverrideSource === "user" && !core.models.storedKeys().includes(profile.toLowerCase()))
    live.notify("warning", `The key ${describeKey(core.models, row)}. See /auth.`);
  // Only a refused message can be sent again after the question, so it is asked now for all that the turn may call.
  const callable = [...chain, summariser, memoryFlush.enabled ? memoryFlush.model : undefined];
  for (const ref of source === "person" ? callable : []) if (ref) await core.models.requireTrust(ref, profile);
  const { model: usable, fallbacks } = await firstUsable(core.models, chain, live, stopped, profile);
  const { contextTokens = usable.window } = agentSettings(core.config.get(), core.home, agentId);
  const model = { ...usable, window: Math.min(usable.window, contextTokens) };
  const workspace = openWorkspace(core, agentId);
  const instructions = await buildInstructions({
    workspace,
    window: model.window,
    now: core.now(),
    shared: chatType !== "direct",
    repeatedSections: postCompactionSections,
    warn: (text) => live.notify("warning", text),
  });
  const tools = [
    ...(workspace ? [...fileTools(workspace), ...memoryTools(workspace, core.now)] : []),
    parts.search.historyTool(key),
    ...(kind === "subagent" ? [] : [subagentTool(parts, key)]),
  ];
  const models = new ModelChain(model, fallbacks);
  return { core, compaction, findRejections, key, signal, live, source, models, instructions, tools, workspace };
}

async function firstUsable(
  models: Models,
  [ref, ...fallbacks]: ModelRef[],
  live: LiveView,
  signal: AbortSignal,
  profile: string | undefined,
): Promise<{ model: ModelInfo; fallbacks: ModelRef[] }> {
  if (!ref) throw new GatewayError("no-model", NO_MODEL);
  try {
    return { model: await models.prepare(ref, signal, profile), fallbacks };
  } catch (error) {
    if (!(error instanceof ModelError) || fallbacks.length === 0) throw error;
    live.notify("warning", `${error.failure.message} Falling back to ${fallbacks[0]}.`);
    return firstUsable(models, fallbacks, live, signal, profile);
  }
}

function openWorkspace(
  { config, home, folders, trust }: Pick<Core, "home" | "folders" | "config" | "trust">,
  agentId: string,
): Workspace | undefined {
  const { workspace: path, workspaceAccess } = agentSettings(config.get(), home, agentId);
  if (workspaceAccess === "none") return undefined;
  const offLimits = [
    ...HOME_FILES.map((name) => join(home, name)),
    ...(resolveRealPath(path) === home ? [] : [home]),
    ...[...config.paths(), ...Object.values(folders)],
    ...config.get().plugins.modules.map((module) => resolveUserPath(home, module)),
  ];
  const workspace = new Workspace(path, { writable: workspaceAccess === "rw", offLimits });
  if (!isInside(home, workspace.root)) trust.require({ kind: "workspace", subject: workspace.root });
  return workspace;
}
