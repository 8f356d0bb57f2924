import { GatewayError } from "../../../contract/errors.ts";
import type { Handlers } from "../../../contract/gateway.ts";
import type { SessionSummary } from "../../../contract/sessions.ts";
import type { Core } from "../../../core.ts";
import { readSessionLineage } from "../../../home/lifecycle/lineage.ts";
import { canonicalKey } from "../../../sessions/keys.ts";
import type { Session } from "../../../sessions/sources.ts";
import { asRecord, asString } from "../../../shared/json.ts";
import type { OpenClawSources } from "../sources.ts";

/** A session that OpenClaw still has. Its gateway would answer any other key by making a new one. */
export async function liveSession({ sessions }: Pick<Core, "sessions">, key: string): Promise<Session> {
  const session = await sessions.get(key);
  if (session.row.formerKey === undefined) return session;
  throw new GatewayError("read-only", "This session was deleted. Choose Continue in Tidemark to work on a copy.", {
    remedies: [{ kind: "continue-copy" }],
  });
}

export function sessionRoutes(
  core: Pick<Core, "config" | "sessions" | "listing" | "queues">,
  sources: OpenClawSources,
): Pick<Handlers, "sessions.patch" | "sessions.reset" | "sessions.create" | "sessions.lineage"> {
  const { sessions, listing, queues } = core;
  const { link } = sources;

  async function summaryAfterChange(key: string): Promise<SessionSummary> {
    await sources.noteChange(key);
    return listing.summaryOf(await sessions.get(key));
  }

  return {
    async "sessions.patch"({ key: typed, pinned, archived, label }) {
      const { version } = await link.connect();
      const { key, row } = await liveSession(core, typed);
      const patch = { key, pinned, archived, label: label === "" ? null : label };
      // Newer gateways insist on this field for archiving, and 2026.7 rejects it.
      const isOld = version.localeCompare("2026.8", "en", { numeric: true }) < 0;
      const expectedSessionId = archived === undefined || isOld ? undefined : row.sessionId;
      // Undoing an archive restores the pin too, which OpenClaw refuses until the session is back.
      if (archived === false && pinned) {
        await link.call("sessions.patch", { key, archived, expectedSessionId });
        await link.call("sessions.patch", { ...patch, archived: undefined });
      } else {
        await link.call("sessions.patch", { ...patch, expectedSessionId });
      }
      return summaryAfterChange(key);
    },

    async "sessions.reset"(params) {
      await link.connect();
      const { key } = await liveSession(core, params.key);
      await queues.run(key, () => link.call("sessions.reset", { key }));
      return summaryAfterChange(key);
    },

    /** An OpenClaw with a database resets nothing unless its config says so, and a remote one's config is unknown. */
    async "sessions.lineage"(params) {
      const [lineage, { agent }] = await Promise.all([readSessionLineage(core, params.key), sessions.get(params.key)]);
      const { reset, resetByType, resetByChannel } = asRecord(core.config.layers().base.session);
      const hasPolicy = agent.storage === "files" || (reset ?? resetByType ?? resetByChannel) !== undefined;
      return hasPolicy ? lineage : { ...lineage, policy: {}, next: undefined };
    },

    async "sessions.create"({ key: typed, agentId }) {
      await link.connect();
      const key = typed && canonicalKey(typed, agentId ?? sessions.defaultAgentId());
      if (key && (await sessions.find(key))) throw new GatewayError("conflict", `There is already a session ${key}.`);
      const created = await link.call("sessions.create", { key, agentId });
      return summaryAfterChange(asString(created.key) ?? key ?? "");
    },
  };
}
