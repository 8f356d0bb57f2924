import { hostname } from "node:os";
import pLimit from "p-limit";
import { readConfigFile, writeConfigFile } from "../config/config-file.ts";
import { changeSettings, settingsView } from "../config/settings.ts";
import { ACTIONS, type HomeProblem, type HomeStatus, type homeMethods, type Unavailable } from "../contract/home.ts";
import type { HandlersOf } from "../contract/method.ts";
import type { Core } from "../core.ts";

type HomeCore = Pick<Core, "home" | "config" | "events" | "activities" | "sessions" | "trust" | "ownership">;

export function homeHandlers(core: HomeCore): HandlersOf<typeof homeMethods> {
  const { config, ownership, trust, activities, events } = core;
  const oneAtATime = pLimit(1);
  return {
    "home.status": () => readStatus(core),
    "home.trust": (request) => oneAtATime(() => trust.allow(request)),
    "activity.list": async () => activities.list(),
    "settings.get": async () => settingsView(config),
    "settings.set": ({ changes }) =>
      oneAtATime(async () => {
        await ownership.claim();
        const overlay = changeSettings(readConfigFile(config.overlayPath), changes);
        config.checkOverlay(overlay);
        await writeConfigFile(config.overlayPath, overlay);
        events.emit({ type: "home.changed" });
        return settingsView(config);
      }),
  };
}

/** The home as it stands when we write it ourselves, or nobody does. */
async function readStatus({
  home,
  config,
  ownership,
  sessions,
}: Pick<Core, "home" | "config" | "sessions" | "ownership">): Promise<HomeStatus> {
  const configProblem = config.problem();
  const problems: HomeProblem[] = configProblem
    ? [{ kind: "config", message: configProblem, path: config.paths().find((path) => configProblem.includes(path)) }]
    : [];
  const agents: HomeStatus["agents"] = [];
  for (const agent of await sessions.agents()) {
    agents.push({
      id: agent.agentId,
      storePath: agent.path,
      storage: agent.storage,
      sessionCount: (await agent.rows()).size,
    });
    const message = agent.problem();
    if (message) problems.push({ kind: "store", message, path: agent.capabilities.local ? agent.path : undefined });
  }
  const obstacle = ownership.obstacle();
  const unavailable: Unavailable = obstacle ? Object.fromEntries(ACTIONS.map((action) => [action, obstacle])) : {};
  return {
    path: home,
    host: hostname(),
    pid: process.pid,
    created: ownership.created(),
    writer: obstacle ? "none" : "tidemark",
    unavailable,
    defaultAgentId: sessions.defaultAgentId(),
    agents,
    problems,
  };
}
