import { messageOf } from "../../contract/errors.ts";
import type { Handlers } from "../../contract/gateway.ts";
import type { OpenClawStatus } from "../../contract/openclaw.ts";
import type { Core, Feature } from "../../core.ts";
import { asRecord, asString } from "../../shared/json.ts";
import { describeAuthority, isOpenClaws } from "./authority.ts";
import { localAddress } from "./link/address.ts";
import type { LinkEvent } from "./link/link.ts";
import type { OpenClawOptions, OpenClawSources } from "./sources.ts";
import { readStatus } from "./status.ts";

const SUPERVISE_MS = 500;

type AttachmentCore = Pick<Core, "home" | "env" | "resident" | "config" | "log" | "events" | "trust" | "ownership">;

export interface Attachment extends Feature {
  handlers: Pick<Handlers, "home.status" | "openclaw.status" | "openclaw.connect" | "openclaw.disconnect">;
}

/** Keeps the link to OpenClaw's gateway, and says whose the home is. `ownStatus` is the home's as if it were ours. */
export function attachToOpenClaw(
  core: AttachmentCore,
  sources: OpenClawSources,
  { remote, ownStatus }: OpenClawOptions & { ownStatus: Handlers["home.status"] },
): Attachment {
  const { ownership, events, log, resident } = core;
  const { link } = sources;
  const isRunning = (): boolean => remote !== undefined || ownership.findOpenClaw()?.isGateway === true;
  const warn = (error: unknown): void => log.warn("following OpenClaw failed", { error: messageOf(error) });
  let wasRunning: boolean | undefined;
  let supervisor: NodeJS.Timeout | undefined;

  const statusNow = (): Promise<OpenClawStatus> => readStatus(sources, ownership, remote !== undefined);

  function supervise(): void {
    if (link.connection === "connected") return;
    const running = isRunning();
    if (!running) link.forgetFailure();
    // A connection that protection opened was never asked for by name, and is lost when OpenClaw restarts for it.
    else if (remote || link.connection === "reconnecting" || link.pairing.isWanted()) link.retry();
    // A restart can be over between two looks of the folder's watcher.
    if (running !== (wasRunning ?? running)) events.emit({ type: "home.changed" });
    wasRunning = running;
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
  link.changes.subscribe((connection) => {
    log.info("OpenClaw's gateway", { connection });
    // Whatever happened while we were away was not announced.
    if (connection === "connected") sources.noteChange().catch(warn);
    events.emit({ type: "home.changed" });
  });

  return {
    handlers: {
      async "home.status"(params) {
        const [home, status] = await Promise.all([ownStatus(params), statusNow()]);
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
