import type { CompactionFeature } from "../../compaction/feature.ts";
import type { MessageOrigin } from "../../contract/chat.ts";
import type { lifecycleMethods } from "../../contract/lifecycle.ts";
import type { HandlersOf } from "../../contract/method.ts";
import type { SessionSummary } from "../../contract/sessions.ts";
import type { Core, Feature } from "../../core.ts";
import type { RuleService } from "../../rules/service.ts";
import { canonicalKey, newSessionKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { type Branched, type BranchPoint, branchSession } from "./branch.ts";
import { forkSession } from "./fork.ts";
import { findPreviousConversation, readSessionLineage } from "./lineage.ts";
import { NoticeQueue } from "./notices.ts";
import { type Prepared, type PrepareOptions, prepareSession } from "./prepare.ts";
import { continueTranscript, resetSession } from "./reset.ts";
import { routeOrigin } from "./routing.ts";

export type LifecycleCore = Pick<
  Core,
  | "home"
  | "env"
  | "now"
  | "closing"
  | "config"
  | "log"
  | "events"
  | "sessions"
  | "listing"
  | "meter"
  | "contexts"
  | "models"
  | "ownership"
  | "writer"
  | "queues"
>;

/** The caller of an `InQueue` method must be in the queue of the key that `keyFor` gave. */
export interface Lifecycle extends Feature<keyof typeof lifecycleMethods> {
  /** The key named, else the origin's, else the main session's, spelt as queues and events spell it. Writes nothing. */
  keyFor(address: { key?: string; origin?: MessageOrigin }): Promise<string>;
  /** Makes a session ready for a message: creates it, forks it from its parent, or rolls it over if it is stale. */
  prepareInQueue(key: string, arrival?: PrepareOptions): Promise<Prepared>;
  /** For `/new` and `/reset`. Creates the session if there is none. Only the owner's should end the rules. */
  resetInQueue(key: string, reason: "new" | "reset", options?: { keepsRules: boolean }): Promise<Session>;
  /** Moves the leaf and counts as an interaction, so the session is then fresh. */
  branchInQueue(key: string, point: BranchPoint): Promise<Session>;
  notices: NoticeQueue;
}

export function createLifecycle(
  core: LifecycleCore,
  parts: { compaction: CompactionFeature; ruleService: RuleService },
): Lifecycle {
  const { ruleService } = parts;
  const { sessions, queues, listing, writer } = core;
  const notices = new NoticeQueue();

  async function keyFor({ key, origin }: { key?: string; origin?: MessageOrigin }): Promise<string> {
    return sessions.keyFor(key ?? routeOrigin(core.config.get(), origin));
  }

  async function prepareInQueue(key: string, arrival: PrepareOptions = {}): Promise<Prepared> {
    const prepared = await prepareSession(core, ruleService, key, arrival);
    await ruleService.remind(prepared.session.key);
    if (prepared.rolledOver) notices.take(key);
    return prepared;
  }

  async function resetInQueue(key: string, reason: "new" | "reset", { keepsRules = false } = {}): Promise<Session> {
    const found = await sessions.find(key);
    const carried = found && keepsRules ? await ruleService.carryOver(found) : [];
    const session = await (found ? resetSession(core, found, reason, carried) : writer.create(key));
    notices.take(key);
    await ruleService.remind(session.key);
    return session;
  }

  /** A summary still being written is of a conversation that is about to be left, so it is dropped. */
  async function leave<Result>(wanted: string, work: (key: string) => Promise<Result>): Promise<Result> {
    const { key } = await sessions.get(wanted);
    parts.compaction.cancel(key);
    return queues.run(key, () => work(key));
  }

  async function branch(key: string, point: BranchPoint): Promise<Branched> {
    return ruleService.across(await sessions.get(key), () => branchSession(core, key, point));
  }

  const summarise = (session: Session): Promise<SessionSummary> => listing.summaryOf(session);
  const handlers: HandlersOf<typeof lifecycleMethods> = {
    "sessions.create": ({ key, agentId = sessions.defaultAgentId() }) =>
      writer.create(key === undefined ? newSessionKey(agentId) : canonicalKey(key, agentId)).then(summarise),
    "sessions.reset": ({ key }) => leave(key, (found) => resetInQueue(found, "reset")).then(summarise),
    "sessions.continue": ({ key, transcriptId }) =>
      leave(key, async (found) => {
        const session = await ruleService.across(await sessions.get(found), () =>
          continueTranscript(core, found, transcriptId),
        );
        notices.take(found);
        return summarise(session);
      }),
    "sessions.branch": ({ key, entryId }) =>
      leave(key, async (found) => ({
        previousLeafId: (await branch(found, { at: entryId })).previousLeafId,
      })),
    "sessions.previous": async ({ key, transcriptId }) => ({
      transcriptId: await findPreviousConversation(core, key, transcriptId),
    }),
    "sessions.fork": async ({ entryId, ...address }) =>
      ruleService
        .across(
          await sessions.get(address.key),
          () => forkSession(core, address, entryId),
          (fork) => fork.key,
        )
        .then(summarise),
    "sessions.lineage": ({ key }) => readSessionLineage(core, key),
  };
  const branchInQueue: Lifecycle["branchInQueue"] = async (key, point) => (await branch(key, point)).session;
  return { handlers, keyFor, prepareInQueue, resetInQueue, branchInQueue, notices };
}
