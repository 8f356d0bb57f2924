import type { HandlersOf } from "../../contract/method.ts";
import { HOME_SOURCE } from "../../contract/sources.ts";
import type { UsageGrouping, usageMethods } from "../../contract/usage.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { sumCalls } from "./report.ts";

const MOST_MARKED_MISSES = 200;
const MAX_PROBLEMS = 20;
const NAMELESS: Record<UsageGrouping, string> = {
  day: "No date",
  session: "Sessions no longer listed",
  model: "Unnamed model",
  project: "No project",
  agent: "No agent",
};
const REMOTE = "Sessions that are read through OpenClaw's gateway are counted only once you have opened them.";

export function usageHandlers(
  core: Pick<ReadOnlyCore, "usage" | "sessions" | "listing" | "resident">,
): HandlersOf<typeof usageMethods> {
  const { usage, sessions, listing, resident } = core;

  async function findTitle(key: string): Promise<string> {
    const session = usage.findSession(key);
    return session ? (await listing.summaryOf(session)).title : key;
  }

  async function findLabel(grouping: UsageGrouping, id: string): Promise<string> {
    if (!id) return NAMELESS[grouping];
    if (grouping === "session") return findTitle(id);
    if (grouping !== "agent") return id;
    return sessions.programs.find(({ agentId }) => agentId === id)?.source.name ?? id;
  }

  return {
    async "usage.report"({ wait, missCount, ...query }) {
      const named = query.source?.toLowerCase();
      const source = named === undefined || named === HOME_SOURCE ? named : sessions.program(named).agentId;
      const groupings = [...query.by, ...Object.keys(query.only)];
      const needsDescriptions = missCount > 0 || groupings.includes("session") || groupings.includes("project");
      if (wait || !resident) await usage.catchUp({ needsDescriptions });
      usage.refresh();
      const { reading } = usage;
      const { accounts, prices } = await usage.listAccounts();
      const summed = sumCalls(accounts, prices, { ...query, source }, missCount);
      for (const grouping of Object.keys(summed.rows) as UsageGrouping[])
        for (const row of summed.rows[grouping] ?? []) row.label = await findLabel(grouping, row.id);
      const costliestMisses = await Promise.all(
        summed.costliestMisses.map(async (miss) => ({ ...miss, title: await findTitle(miss.key) })),
      );
      const isRemote = (await sessions.agents()).some(({ capabilities }) => !capabilities.local);
      const problems = [...(isRemote ? [REMOTE] : []), ...usage.problems].slice(0, MAX_PROBLEMS);
      return { ...summed, costliestMisses, reading, problems };
    },

    async "usage.session"(params) {
      const session = await sessions.get(params.key);
      await usage.catchUpWith(session);
      // Only the other sessions can tell which of its calls are copies.
      if (resident) usage.follow();
      else await usage.catchUp();
      const { accounts, prices } = await usage.listAccounts();
      const family = accounts.filter(({ key, session: root }) => key === session.key || root === session.key);
      const own = family.filter(({ key }) => key === session.key);
      const { totals, misses, compactions } = sumCalls(family, prices, { by: [], only: {} });
      const { costliestMisses } = sumCalls(own, prices, { by: [], only: {} }, MOST_MARKED_MISSES);
      return { totals, misses, compactions, missList: costliestMisses.sort((a, b) => a.time - b.time) };
    },
  };
}
