import { hostname } from "node:os";
import type { ContextGauge, Limits } from "../../contract/context.ts";
import type { Core } from "../../core.ts";
import type { Models } from "../../models/types.ts";
import { formatNumber } from "../../shared/format-number.ts";
import { asNumber, asString } from "../../shared/json.ts";
import { contextHandlers } from "../../views/context/handlers.ts";
import type { SessionRow } from "../store/row.ts";
import { mayDeliver } from "./send-policy.ts";
import { chosenModel } from "./standing.ts";
import { isVerbose, thinkingLevelOf } from "./toggles.ts";

const linesOf = (lines: unknown[]): string => lines.filter(Boolean).join("\n");

function describeUse({ tokens, tokensSource, window, budget }: ContextGauge): string {
  const share = window ? ` of ${formatNumber(window)} tokens (${Math.round((tokens / window) * 100)}%)` : " tokens";
  return linesOf([
    `Context: ${tokensSource === "estimated" ? "~" : ""}${formatNumber(tokens)}${share}, ${tokensSource}`,
    budget && describeLimits(budget),
  ]);
}

function describeLimits({ compactAt, keepRecent, scaled }: Limits): string {
  if (compactAt === null) return "Automatic compaction is off";
  return `Compacts above ${formatNumber(compactAt)}, keeping ${formatNumber(keepRecent)}${scaled ? " (scaled down for this window)" : ""}`;
}

/** The session's own key, if it has one. */
export function describeKey(models: Models, row: Partial<SessionRow> = {}): string | undefined {
  const name = asString(row.authProfileOverride)?.toLowerCase();
  if (!name) return undefined;
  return models.storedKeys().includes(name)
    ? `${name}, for ${name.split(":")[0]}'s models`
    : `${name} is not stored, so the provider's usual one is used`;
}

export async function describeStatus(core: Core, key: string): Promise<string> {
  const session = await core.sessions.find(key);
  const heading = linesOf([`Session: ${key}`, `Model: ${chosenModel(core, key, session) ?? "none chosen"}`]);
  if (!session) return `${heading}\nNothing has been said yet.`;
  const { row, agent } = session;
  const ownKey = describeKey(core.models, row);
  const cost = asNumber(row.estimatedCostUsd);
  const { compactionCount } = await core.recounts.apply(await core.listing.summaryOf(session), { isOpen: true });
  return linesOf([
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

export async function describeContext(core: Core, key: string): Promise<string> {
  if (!(await core.sessions.find(key))) return "The context is empty.";
  const gauge = await contextHandlers(core)["context.gauge"]({ key });
  return linesOf([
    describeUse(gauge),
    ...Object.entries(gauge.categories).map(([name, tokens]) => tokens > 0 && `  ${name}: ~${formatNumber(tokens)}`),
    gauge.largest.length > 0 && "Largest messages:",
    ...gauge.largest.slice(0, 5).map(({ tokens, preview }) => `  ~${formatNumber(tokens)}  ${preview}`),
  ]);
}
