import { randomUUID } from "node:crypto";
import { z } from "zod";
import { messageOrigin, type TurnOutcome } from "../../contract/chat.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { Handlers } from "../../contract/gateway.ts";
import { describeIssues, identifier } from "../../contract/method.ts";
import { parseCommand } from "../agent/commands/commands.ts";
import type { Inbox, InboxMessage } from "../agent/queue/inbox.ts";
import type { Runner } from "./runner.ts";
import { resolveMainKey, type TaskParts } from "./tasks.ts";

export const WEBHOOK_ID = "hooks:webhook";

/** What a request comes to. `finished` is the turn, which may outlast the answer. */
interface Accepted {
  key: string;
  wait?: boolean;
  finished?: Promise<TurnOutcome>;
}
export type Route = (body: unknown) => Promise<Accepted>;

export interface RouteParts extends TaskParts {
  runner: Runner;
  inbox: Inbox;
  send: Handlers["chat.send"];
}

const text = z.string().trim().min(1);
const wait = z.boolean().default(false);
const agentId = identifier.optional();
const agentBody = z.object({
  message: text,
  name: z.string().trim().max(120).optional(),
  agentId,
  sessionKey: identifier.optional(),
  wait,
});
const wakeBody = z.object({ text, mode: z.enum(["now", "next-heartbeat"]).default("now"), agentId, wait });
const messageBody = z.object({ text, origin: messageOrigin, wait });

export function webhookRoutes(parts: RouteParts): Map<string, Route> {
  const { core, lifecycle, runner, runTurn, send, inbox } = parts;

  async function recorded(turn: () => Promise<TurnOutcome>): Promise<TurnOutcome> {
    let outcome: TurnOutcome | undefined;
    await runner.record(WEBHOOK_ID, "request", async () => {
      outcome = await turn();
      return outcome;
    });
    // `record` has thrown if the turn did not run.
    return outcome as TurnOutcome;
  }

  async function runAsPerson({ origin, text, turnId }: InboxMessage): Promise<TurnOutcome> {
    // With `wait`, the receipt holds the outcome.
    return (await send({ origin, text, turnId, images: [], wait: true })).outcome as TurnOutcome;
  }

  /** A caller that does not wait will not send its message again, so that is on disk before the answer. */
  async function start(wait: boolean, request: Omit<InboxMessage, "turnId">): Promise<Accepted> {
    const message = { ...request, turnId: randomUUID() };
    const isPerson = message.source === "person";
    if (!wait && !(isPerson && parseCommand(message.text))) await inbox.keep(message);
    return { key: message.key, wait, finished: recorded(() => (isPerson ? runAsPerson : runTurn)(message)) };
  }

  const runAgent: Route = async (body) => {
    const { message, name, agentId, sessionKey = `hook:${randomUUID()}`, wait } = parse(agentBody, body);
    const isBare = agentId && !/^agent:/i.test(sessionKey);
    const key = await lifecycle.keyFor({ key: isBare ? `agent:${agentId}:${sessionKey}` : sessionKey });
    const text = `[hook:${name || "webhook"}] ${message}`;
    return start(wait, { key, text, source: "hook" });
  };

  const wake: Route = async (body) => {
    const { text, mode, agentId, wait } = parse(wakeBody, body);
    const key = await resolveMainKey(parts, agentId);
    if (mode === "now") return start(wait, { key, text: `[hook:wake] ${text}`, source: "hook" });
    core.ownership.check();
    lifecycle.notices.add(key, `[hook:wake] ${text}`);
    return { key };
  };

  const deliver: Route = async (body) => {
    const { text, origin, wait } = parse(messageBody, body);
    const key = await lifecycle.keyFor({ origin });
    return start(wait, { key, text, origin, source: "person" });
  };

  return new Map([
    ["/hooks/agent", runAgent],
    ["/hooks/wake", wake],
    ["/hooks/message", deliver],
  ]);
}

function parse<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new GatewayError("invalid", describeIssues(parsed.error));
  return parsed.data;
}
