import type { Chats } from "../agent/chats.ts";
import type { Receipts } from "../agent/receipts.ts";
import type { Handlers } from "../contract/gateway.ts";
import type { Core, Feature } from "../core.ts";
import { keyForFile, openTranscriptFile } from "../sessions/import.ts";
import { continueInOwnHome, type OpenHome } from "./continue.ts";
import { DatabaseSessions } from "./database/database-sessions.ts";
import { importAcrossResets, resetsIn } from "./resets.ts";
import { chatRoutes } from "./routes/chat.ts";
import { compactionRoutes } from "./routes/compaction.ts";
import { listJobs } from "./routes/jobs.ts";
import { chooseRoutes } from "./routes/routes.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import type { OpenClawSources } from "./sources.ts";

interface OpenClawParts {
  sources: OpenClawSources;
  own: Handlers;
  /** The agent's, so that a session's revisions keep rising when OpenClaw starts or stops. */
  chats: Chats;
  receipts: Receipts;
  open: OpenHome;
}

/** Sends some methods to OpenClaw's gateway, and passes the rest on to our own handlers. */
export function createOpenClaw(core: Core, parts: OpenClawParts): Feature {
  const { sources, chats, receipts } = parts;
  const own: Handlers = { ...parts.own, "sessions.import": importKeepingResets(core, parts.own) };
  const chat = chatRoutes(core, sources, chats, receipts);
  const routes = {
    ...chat.handlers,
    ...sessionRoutes(core, sources, own),
    ...compactionRoutes(core, sources, { own, send: chat.handlers["chat.send"] }),
  };
  if (core.resident) sources.link.events.subscribe(chat.followOthers);
  return {
    handlers: {
      ...chooseRoutes(own, routes, () => own["openclaw.status"]({})),
      async "openclaw.deleted"() {
        const databases = (await core.sessions.agents()).filter((agent) => agent instanceof DatabaseSessions);
        return databases.flatMap((agent) => agent.deleted()).sort((a, b) => b.deletedAt - a.deletedAt);
      },
      "openclaw.jobs": async () => listJobs(core, sources.link, await own["openclaw.status"]({})),
      "openclaw.continue": continueInOwnHome(core, parts.open),
    },
  };
}

function importKeepingResets(core: Core, own: Handlers): Handlers["sessions.import"] {
  return async ({ file, key }) => {
    const transcript = await openTranscriptFile(file);
    const tree = await transcript.whole();
    if (resetsIn(tree).length === 0) return own["sessions.import"]({ file, key });
    const session = await importAcrossResets(core, transcript, key ?? (await keyForFile(core, file)));
    const problems = await transcript.problems();
    return { session: await core.listing.summaryOf(session), entryCount: tree.entryCount, problems };
  };
}
