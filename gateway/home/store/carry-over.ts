import type { SessionRow } from "./row.ts";

/** What a row takes with it to a new transcript, a fork or a job's next run. */

type Fields = Partial<SessionRow>;

const LEVELS = ["thinkingLevel", "fastMode", "verboseLevel"];
const MODEL_CHOICE = ["providerOverride", "modelOverride", "modelOverrideSource"];
const AUTH_CHOICE = ["authProfileOverride", "authProfileOverrideSource"];

/** These describe one transcript. The last three would have OpenClaw resume the old conversation in another program. */
const OF_ONE_TRANSCRIPT = [
  ...["inputTokens", "outputTokens", "cacheRead", "cacheWrite", "totalTokens", "totalTokensFresh", "estimatedCostUsd"],
  ...["compactionCheckpoints", "authProfileOverrideCompactionCount", "contextBudgetStatus"],
  ...["memoryFlushAt", "memoryFlushCompactionCount", "memoryFlushFailureCount", "memoryFlushContextHash"],
  ...["status", "startedAt", "endedAt", "runtimeMs", "abortedLastRun", "model", "modelProvider"],
  ...["systemSent", "skillsSnapshot", "systemPromptReport"],
  ...["cliSessionIds", "cliSessionBindings", "claudeCliSessionId"],
];

/** The change that a reset makes. Name, pin, settings, routing and fields that we don't know all stay. */
export function resetFields(row: SessionRow): Fields {
  const dropped = [...OF_ONE_TRANSCRIPT, ...automaticChoices(row)];
  return { ...Object.fromEntries(dropped.map((field) => [field, undefined])), compactionCount: 0 };
}

export function forkFields(row: SessionRow): Fields {
  return chosen(row, ["reasoningLevel", "contextTokens"]);
}

/** No routing, send or queue policy, elevation or binding: a run must not inherit what a chat in its session set. */
export function nextRunFields(row: SessionRow): Fields {
  return chosen(row, ["label", "displayName", "category", "pinnedAt"]);
}

function chosen(row: SessionRow, others: string[]): Fields {
  const automatic = automaticChoices(row);
  const fields = [...LEVELS, ...MODEL_CHOICE, ...AUTH_CHOICE, ...others];
  return Object.fromEntries(fields.filter((field) => !automatic.includes(field)).map((field) => [field, row[field]]));
}

/** Overrides that a fallback made, not the user. */
function automaticChoices(row: SessionRow): string[] {
  return [
    ...(row.modelOverrideSource === "auto" ? MODEL_CHOICE : []),
    ...(row.authProfileOverrideSource === "auto" ? AUTH_CHOICE : []),
  ];
}
