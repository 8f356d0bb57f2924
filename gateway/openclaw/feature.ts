import type { Chats } from "../agent/chats.ts";
import { messageOf } from "../contract/errors.ts";
import type { Handlers } from "../contract/gateway.ts";
import type { OpenClawStatus } from "../contract/openclaw.ts";
import type { Core, Feature } from "../core.ts";
import { asRecord, asString } from "../json.ts";
import { keyForFile, openTranscriptFile } from "../sessions/import.ts";
import { describeAuthority, isOpenClaws } from "./authority.ts";
import { continueInOwnHome, type OpenHome } from "./continue.ts";
import { DatabaseSessions } from "./database/database-sessions.ts";
import { localAddress } from "./link/address.ts";
import type { LinkEvent } from "./link/link.ts";
import { importAcrossResets, resetsIn } from "./resets.ts";
import { chatRoutes } from "./routes/chat.ts";
import { compactionRoutes } from "./routes/compaction.ts";
import { chooseRoutes } from "./routes/routes.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import type { OpenClawOptions, OpenClawSources } from "./sources.ts";

const SUPERVISE_MS = 500;

interface OpenClawParts {
  sources: OpenClawSources;
  own: Handlers;
  options: OpenClawOptions;
  /** The agent's, so that a session's revisions keep rising when OpenClaw starts or stops. */
  chats: Chats;
  open: OpenHome;
}

export function createOpenClaw(core: Core, parts: OpenClawParts): Feature {
  const { sources, chats } = parts;
  const { remote } = parts.options;
  const { sessions, ownership, events, log, resident } = core;
  const { link } = sources;
  const own: Handlers = { ...parts.own, "sessions.import": importKeepingResets(core, parts.own) };
  const chat = chatRoutes(core, sources, chats);
  const routes = {
    ...chat.handlers,
    ...sessionRoutes(core, sources, own),
    ...compactionRoutes(core, sources, { own, send: chat.handlers["chat.send"] }),
  };
  const isRunning = (): boolean => remote !== undefined || ownership.findOpenClaw() !== undefined;
  const warn = (error: unknown): void => log.warn("following OpenClaw failed", { error: messageOf(error) });
  let supervisor: NodeJS.Timeout | undefined;

  async function statusNow(): Promise<OpenClawStatus> {
    if (remote) return { reads: "remote", running: true, ...link.status() };
    const inDatabase = (await sessions.agents()).some(({ storage }) => storage !== "files");
    return { reads: inDatabase ? "database" : "files", running: isRunning(), ...link.status() };
  }

  function supervise(): void {
    if (link.connection === "connected") return;
    if (!isRunning()) link.forgetFailure();
    else if (remote || link.pairing.isWanted()) link.retry();
  }

  async function relay({ name, payload }: LinkEvent): Promise<void> {
    const key = asString(payload.sessionKey);
    const compacted =
      (name === "sessions.changed" && payload.reason === "compact" && payload.compacted !== false) ||
      (name === "agent" && payload.stream === "compaction" && asRecord(payload.data).phase === "end");
    if (compacted || name === "sessions.changed" || name === "session.message") await sources.noteChange(key);
    if (compacted && key) events.emit({ type: "openclaw.compacted", key });
  }

  link.locate = (typed) => (remote ? { ...remote, secret: typed ?? remote.secret } : localAddress(core, typed));
  link.events.subscribe((event) => void relay(event).catch(warn));
  if (resident) link.events.subscribe(chat.followOthers);
  link.changes.subscribe((connection) => {
    log.info("OpenClaw's gateway", { connection });
    // Whatever happened while we were away was not announced.
    if (connection === "connected") sources.noteChange().catch(warn);
    events.emit({ type: "home.changed" });
  });

  return {
    handlers: {
      ...chooseRoutes(own, routes, statusNow),
      async "home.status"(params) {
        const [home, status] = await Promise.all([own["home.status"](params), statusNow()]);
        if (!isOpenClaws(status)) return home;
        const place = remote && { path: remote.url, host: new URL(remote.url).hostname };
        return { ...home, ...place, ...describeAuthority(status, !resident, home.unavailable) };
      },
      "openclaw.status": statusNow,
      async "openclaw.connect"({ token }) {
        await link.connect(token);
        await link.pairing.save({ wanted: true });
        return statusNow();
      },
      async "openclaw.disconnect"() {
        await link.pairing.save({ wanted: false, deviceToken: undefined });
        await link.disconnect();
        return statusNow();
      },
      async "openclaw.deleted"() {
        const databases = (await sessions.agents()).filter((agent) => agent instanceof DatabaseSessions);
        return databases.flatMap((agent) => agent.deleted()).sort((a, b) => b.deletedAt - a.deletedAt);
      },
      "openclaw.continue": continueInOwnHome(core, parts.open),
    },
    async start() {
      supervisor = setInterval(supervise, SUPERVISE_MS).unref();
      supervise();
    },
    async close() {
      clearInterval(supervisor);
      await link.disconnect();
      sources.close();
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
