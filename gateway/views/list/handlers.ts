import { dirname } from "node:path";
import { GatewayError } from "../../contract/errors.ts";
import type { HandlersOf } from "../../contract/method.ts";
import type { SessionRecord, SessionSummary, sessionMethods } from "../../contract/sessions.ts";
import type { Core } from "../../core.ts";
import { importTranscript, keyForFile } from "../../home/store/import.ts";
import { parseKey } from "../../sessions/keys.ts";
import { planPatch } from "../../sessions/patch.ts";
import { type AgentSessions, HOME } from "../../sessions/sources.ts";
import { listSessionTranscripts } from "../../sessions/timeline.ts";
import { openTranscriptFile } from "../../sources/open-file.ts";
import { importAcrossResets, resetsIn } from "../../sources/openclaw/resets.ts";
import { rankSessions } from "./ranking.ts";
import { toSessionRecord } from "./records.ts";

type ListCore = Pick<
  Core,
  | "home"
  | "now"
  | "resident"
  | "config"
  | "sessions"
  | "listing"
  | "meter"
  | "recounts"
  | "models"
  | "usage"
  | "ownership"
  | "writer"
>;

export function sessionHandlers(core: ListCore): HandlersOf<typeof sessionMethods> {
  const { sessions, listing, recounts, writer, config, now, resident } = core;

  async function agentsOf(source: string): Promise<AgentSessions[]> {
    if (source === "all") return sessions.allAgents();
    if (source === HOME.id) return sessions.agents();
    const program = sessions.program(source);
    if (program.enabled) return [program];
    throw new GatewayError(
      "invalid",
      `${program.source.name} is switched off. Turn it on with: tidemark sources on ${source}`,
    );
  }

  return {
    async "sessions.list"({ sort = "recency", ...query }) {
      const page = await listing.page({ ...query, rank: (all) => rankSessions(core, all, sort) });
      const shown = recounts.applyKnown(page.sessions);
      if (sort !== "cost") return { ...page, sessions: shown };
      const costs = await core.usage.listCosts();
      return { ...page, sessions: shown.map((summary) => ({ ...summary, cost: costs.get(summary.key) })) };
    },
    async "sessions.records"({ agentId, source = HOME.id, activeMinutes, limit, recount, sort = "recency" }) {
      const agents = (await agentsOf(source.toLowerCase())).filter(
        (agent) => !agentId || agent.agentId === agentId.toLowerCase(),
      );
      // A gateway that stays open follows other programs only every so often.
      if (resident) for (const agent of agents) await agent.refresh?.();
      if (agents.length === 0) throw new GatewayError("not-found", `There is no agent ${agentId}.`);
      const folders = new Map(
        agents.map((agent) => [agent, agent.capabilities.ownFiles ? dirname(agent.path) : undefined]),
      );
      const time = now();
      const since = activeMinutes ? time - activeMinutes * 60_000 : Number.NEGATIVE_INFINITY;
      if (resident && sort === "cost") await core.usage.catchUp();
      const active = (await listing.all(agents)).filter(({ updatedAt }) => updatedAt >= since);
      const matching = await rankSessions(core, active, sort);
      const records: SessionRecord[] = [];
      for (const listed of matching.slice(0, limit)) {
        const record = toSessionRecord(listed, folders.get(listed.session.agent), time);
        if (recount) {
          const shown = await recounts.apply(await listing.summaryOf(listed.session));
          const { tokens = null, tokensSource, window = null, compactionCount } = shown;
          Object.assign(record, { totalTokens: tokens, tokensSource, contextTokens: window, compactionCount });
          if (window && shown.windowNote) record.windowIsGuess = true;
        }
        records.push(record);
      }
      return {
        stores: agents.map((agent) => ({ agentId: agent.agentId, path: agent.path })),
        totalCount: matching.length,
        sessions: records,
      };
    },
    "sessions.get": async ({ key }) =>
      recounts.applyKnown([await listing.summaryOf(await sessions.get(key))], { isOpen: true })[0] as SessionSummary,
    async "sessions.patch"({ key, ...patch }) {
      const { storeKey } = await sessions.get(key);
      const isMain = parseKey(storeKey, config.forBrowsing().session.mainKey).kind === "main";
      return listing.summaryOf(
        await writer.update(key, (row, store) => planPatch({ storeKey, row, isMain, store }, patch, now())),
      );
    },
    async "sessions.timeline"({ key }) {
      const stops = await listSessionTranscripts(sessions, await sessions.get(key));
      return stops.map(({ transcript: _transcript, parentSessionId: _parent, ...stop }) => stop);
    },
    async "sessions.import"({ file, key }) {
      const transcript = await openTranscriptFile(file);
      const tree = await transcript.whole();
      const copy = resetsIn(tree).length > 0 ? importAcrossResets : importTranscript;
      const session = await copy(core, transcript, key ?? (await keyForFile(core, file)));
      const { entryCount } = tree;
      return { session: await listing.summaryOf(session), entryCount, problems: await transcript.problems() };
    },
  };
}
