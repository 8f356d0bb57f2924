import { randomUUID } from "node:crypto";
import { z } from "zod";
import { messageOrigin, type TurnOutcome } from "../contract/chat.ts";
import { GatewayError } from "../contract/errors.ts";
import type { Handlers } from "../contract/gateway.ts";
import { identifier } from "../contract/method.ts";
import type { Runner } from "./runner.ts";
import { mainKeyOf, type TaskParts } from "./tasks.ts";

export const WEBHOOK_ID = "hooks:webhook";

/** What a request comes to. `finished` is the turn, which may outlast the answer. */
export interface Accepted {
  key: string;
  wait?: boolean;
  finished?: Promise<TurnOutcome>;
}
export type Route = (body: unknown) => Promise<Accepted>;

export interface RouteParts extends TaskParts {
  runner: Runner;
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
  const { core, lifecycle, runner, runTurn, send } = parts;

  async function recorded(turn: () => Promise<TurnOutcome>): Promise<TurnOutcome> {
    let outcome: TurnOutcome | undefined;
    await runner.record(WEBHOOK_ID, "request", async () => {
      outcome = await turn();
      return outcome;
    });
    return outcome as TurnOutcome;
  }

  function start(key: string, wait: boolean, turn: () => Promise<TurnOutcome>): Accepted {
    return { key, wait, finished: recorded(turn) };
  }

  const runAgent: Route = async (body) => {
    const { message, name, agentId, sessionKey = `hook:${randomUUID()}`, wait } = parse(agentBody, body);
    const isBare = agentId && !/^agent:/i.test(sessionKey);
    const key = await lifecycle.keyFor({ key: isBare ? `agent:${agentId}:${sessionKey}` : sessionKey });
    const text = `[hook:${name || "webhook"}] ${message}`;
    return start(key, wait, () => runTurn({ key, text, source: "hook" }));
  };

  const wake: Route = async (body) => {
    const { text, mode, agentId, wait } = parse(wakeBody, body);
    const key = await mainKeyOf(parts, agentId);
    if (mode === "now") return start(key, wait, () => runTurn({ key, text: `[hook:wake] ${text}`, source: "hook" }));
    core.ownership.check();
    lifecycle.notices.add(key, `[hook:wake] ${text}`);
    return { key };
  };

  const deliver: Route = async (body) => {
    const { text, origin, wait } = parse(messageBody, body);
    const key = await lifecycle.keyFor({ origin });
    return start(key, wait, async () => (await send({ origin, text, images: [], wait: true })).outcome as TurnOutcome);
  };

  return new Map([
    ["/hooks/agent", runAgent],
    ["/hooks/wake", wake],
    ["/hooks/message", deliver],
  ]);
}

function parse<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new GatewayError("invalid", z.prettifyError(parsed.error));
  return parsed.data;
}
