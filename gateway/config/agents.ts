import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Config } from "./schema.ts";

/** One agent's settings: its entry in `agents.list` over `agents.defaults`. */
export interface AgentSettings {
  id: string;
  workspace: string;
  workspaceAccess: "rw" | "ro" | "none";
  /** The chosen model and its fallbacks as "provider/id"; empty if none is chosen. */
  models: string[];
  /** In ms; absent or 0 is off. */
  heartbeatEvery?: number;
  heartbeatPrompt?: string;
}

export function defaultAgentId({ agents }: Config): string {
  return (agents.list.find((agent) => agent.default) ?? agents.list[0])?.id.toLowerCase() ?? "main";
}

export function agentSettings(config: Config, home: string, id: string): AgentSettings {
  const { defaults, list } = config.agents;
  const own = list.find((agent) => agent.id.toLowerCase() === id);
  const isDefault = id === defaultAgentId(config);
  const workspace = own?.workspace ?? (isDefault ? (defaults.workspace ?? "workspace") : `workspace-${id}`);
  const [ownModel, defaultModel] = [own?.model, defaults.model].map((choice) =>
    typeof choice === "string" ? { primary: choice, fallbacks: undefined } : choice,
  );
  const primary = ownModel?.primary ?? defaultModel?.primary;
  return {
    id,
    workspace: resolveUserPath(home, workspace),
    workspaceAccess: own?.sandbox?.workspaceAccess ?? defaults.sandbox?.workspaceAccess ?? "rw",
    models: primary ? [...new Set([primary, ...(ownModel?.fallbacks ?? defaultModel?.fallbacks ?? [])])] : [],
    heartbeatEvery: own?.heartbeat?.every ?? defaults.heartbeat?.every,
    heartbeatPrompt: own?.heartbeat?.prompt ?? defaults.heartbeat?.prompt,
  };
}

/** A path as people write it in config: absolute, from `~`, or relative to the home. */
export function resolveUserPath(home: string, path: string): string {
  return resolve(
    home,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
}
