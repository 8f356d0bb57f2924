import { randomUUID } from "node:crypto";
import { GatewayError } from "../contract/errors.ts";
import type { SessionKind } from "../contract/sessions.ts";

const AGENT_PREFIX = /^agent:([^:]+):(.+)$/is;
const AGENT_ID = /^[a-z0-9][a-z0-9_-]{0,63}$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PROBE_PREFIX = "explicit:model-run-";
const THREAD_SUFFIX = /^(.+):(topic|thread):(.+)$/is;
const CHAT = /^(?:([^:]+):(?:[^:]+:)?)?(group|channel|room|direct|dm):(.+)$/is;
/** These networks' ids are case-sensitive. */
const CASED_ID = /^(.*?(?:signal:(?:[^:]+:)?group|matrix:(?:[^:]+:)?(?:group|channel|room)):)(.+)$/is;

const KIND_BY_PREFIX = new Map<string, SessionKind>([
  ["cron", "cron"],
  ["hook", "hook"],
  ["node", "hook"],
  ["heartbeat", "heartbeat"],
  ["subagent", "subagent"],
  ["acp", "acp"],
  ["recovered", "recovered"],
  ["dashboard", "fork"],
  ["global", "global"],
]);

export interface ParsedKey {
  /** Absent in a bare key such as `cron:<jobId>`. */
  agentId?: string;
  /** What follows `agent:<agentId>:`. */
  rest: string;
  kind: SessionKind;
  channel?: string;
  chatType?: "direct" | "group" | "channel" | "room";
  /** The group or the peer. */
  chatId?: string;
  thread?: { type: "topic" | "thread"; id: string };
}

export function parseKey(key: string, mainKey = "main"): ParsedKey {
  const agent = AGENT_PREFIX.exec(key);
  const agentId = agent?.[1]?.toLowerCase();
  const rest = agent?.[2] ?? key;
  const lowered = rest.toLowerCase();
  if (lowered === "main" || lowered === mainKey.toLowerCase()) return { agentId, rest, kind: "main" };
  const colon = lowered.indexOf(":");
  const prefixed = KIND_BY_PREFIX.get(colon < 0 ? lowered : lowered.slice(0, colon));
  if (prefixed || colon < 0) return { agentId, rest, kind: prefixed ?? "direct" };
  if (lowered.startsWith(PROBE_PREFIX) && isUuid(rest.slice(PROBE_PREFIX.length)))
    return { agentId, rest, kind: "probe" };
  const suffix = THREAD_SUFFIX.exec(rest);
  const chat = CHAT.exec(suffix?.[1] ?? rest);
  const chatType = chat?.[2]?.toLowerCase().replace("dm", "direct") as ParsedKey["chatType"];
  const thread: ParsedKey["thread"] = suffix?.[3]
    ? { type: suffix[2]?.toLowerCase() === "topic" ? "topic" : "thread", id: suffix[3] }
    : undefined;
  let kind: SessionKind = lowered.endsWith(":heartbeat") ? "heartbeat" : "direct";
  if (thread) kind = "thread";
  else if (chatType && chatType !== "direct") kind = "group";
  return { agentId, rest, kind, channel: chat?.[1]?.toLowerCase(), chatType, chatId: chat?.[3], thread };
}

/** A key as it is stored: behind an agent, and in lower case but for ids that need theirs. */
export function canonicalKey(key: string, defaultAgentId: string): string {
  const { agentId = defaultAgentId, rest } = parseKey(key.trim());
  if (!isAgentId(agentId)) {
    throw new GatewayError("invalid", `"${agentId}" cannot name an agent: use up to 64 letters, digits, "-" and "_".`);
  }
  if (rest === "" || /\p{Cc}/u.test(rest) || /^agent:/i.test(rest)) {
    throw new GatewayError("invalid", `${JSON.stringify(key)} is not a session key such as agent:main:notes.`);
  }
  const [, lead = rest, casedId = ""] = CASED_ID.exec(rest) ?? [];
  return `agent:${agentId}:${lead.toLowerCase()}${casedId}`;
}

/** The form of key that OpenClaw gives to sessions made in its own window. */
export function newSessionKey(agentId: string): string {
  return `agent:${agentId}:dashboard:${randomUUID()}`;
}

export function isAgentId(text: string): boolean {
  return AGENT_ID.test(text);
}

function isUuid(text: string): boolean {
  return UUID.test(text);
}
