import { defaultAgentId } from "../../config/agents.ts";
import type { Config } from "../../config/schema.ts";
import type { MessageOrigin } from "../../contract/chat.ts";
import { GatewayError } from "../../contract/errors.ts";
import { canonicalKey, parseKey } from "../../sessions/keys.ts";
import type { SessionRow } from "../store/row.ts";

/** An id holding one of these could spell the key of someone else's chat. */
const KEY_SYNTAX = /(?:^|:)(?:thread|topic|group|channel|room|direct|dm)(?::.|$)/i;

/** The one rule that takes a message's origin to its session. With no origin, that is the main session. */
export function routeOrigin(config: Config, origin?: MessageOrigin): string {
  const agentId = origin?.agentId?.trim().toLowerCase() ?? defaultAgentId(config);
  const rest = origin ? chatOf(config.session, origin) + threadOf(origin) : config.session.mainKey;
  if (agentId.includes(":")) throw new GatewayError("invalid", `"${agentId}" cannot name an agent.`);
  return canonicalKey(`agent:${agentId}:${rest}`, agentId);
}

/** The session that a thread branched off. A forum topic is a room of its own, and has none. */
export function parentOfThread(key: string): string | undefined {
  const { thread } = parseKey(key);
  return thread?.type === "thread" ? key.slice(0, -`:thread:${thread.id}`.length) : undefined;
}

/** What a row records of where its messages come from. */
export function originFields(origin: MessageOrigin): Partial<SessionRow> {
  const channel = channelOf(origin);
  const where = { channel, lastChannel: channel, lastTo: origin.group ?? origin.peer, lastThreadId: origin.thread };
  if (!origin.group) return { ...where, chatType: "direct" };
  return { ...where, chatType: (origin.groupKind ?? "group") === "group" ? "group" : "room", groupId: origin.group };
}

function chatOf(session: Config["session"], origin: MessageOrigin): string {
  const channel = channelOf(origin);
  if (origin.group) return `${channel}:${origin.groupKind ?? "group"}:${checkedId("group", origin.group)}`;
  if (session.dmScope === "main") return session.mainKey;
  if (!origin.peer) {
    throw new GatewayError("invalid", `session.dmScope is ${session.dmScope}, so a direct message must name its peer.`);
  }
  const peer = identityOf(session.identityLinks, channel, checkedId("peer", origin.peer));
  if (session.dmScope === "per-peer") return `direct:${peer}`;
  if (session.dmScope === "per-channel-peer") return `${channel}:direct:${peer}`;
  return `${channel}:${checkedName("account", origin.account ?? "default")}:direct:${peer}`;
}

function identityOf(links: Record<string, string[]>, channel: string, peer: string): string {
  const same = (a: string, b: string): boolean => a.trim().toLowerCase() === b.toLowerCase();
  const linked = Object.entries(links).find(([, ids]) =>
    ids.some((id) => same(id, `${channel}:${peer}`) || same(id, peer)),
  );
  if (linked) return linked[0].trim();
  // A stranger whose id happens to be a linked person's name must not get that person's session.
  return Object.keys(links).some((name) => same(name, peer)) ? `${channel}:${peer}` : peer;
}

function threadOf(origin: MessageOrigin): string {
  if (!origin.thread) return "";
  const isTopic = origin.group && channelOf(origin) === "telegram";
  return `:${isTopic ? "topic" : "thread"}:${checkedId("thread", origin.thread)}`;
}

function channelOf(origin: MessageOrigin): string {
  const channel = checkedName("channel", origin.channel);
  if (parseKey(`${channel}:group:id`).kind === "group" && channel !== "agent") return channel;
  throw new GatewayError("invalid", `"${channel}" names a kind of session, so it cannot name a channel.`);
}

function checkedName(what: string, name: string): string {
  if (name.includes(":")) throw new GatewayError("invalid", `The ${what}'s name cannot hold a colon.`);
  return checkedId(what, name).toLowerCase();
}

function checkedId(what: string, written: string): string {
  const id = written.trim();
  if (id && !KEY_SYNTAX.test(id)) return id;
  throw new GatewayError("invalid", `${JSON.stringify(written)} cannot be the id of a ${what}.`);
}
