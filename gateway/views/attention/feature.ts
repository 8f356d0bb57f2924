import { join } from "node:path";
import pLimit from "p-limit";
import type { attentionMethods } from "../../contract/attention.ts";
import { ATTENTION_KINDS } from "../../contract/constants.ts";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import type { GatewayEvent, Handlers } from "../../contract/gateway.ts";
import type { HandlersOf } from "../../contract/method.ts";
import type { Feature, ReadOnlyCore } from "../../core.ts";
import { makeFolder } from "../../files/durable.ts";
import { readJsonFile, writeJsonFile } from "../../files/json-file.ts";
import { HOUR } from "../../shared/units.ts";
import { Dismissals } from "./dismissals.ts";
import type { AttentionFinding } from "./finding.ts";
import { checkJobs, checkProtection } from "./home-checks.ts";
import { ACTIVE_MS, type CheckResult, SessionChecker } from "./session-checker.ts";

/** While sessions are being written, they are looked at this often, or less if that takes long. */
const FOLLOW_MS = 1000;
const REST_FACTOR = 10;
const LONGEST_REST_MS = 15_000;
const FOLLOWED = new Set<GatewayEvent["type"]>([
  "sessions.changed",
  "transcript.changed",
  "usage.changed",
  "automation.changed",
  "protect.changed",
  "rules.changed",
  "home.changed",
]);

type AttentionCore = Pick<
  ReadOnlyCore,
  | "home"
  | "folders"
  | "now"
  | "resident"
  | "closing"
  | "log"
  | "events"
  | "sessions"
  | "listing"
  | "contexts"
  | "additions"
  | "recounts"
  | "usage"
>;

type Asked = Pick<Handlers, "rules.list" | "automation.status" | "protect.list">;

/** Says what needs the user. It looks at nothing until it is first asked, so that it never slows a launch. */
export function createAttention(core: AttentionCore, asked: Asked): Feature<keyof typeof attentionMethods> {
  const { events, sessions, folders, closing, resident, now, log } = core;
  const survey = new SessionChecker({ ...core, listRules: asked["rules.list"] });
  const dismissals = new Dismissals(core);
  const settingsFile = join(folders.config, "attention.json");
  const inTurn = pLimit(1);
  /** The lost rules that have been seen, so that each is announced once. */
  const seen = new Set<string>();
  let known: CheckResult | undefined;
  let followingSince: number | undefined;
  let due: NodeJS.Timeout | undefined;
  let hourly: NodeJS.Timeout | undefined;
  let restMs = FOLLOW_MS;

  async function look(): Promise<void> {
    const began = performance.now();
    const isFirstLook = known === undefined;
    // The window is waiting to know whether to open on this.
    if (isFirstLook && resident) publish({ ...(await survey.run({ withRules: false })), checking: true });
    const views = await Promise.all(sessions.programs.map((program) => program.view()));
    const { findings: ofSessions, problems, checking } = await survey.run();
    const jobs = checkJobs(await asked["automation.status"]({}), now() - ACTIVE_MS);
    const isJobs = ({ kind, key }: AttentionFinding): boolean => kind === "turn" && jobs.some((job) => job.key === key);
    const findings = [
      ...checkProtection(await asked["protect.list"]({})),
      ...ofSessions.filter((finding) => !isJobs(finding)),
      ...jobs,
    ].sort((a, b) => ATTENTION_KINDS.indexOf(a.kind) - ATTENTION_KINDS.indexOf(b.kind));
    publish({ findings, problems, checking: checking || views.some(({ reading }) => reading) });
    restMs = checking
      ? FOLLOW_MS
      : Math.min(LONGEST_REST_MS, Math.max(FOLLOW_MS, (performance.now() - began) * REST_FACTOR));
    announceLosses(dismissals.listShown(findings), isFirstLook);
  }

  function publish(found: typeof known): void {
    const isNews = JSON.stringify(found) !== JSON.stringify(known);
    known = found;
    if (isNews) events.emit({ type: "attention.changed" });
  }

  /** What was lost before, while nobody was watching, is on the list and makes no noise. */
  function announceLosses(findings: AttentionFinding[], isFirstLook: boolean): void {
    for (const { kind, key = "", title, reason, causes, time = 0 } of findings) {
      if (kind !== "rules") continue;
      const isNews = !isFirstLook && time >= (followingSince ?? now()) && causes.some((cause) => !seen.has(cause));
      for (const cause of causes) seen.add(cause);
      if (isNews) events.emit({ type: "attention.rulesLost", key, title, reason });
    }
  }

  function schedule(delayMs: number): void {
    if (closing.aborted) return;
    const work = (): Promise<void> => {
      due = undefined;
      return look();
    };
    due ??= setTimeout(() => inTurn(work).catch(reportFailure), delayMs).unref();
  }

  function reportFailure(error: unknown): void {
    if (closing.aborted) return;
    log.warn("the sessions could not be checked", { error: messageOf(error) });
    publish({ findings: known?.findings ?? [], problems: [messageOf(error)], checking: false });
  }

  function follow(): void {
    if (!resident || followingSince !== undefined) return;
    followingSince = now();
    // Time alone puts a session to rest.
    hourly = setInterval(() => schedule(0), HOUR).unref();
    schedule(0);
  }

  events.subscribe(({ type }) => {
    if (type === "rules.changed" || type === "home.changed") survey.forgetRules();
    if (type === "protect.changed") survey.forgetRules({ onlyLost: true });
    if (followingSince !== undefined && FOLLOWED.has(type)) schedule(restMs);
  });

  async function announce(change: Promise<void>): Promise<void> {
    await change;
    events.emit({ type: "attention.changed" });
  }

  const handlers: HandlersOf<typeof attentionMethods> = {
    async "attention.list"({ wait }) {
      follow();
      if (wait && resident) await core.usage.catchUp();
      if (wait || !resident) await inTurn(look);
      const { findings = [], problems = [], checking = true } = known ?? {};
      const items = dismissals.listShown(findings).map(({ causes: _causes, ...item }) => item);
      const opensFirst = readJsonFile(settingsFile)?.opensFirst !== false;
      return { items, dismissedCount: findings.length - items.length, checking, problems, opensFirst };
    },
    async "attention.dismiss"({ id }) {
      const find = (): AttentionFinding | undefined => known?.findings.find((finding) => finding.id === id);
      if (!find()) await inTurn(look);
      const finding = find();
      if (!finding) throw new GatewayError("not-found", `Nothing with the id ${id} needs attention now.`);
      await announce(dismissals.add(finding));
    },
    "attention.restore": ({ id }) => announce(dismissals.remove(id)),
    async "attention.set"(settings) {
      await makeFolder(folders.config);
      await announce(writeJsonFile(settingsFile, settings));
    },
  };
  return {
    handlers,
    async close() {
      clearTimeout(due);
      clearInterval(hourly);
      await inTurn(() => undefined);
    },
  };
}
