import { messageOf } from "../../contract/errors.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";
import type { Session } from "../../sessions/sources.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { DAY } from "../../shared/units.ts";
import type { ListedSession } from "../list/listed-session.ts";
import type { AttentionFinding } from "./finding.ts";
import {
  awaitsProtection,
  type CheckParts,
  checkFailure,
  checkFullness,
  checkRules,
  type SessionProblem,
} from "./session-checks.ts";

/** Long enough to span a weekend. Beyond it a session is at rest, and only a lost rule in it can be an alarm. */
export const ACTIVE_MS = 4 * DAY;
/** A session that was left nearly full is most often finished. */
const FILLING_MS = DAY;
/** However many sessions there are, this bounds the work. */
const MAX_SESSIONS = 100;

export type CheckerParts = CheckParts & Pick<ReadOnlyCore, "listing" | "usage" | "now" | "closing">;

export interface CheckResult {
  findings: AttentionFinding[];
  problems: string[];
  /** Some sessions are still to be read. */
  checking: boolean;
}

/** Looks at the newest sessions. The usage index says which were compacted or have failed, and only those are opened. */
export class SessionChecker {
  readonly #parts: CheckerParts;
  /** The last verdict on each session's rules, and what it rests on. */
  #verdicts = new Map<string, { basis: string; stamp: string; trouble: SessionProblem | undefined }>();

  constructor(parts: CheckerParts) {
    this.#parts = parts;
  }

  /** For when something outside the transcripts has changed which rules a model has. */
  forgetRules({ onlyLost = false } = {}): void {
    this.#verdicts = new Map(onlyLost ? [...this.#verdicts].filter(([, { trouble }]) => !trouble) : []);
  }

  /** Rules take much the longest. */
  async run({ withRules = true } = {}): Promise<CheckResult> {
    const { listing, now, closing } = this.#parts;
    const since = now() - ACTIVE_MS;
    const newest = (await listing.all())
      .filter(isWatched)
      .sort((a, b) => b.updatedAt - a.updatedAt)
      .slice(0, MAX_SESSIONS);
    const keys = new Set(newest.map(({ session }) => session.key));
    for (const key of this.#verdicts.keys()) if (!keys.has(key)) this.#verdicts.delete(key);

    const result: CheckResult = { findings: [], problems: [], checking: false };
    const pace = new TimeSlicer(closing);
    for (const listed of newest) {
      const isAtRest = listed.updatedAt < since;
      // One loss shows that this agent forgets. More from sessions that may be finished would only be noise.
      if (isAtRest && (!withRules || result.findings.some(({ kind }) => kind === "rules"))) break;
      await pace.yieldIfDue();
      try {
        if (isAtRest && !(await this.#mayResumeWithoutRules(listed))) continue;
        if (!(await this.#catchUp(listed.session))) result.checking = true;
        result.findings.push(...(await this.#inspect(listed, { withRules, isAtRest })));
      } catch (error) {
        result.problems.push(`${listed.session.key} could not be checked. ${messageOf(error)}`);
      }
    }
    return result;
  }

  /** Protection gives a session its rules when it is taken up again. */
  async #mayResumeWithoutRules({ session, parsed }: ListedSession): Promise<boolean> {
    return !isAutomated(parsed.kind) && !(await this.#parts.additions.isOn(session));
  }

  async #inspect(
    { session, parsed, updatedAt }: ListedSession,
    { withRules, isAtRest }: { withRules: boolean; isAtRest: boolean },
  ): Promise<AttentionFinding[]> {
    const { usage, listing, now } = this.#parts;
    const { facts, stamp = "" } = usage.findFacts(session) ?? {};
    const summary = await listing.summaryOf(session);
    const isConversation = !isAutomated(parsed.kind);
    const troubles = [
      withRules &&
        isConversation &&
        facts?.compactionCount &&
        (await this.#checkRules(session, facts.compactionCount, stamp)),
      !isAtRest && facts?.failureId && (await checkFailure(this.#parts, session, facts.failureId)),
      isConversation && updatedAt >= now() - FILLING_MS && (await checkFullness(this.#parts, session, summary)),
    ];
    const { key, title, source } = summary;
    // The row can lag behind a transcript that has just been compacted.
    const time = Math.max(updatedAt, facts?.compactedAt ?? 0);
    return troubles.flatMap((trouble) =>
      trouble ? { ...trouble, id: `${trouble.kind}:${key}`, key, title, source, time } : [],
    );
  }

  /** False while the index is busy with others and has yet to read this one. */
  async #catchUp(session: Session): Promise<boolean> {
    const { agent, storeKey, row } = session;
    const { usage } = this.#parts;
    // Behind a remote gateway reading costs requests, so the index has only those that the user has opened.
    if (!agent.capabilities.local) return true;
    const state = await agent.currentTranscript(storeKey, row).state();
    if (state?.stamp === usage.findFacts(session)?.stamp) return true;
    await usage.catchUpWith(session);
    const problem = usage.problems.find((each) => each.startsWith(`${session.key}: `));
    if (problem) throw new Error(problem.slice(session.key.length + 2));
    return usage.findFacts(session) !== undefined || !state;
  }

  /** Rules are lost at a compaction, so a session that has them all is not read again at every turn. */
  async #checkRules(session: Session, compactionCount: number, stamp: string): Promise<SessionProblem | undefined> {
    const verdicts = this.#verdicts;
    const basis = `${session.row.sessionId} ${compactionCount}`;
    const known = verdicts.get(session.key);
    if (known?.basis === basis && (!known.trouble || known.stamp === stamp)) return known.trouble;
    if (await awaitsProtection(this.#parts, session)) return undefined;
    const trouble = await checkRules(this.#parts, session);
    verdicts.set(session.key, { basis, stamp, trouble });
    return trouble;
  }
}

/** A sub-agent answers to its parent, and a job's earlier runs have been overtaken by its last. */
function isWatched({ group, parsed }: ListedSession): boolean {
  if (group === "archived") return false;
  return !isAutomated(parsed.kind) || (parsed.kind === "cron" && !parsed.rest.includes(":run:"));
}
