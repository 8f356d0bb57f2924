import { join } from "node:path";
import { asArray, asRecord, isRecord } from "../shared/json.ts";
import type { RawConfig } from "./config-file.ts";
import { resolveUserPath } from "./paths.ts";
import type { Config } from "./schema.ts";

/** One agent's settings: its entry in `agents.list` over `agents.defaults`. */
export interface AgentSettings {
  id: string;
  workspace: string;
  workspaceAccess: "rw" | "ro" | "none";
  /** The chosen model and its fallbacks as "provider/id"; empty if none is chosen. */
  models: string[];
  /** A cap on the window. */
  contextTokens?: number;
  /** In ms; absent or 0 is off. */
  heartbeatEvery?: number;
  heartbeatPrompt?: string;
}

export function defaultAgentId({ agents }: Config): string {
  const owner = agents.defaults.systemAgent?.agentId?.toLowerCase();
  const chosen = agents.list.find((agent) => agent.default) ?? agents.list.find(({ id }) => id.toLowerCase() === owner);
  return (chosen ?? agents.list[0])?.id.toLowerCase() ?? "main";
}

/** Each setting is worked out when it is read, so that a bad one stops only the work that needs it. */
export function agentSettings(config: Config, home: string, id: string): AgentSettings {
  const { defaults } = config.agents;
  const own = findAgent(config, id);
  return {
    id,
    get workspace() {
      if (own?.workspace) return resolveUserPath(home, own.workspace);
      if (id === defaultAgentId(config)) return resolveUserPath(home, defaults.workspace ?? "workspace");
      return join(home, `workspace-${id}`);
    },
    get workspaceAccess() {
      return own?.sandbox?.workspaceAccess ?? defaults.sandbox?.workspaceAccess ?? "rw";
    },
    get models() {
      const [ownModel, defaultModel] = [own?.model, defaults.model].map((choice) =>
        typeof choice === "string" ? { primary: choice, fallbacks: undefined } : choice,
      );
      const primary = ownModel?.primary ?? defaultModel?.primary;
      const chain = primary ? [primary, ...(ownModel?.fallbacks ?? defaultModel?.fallbacks ?? [])] : [];
      return [...new Set(chain.map((ref) => resolveModelAlias(config, ref, id)))];
    },
    get contextTokens() {
      return own?.contextTokens ?? defaults.contextTokens;
    },
    get heartbeatEvery() {
      return own?.heartbeat?.every ?? defaults.heartbeat?.every;
    },
    get heartbeatPrompt() {
      return own?.heartbeat?.prompt ?? defaults.heartbeat?.prompt;
    },
  };
}

/** The "provider/id" that an alias or "provider/alias" stands for. Anything else comes back as it is. */
export function resolveModelAlias(config: Config, ref: string, agentId?: string): string {
  const wanted = ref.trim().toLowerCase();
  const named = [config.agents.defaults, findAgent(config, agentId)].flatMap((of) => Object.entries(of?.models ?? {}));
  const match = named.findLast(([model, { alias }]) => {
    const spellings = alias ? [alias.trim(), `${model.split("/")[0]}/${alias.trim()}`] : [];
    return spellings.some((spelling) => spelling.toLowerCase() === wanted);
  });
  return match?.[0] ?? ref;
}

/** Whether OpenClaw reaches a provider by the user's sign-in, which it keeps where we never read. */
export function signsInBySubscription({ auth }: Config, provider: string): boolean {
  return Object.values(auth.profiles).some(
    (profile) => profile.provider?.toLowerCase() === provider && (profile.mode === "oauth" || profile.mode === "token"),
  );
}

/** A file's agents as a list, whether it has them as `agents.list` or, since 2026.8, by id in `agents.entries`. */
export function listAgentsIn({ agents }: RawConfig): unknown[] {
  const { entries, list } = asRecord(agents);
  return isRecord(entries) ? Object.entries(entries).map(([id, entry]) => ({ ...asRecord(entry), id })) : asArray(list);
}

function findAgent({ agents }: Config, id: string | undefined): Config["agents"]["list"][number] | undefined {
  return agents.list.find((agent) => agent.id.toLowerCase() === id);
}
