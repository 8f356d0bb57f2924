import { hostname } from "node:os";
import type { ContextGauge, Limits } from "../../../contract/context.ts";
import type { Core } from "../../../core.ts";
import { formatNumber } from "../../../shared/format-number.ts";
import { asNumber } from "../../../shared/json.ts";
import { contextHandlers } from "../../../views/context/handlers.ts";
import { describeKey, findChosenModel, isVerbose, mayDeliver, thinkingLevelOf } from "../session-settings.ts";
import type { AgentCore } from "../turn/turn.ts";

const joinLines = (lines: unknown[]): string => lines.filter(Boolean).join("\n");

function describeUse({ tokens, tokensSource, window, budget }: ContextGauge): string {
  const share = window ? ` of ${formatNumber(window)} tokens (${Math.round((tokens / window) * 100)}%)` : " tokens";
  return joinLines([
    `Context: ${tokensSource === "estimated" ? "~" : ""}${formatNumber(tokens)}${share}, ${tokensSource}`,
    budget && describeLimits(budget),
  ]);
}

function describeLimits({ compactAt, keepRecent, scaled }: Limits): string {
  if (compactAt === null) return "Automatic compaction is off";
  return `Compacts above ${formatNumber(compactAt)}, keeping ${formatNumber(keepRecent)}${scaled ? " (scaled down for this window)" : ""}`;
}

export async function describeStatus(core: AgentCore, key: string): Promise<string> {
  const session = await core.sessions.find(key);
  const heading = joinLines([`Session: ${key}`, `Model: ${findChosenModel(core, key, session) ?? "none chosen"}`]);
  if (!session) return `${heading}\nNothing has been said yet.`;
  const { row, agent } = session;
  const ownKey = describeKey(core.models, row);
  const cost = asNumber(row.estimatedCostUsd);
  const { compactionCount } = await core.recounts.apply(await core.listing.summaryOf(session), { isOpen: true });
  return joinLines([
    heading,
    describeUse(await contextHandlers(core)["context.gauge"]({ key })),
    `🧹 Compactions: ${compactionCount}`,
    `Thinking: ${thinkingLevelOf(row)} · Verbose: ${isVerbose(row) ? "on" : "off"}`,
    ownKey && `Key: ${ownKey}`,
    !mayDeliver(core.config.get(), key, row) && "Send policy: replies are not delivered",
    cost && `Last turn: $${cost.toFixed(4)}`,
    `Session index: ${agent.path} on ${hostname()}`,
  ]);
}

export async function describeContext(
  core: Pick<Core, "sessions" | "meter" | "contexts">,
  key: string,
): Promise<string> {
  if (!(await core.sessions.find(key))) return "The context is empty.";
  const gauge = await contextHandlers(core)["context.gauge"]({ key });
  return joinLines([
    describeUse(gauge),
    ...Object.entries(gauge.categories).map(([name, tokens]) => tokens > 0 && `  ${name}: ~${formatNumber(tokens)}`),
    gauge.largest.length > 0 && "Largest messages:",
    ...gauge.largest.slice(0, 5).map(({ tokens, preview }) => `  ~${formatNumber(tokens)}  ${preview}`),
  ]);
}
