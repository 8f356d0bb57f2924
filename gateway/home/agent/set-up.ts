import { join } from "node:path";
import { agentSettings } from "../../config/agents.ts";
import { resolveUserPath } from "../../config/paths.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { isInside, realPathOf } from "../../files/paths.ts";
import { ModelError } from "../../models/model-error.ts";
import type { ModelRef } from "../../models/types.ts";
import { parseKey } from "../../sessions/keys.ts";
import { asString } from "../../shared/json.ts";
import { chatTypeOf, type SessionRow } from "../store/row.ts";
import type { LiveView } from "./live-view.ts";
import type { Slot } from "./queue.ts";
import { describeKey } from "./reports.ts";
import { buildInstructions } from "./system-prompt.ts";
import { fileTools } from "./tools/files.ts";
import { memoryTools } from "./tools/memory.ts";
import { subagentTool } from "./tools/subagent.ts";
import type { AgentParts, Turn } from "./turn.ts";
import { Workspace } from "./workspace.ts";

const NO_MODEL =
  "No model is chosen. Pick one in Settings, type /model provider/id, or set agents.defaults.model in tidemark.json.";

/** Closed to tools in a home that is its own workspace. A home inside a workspace is closed altogether. */
const HOME_FILES = ["agents", "tidemark", "credentials", "identity", "devices", "state", ".env", "openclaw.json.bak"];

function openWorkspace({ config, home, folders, trust }: Core, agentId: string): Workspace | undefined {
  const { workspace: path, workspaceAccess } = agentSettings(config.get(), home, agentId);
  if (workspaceAccess === "none") return undefined;
  const offLimits = [
    ...HOME_FILES.map((name) => join(home, name)),
    ...(realPathOf(path) === home ? [] : [home]),
    ...[...config.paths(), ...Object.values(folders)],
    ...config.get().plugins.modules.map((module) => resolveUserPath(home, module)),
  ];
  const workspace = new Workspace(path, { writable: workspaceAccess === "rw", offLimits });
  if (!isInside(home, workspace.root)) trust.require({ kind: "workspace", subject: workspace.root });
  return workspace;
}

async function firstUsable(
  core: Core,
  [ref, ...fallbacks]: ModelRef[],
  live: LiveView,
  signal: AbortSignal,
  profile: string | undefined,
): Promise<Pick<Turn, "model" | "fallbacks">> {
  if (!ref) throw new GatewayError("no-model", NO_MODEL);
  try {
    return { model: await core.models.prepare(ref, signal, profile), fallbacks };
  } catch (error) {
    if (!(error instanceof ModelError) || fallbacks.length === 0) throw error;
    live.notify("warning", `${error.failure.message} Falling back to ${fallbacks[0]}.`);
    return firstUsable(core, fallbacks, live, signal, profile);
  }
}

/** Gathers a turn's model, prompt and tools. It writes nothing, so whatever is missing refuses the message cleanly. */
export async function setUpTurn(
  parts: AgentParts,
  { key, live, stopped, signal }: Slot,
  source: Turn["source"],
  row: Partial<SessionRow> | undefined,
): Promise<Turn> {
  const { core } = parts;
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
  const { model: usable, fallbacks } = await firstUsable(core, chain, live, stopped, profile);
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
  return {
    ...parts,
    key,
    signal,
    live,
    source,
    model,
    fallbacks,
    instructions,
    tools,
    workspace,
    delivers: true,
    spared: false,
  };
}
