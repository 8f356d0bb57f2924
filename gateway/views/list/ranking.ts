import type { SessionOrder } from "../../contract/sessions.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { modelOfRow } from "../../home/store/row.ts";
import { resolveWindow } from "../../sessions/window.ts";
import { asNumber } from "../../shared/json.ts";
import type { ListedSession } from "./listed-session.ts";

type RankingParts = Parameters<typeof resolveWindow>[0] & Pick<ReadOnlyCore, "usage" | "recounts" | "resident">;

/** The largest first. Those whose figure is not known come last, in the order that they had. */
export async function rankSessions(
  parts: RankingParts,
  all: readonly ListedSession[],
  order: SessionOrder,
): Promise<readonly ListedSession[]> {
  if (order === "recency") return all;
  const figures = await (order === "cost" ? listCosts(parts, all) : listFullness(parts, all));
  return all
    .map((listed, at) => ({ listed, figure: figures[at] ?? -1 }))
    .sort((a, b) => b.figure - a.figure)
    .map(({ listed }) => listed);
}

async function listCosts({ usage, resident }: RankingParts, all: readonly ListedSession[]): Promise<(number | null)[]> {
  if (resident) usage.follow();
  else await usage.catchUp();
  const costs = await usage.listCosts();
  return all.map(({ session }) => costs.get(session.key)?.cost ?? null);
}

/** By the figures that the list shows where those have been counted, and otherwise by the stored ones. */
async function listFullness(parts: RankingParts, all: readonly ListedSession[]): Promise<(number | null)[]> {
  const windows = new Map<string, number | undefined>();
  const shares: (number | null)[] = [];
  for (const { session } of all) {
    const { key, agentId, row } = session;
    const model = modelOfRow(row);
    const alike = [agentId, model, row.contextTokens, row.providerOverride, row.modelOverride].join("\n");
    if (!windows.has(alike)) windows.set(alike, (await resolveWindow(parts, session, model)).window);
    const stored = { tokens: asNumber(row.totalTokens), window: windows.get(alike) };
    const { tokens, window } = { ...stored, ...parts.recounts.findKnown(key) };
    shares.push(tokens && window ? tokens / window : null);
  }
  return shares;
}
