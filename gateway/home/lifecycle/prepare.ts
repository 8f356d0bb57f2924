import type { MessageOrigin } from "../../contract/chat.ts";
import type { NextReset } from "../../contract/lifecycle.ts";
import type { RuleService } from "../../rules/service.ts";
import type { Session } from "../../sessions/sources.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import type { SessionRow } from "../store/row.ts";
import { requireOpen } from "../store/writer.ts";
import type { LifecycleCore } from "./feature.ts";
import { startChild } from "./fork.ts";
import { checkFreshness, isDue } from "./freshness.ts";
import { resetSession } from "./reset.ts";
import { originFields, parentOfThread } from "./routing.ts";

export interface PrepareOptions {
  /** Not a person's message: it neither extends the session's freshness nor rolls it over. */
  system?: boolean;
  origin?: MessageOrigin;
  /** Named by a client that reconnects. If it is the current one, the session is kept for this message. */
  sessionId?: string;
  /** For a sub-agent's first message: the session to fork from. A thread finds its own. */
  parentKey?: string;
  /** For the row, if the session is created now. */
  fields?: Partial<SessionRow>;
}

export interface Prepared {
  session: Session;
  /** Set if the session rolled over for this message. */
  rolledOver?: NextReset["reason"];
}

export async function prepareSession(
  core: LifecycleCore,
  ruleService: RuleService,
  key: string,
  arrival: PrepareOptions,
): Promise<Prepared> {
  const { system, origin } = arrival;
  const now = core.now();
  const touched = {
    ...(origin && originFields(origin)),
    updatedAt: now,
    ...(system ? {} : { lastInteractionAt: now }),
  };
  const found = await core.sessions.find(key);
  if (!found)
    return { session: await createSession(core, ruleService, key, arrival, { ...touched, ...arrival.fields }) };
  requireOpen(found);
  const { startedAt, next } = await checkFreshness(core, found, origin?.channel.trim());
  const stale = !system && arrival.sessionId !== found.row.sessionId && isDue(next, now);
  if (stale && (await hasMessages(core.sessions.transcriptOf(found)))) {
    await resetSession(core, found, next.reason, await ruleService.carryOver(found));
    return { session: await core.writer.update(found.key, () => touched), rolledOver: next.reason };
  }
  const sessionStartedAt = stale ? now : (startedAt ?? now);
  return { session: await core.writer.update(found.key, () => ({ ...touched, sessionStartedAt })) };
}

export function hasMessages(transcript: Transcript): Promise<boolean> {
  return transcript.query((tree) => {
    for (const { type } of tree.ancestry(tree.leafId)) if (type === "message" || type === "compaction") return true;
    return false;
  });
}

async function createSession(
  core: LifecycleCore,
  ruleService: RuleService,
  key: string,
  arrival: PrepareOptions,
  fields: Partial<SessionRow>,
): Promise<Session> {
  const parentKey = arrival.parentKey ?? parentOfThread(key);
  const parent = parentKey === undefined ? undefined : await core.sessions.find(parentKey);
  if (!parent) return core.writer.create(key, {}, fields);
  return ruleService.across(
    parent,
    () => startChild(core, key, parent, fields),
    (child) => child.key,
  );
}
