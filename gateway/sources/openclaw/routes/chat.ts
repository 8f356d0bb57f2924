import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { SlashCommand } from "../../../contract/chat.ts";
import { GatewayError } from "../../../contract/errors.ts";
import type { Handlers } from "../../../contract/gateway.ts";
import type { Core } from "../../../core.ts";
import type { ChatStatus, Chats } from "../../../home/agent/queue/chats.ts";
import { acknowledge, type RunningTurn, type Submission, submit, type Work } from "../../../home/agent/queue/queue.ts";
import type { Receipts } from "../../../home/agent/queue/receipts.ts";
import { thinkingLevelOf } from "../../../home/agent/session-settings.ts";
import { modelOfRow } from "../../../home/store/row.ts";
import { asRecord, asString } from "../../../shared/json.ts";
import type { LinkEvent } from "../link/link.ts";
import type { OpenClawSources } from "../sources.ts";
import { followRun, type OpenClawRun } from "./run.ts";
import { liveSession } from "./sessions.ts";

/** The commonest of OpenClaw's own. It is sent any other as typed. */
const COMMANDS: SlashCommand[] = [
  { name: "/compact", description: "Have OpenClaw summarise the older messages", argument: "focus" },
  { name: "/new", description: "Start afresh" },
  { name: "/status", description: "Show the session as OpenClaw sees it" },
  { name: "/model", description: "Show or choose the model", argument: "provider/id" },
  { name: "/stop", description: "Stop the reply" },
  { name: "/commands", description: "List all of OpenClaw's commands" },
];

type ChatRoutesCore = Pick<Core, "closing" | "log" | "activities" | "sessions" | "models" | "ownership" | "queues">;

export interface ChatRoutes {
  handlers: Pick<Handlers, "chat.send" | "chat.stop" | "chat.state" | "chat.commands">;
  /** Shows a run that began elsewhere, such as in a chat channel. */
  followOthers(event: LinkEvent): void;
}

async function readOpenClawStatus({ sessions }: Pick<Core, "sessions">, key: string): Promise<ChatStatus> {
  const row = (await sessions.find(key))?.row;
  const model = (row && modelOfRow(row)) ?? "OpenClaw's model";
  return { model, thinkingLevel: thinkingLevelOf(row ?? {}), resumable: null };
}

export function chatRoutes(
  core: ChatRoutesCore,
  sources: OpenClawSources,
  chats: Chats,
  receipts: Receipts,
): ChatRoutes {
  const { sessions, activities, queues } = core;
  const { link } = sources;
  // Looking a key up takes a moment, in which a later message must not overtake.
  const inOrder = pLimit(1);

  function follow(slot: RunningTurn, run: OpenClawRun): ReturnType<Work> {
    return activities.track({ kind: "turn", key: slot.key, phase: "OpenClaw is replying" }, () =>
      followRun(link, slot, run).finally(() => sources.noteChange(slot.key)),
    );
  }

  const handlers: ChatRoutes["handlers"] = {
    async "chat.send"({
      key: typed = "main",
      origin,
      text,
      images,
      messageId,
      turnId = messageId ?? randomUUID(),
      wait,
    }) {
      if (origin) throw new GatewayError("invalid", "OpenClaw routes its own channels. Name the session instead.");
      if (!text.trim() && images.length === 0) throw new GatewayError("invalid", "The message is empty.");
      if (/^\/stop$/i.test(text.trim())) {
        const key = await sessions.keyFor(typed);
        const stopped = chats.stop(key) || (await link.call("chat.abort", { sessionKey: key })).aborted === true;
        const reply = stopped ? "Stopped." : "Nothing is running.";
        return { key, turnId, outcome: { key, turnId, status: "command", reply, notices: [] } };
      }
      const attachments = images.map(({ mimeType, data }) => ({ type: "image", mimeType, content: data }));
      const work: Work = (slot) => {
        const runId = randomUUID();
        const params = { sessionKey: slot.key, message: text, idempotencyKey: runId };
        const start = async (): Promise<void> => {
          await link.call("chat.send", images.length > 0 ? { ...params, attachments } : params);
          if (messageId) await receipts.confirm({ key: slot.key, messageId });
          slot.accepted();
        };
        return follow(slot, { runId, start });
      };
      const { key, submission } = await inOrder(async () => {
        await link.connect();
        const key = await sessions.keyFor(typed);
        if (await sessions.find(key)) await liveSession(core, key);
        const ticket = {
          key,
          turnId,
          text,
          status: await readOpenClawStatus(core, key),
          readStatusAfter: readOpenClawStatus,
        };
        const start = async (): Promise<Submission> => submit(core, chats, ticket, work);
        return { key, submission: await receipts.admit({ key, messageId, text }, start) };
      });
      return acknowledge(submission, { key, turnId, wait });
    },
    "chat.stop": ({ key, turnId }) =>
      inOrder(async () => ({ stopped: chats.stop(await sessions.keyFor(key), turnId) })),
    async "chat.state"(params) {
      const key = await sessions.keyFor(params.key);
      return chats.state(key, await readOpenClawStatus(core, key));
    },
    "chat.commands": async () => COMMANDS,
  };

  function followOthers({ name, payload }: LinkEvent): void {
    const [key, runId] = [asString(payload.sessionKey), asString(payload.runId)];
    const isStart = name === "agent" && payload.stream === "lifecycle" && asRecord(payload.data).phase === "start";
    if (!isStart || !key || !runId || payload.isHeartbeat === true || queues.isBusy(key)) return;
    const status = { ...chats.state(key), resumable: null };
    status.model ??= "OpenClaw's model";
    const ticket = { key, turnId: runId, text: "", status, readStatusAfter: readOpenClawStatus };
    submit(core, chats, ticket, (slot) => {
      slot.accepted();
      return follow(slot, { runId });
    });
  }

  return { handlers, followOthers };
}
