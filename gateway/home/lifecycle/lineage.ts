import type { SessionLineage } from "../../contract/lifecycle.ts";
import type { Core } from "../../core.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { listSessionTranscripts } from "../../sessions/timeline.ts";
import { asString } from "../../shared/json.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { isArchived, type SessionRow } from "../store/row.ts";
import { checkFreshness } from "./freshness.ts";
import { hasMessages } from "./prepare.ts";

const MAX_FORKS = 20;

export async function readSessionLineage(
  core: Pick<Core, "config" | "sessions" | "listing">,
  key: string,
): Promise<SessionLineage> {
  const session = await core.sessions.get(key);
  const { policy, next } = await checkFreshness(core, session);
  const rollsOver =
    !isArchived(session.row) &&
    !isAutomated(parseKey(session.key).kind) &&
    (await hasMessages(core.sessions.transcriptOf(session)));
  return { policy, next: rollsOver ? next : undefined, ...(await findRelatives(core, session)) };
}

export async function findRelatives(
  core: Pick<Core, "sessions" | "listing">,
  session: Session,
): Promise<Pick<SessionLineage, "parent" | "forks" | "forkCount">> {
  const parentKey = parentKeyOf(session.row);
  const parent = parentKey ? await core.sessions.find(parentKey) : undefined;
  const forks = (await core.listing.all()).filter((listed) => parentKeyOf(listed.session.row) === session.key);
  return {
    parent: parent && (await core.listing.summaryOf(parent)),
    forks: await Promise.all(forks.slice(0, MAX_FORKS).map((listed) => core.listing.summaryOf(listed.session))),
    forkCount: forks.length,
  };
}

/** Passes over transcripts that were reset before anything was said in them. */
export async function findPreviousConversation(
  { sessions }: Pick<Core, "sessions">,
  key: string,
  transcriptId: string,
): Promise<string | undefined> {
  const timeline = await listSessionTranscripts(sessions, await sessions.get(key));
  const at = timeline.findIndex((part) => part.transcriptId === transcriptId);
  for (const part of timeline.slice(0, Math.max(at, 0)).reverse()) {
    if (await hasMessages(part.transcript)) return part.transcriptId;
  }
  return undefined;
}

function parentKeyOf(row: SessionRow): string | undefined {
  return asString(row.parentSessionKey ?? row.spawnedBy);
}
