import type { Handlers } from "../../contract/gateway.ts";
import type { OpenClawStatus } from "../../contract/openclaw.ts";
import type { Core } from "../../core.ts";
import type { Chats } from "../../home/agent/queue/chats.ts";
import type { Receipts } from "../../home/agent/queue/receipts.ts";
import type { RuleService } from "../../rules/service.ts";
import { continueInOwnHome, type OpenHome } from "../continue.ts";
import type { Actor } from "../routing.ts";
import { isOpenClaws, requirePossible } from "./authority.ts";
import { DatabaseSessions } from "./database/database-sessions.ts";
import { chatRoutes } from "./routes/chat.ts";
import { compactionRoutes } from "./routes/compaction.ts";
import { listJobs } from "./routes/jobs.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import type { OpenClawSources } from "./sources.ts";

type OpenClawCore = Pick<
  Core,
  | "home"
  | "env"
  | "folders"
  | "now"
  | "resident"
  | "closing"
  | "config"
  | "log"
  | "events"
  | "activities"
  | "sessions"
  | "listing"
  | "meter"
  | "models"
  | "ownership"
  | "writer"
  | "queues"
>;

type OwnMethod = "openclaw.deleted" | "openclaw.jobs" | "openclaw.continue" | "sources.continue";

interface OpenClawParts {
  sources: OpenClawSources;
  ruleService: RuleService;
  statusNow(): Promise<OpenClawStatus>;
  /** The agent's, so that a session's revisions keep rising when OpenClaw starts or stops. */
  chats: Chats;
  receipts: Receipts;
  open: OpenHome;
}

/** OpenClaw's own methods, and its way of acting: through its gateway. */
export function createOpenClaw(
  core: OpenClawCore,
  parts: OpenClawParts,
): { handlers: Pick<Handlers, OwnMethod>; actor: Actor } {
  const { sources, chats, receipts, ruleService, statusNow } = parts;
  const chat = chatRoutes(core, sources, chats, receipts);
  const routes = {
    ...chat.handlers,
    ...sessionRoutes(core, sources),
    ...compactionRoutes(core, sources, {
      ruleService,
      stop: chat.handlers["chat.stop"],
      send: chat.handlers["chat.send"],
    }),
  };
  if (core.resident) sources.link.events.subscribe(chat.followOthers);
  const copyToOwnHome = continueInOwnHome(core, parts.open);
  return {
    actor: {
      routes,
      /** Decided at each call, since OpenClaw starts and stops while we run. */
      async takesOver({ method, action, key = "" }) {
        // Only where no plugin can read it is a rule sent back as a message.
        if (method === "compaction.keep") return !(await core.sessions.get(key)).agent.capabilities.local;
        const status = await statusNow();
        if (action && isOpenClaws(status)) requirePossible(action, status);
        return isOpenClaws(status);
      },
    },
    handlers: {
      async "openclaw.deleted"() {
        const databases = (await core.sessions.agents()).filter((agent) => agent instanceof DatabaseSessions);
        return databases.flatMap((agent) => agent.deleted()).sort((a, b) => b.deletedAt - a.deletedAt);
      },
      "openclaw.jobs": async () => listJobs(core, sources.link, await statusNow()),
      "openclaw.continue": copyToOwnHome,
      "sources.continue": copyToOwnHome,
    },
  };
}
