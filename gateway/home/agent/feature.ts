import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { chatMethods, TurnOutcome, TurnReceipt } from "../../contract/chat.ts";
import { toWireError } from "../../contract/errors.ts";
import type { HandlersOf } from "../../contract/method.ts";
import type { Feature } from "../../core.ts";
import { COMMANDS, parseCommand } from "./commands/commands.ts";
import { Chats, readChatStatus } from "./queue/chats.ts";
import { Inbox } from "./queue/inbox.ts";
import { acknowledge, type QueuedMessage, type Submission, submit, type Work, withoutQueueing } from "./queue/queue.ts";
import { Receipts } from "./queue/receipts.ts";
import { requireAllowedSender } from "./sender.ts";
import { noRejections, type Rejections } from "./turn/prompt.ts";
import { answerMessage, type TurnInput, writeInboxMessage } from "./turn/run.ts";
import type { AgentCore, AgentParts, TurnRequest } from "./turn/turn.ts";

const REMEMBERED_SESSIONS = 500;

export type Agent = Feature<keyof typeof chatMethods> & Pick<AgentParts, "runTurn" | "chats" | "inbox" | "receipts">;

type KeyRequest = Parameters<AgentParts["lifecycle"]["keyFor"]>[0];

type Address = Pick<QueuedMessage, "key" | "status">;

export function createAgent(core: AgentCore, others: Pick<AgentParts, "compaction" | "lifecycle" | "search">): Agent {
  const chats = new Chats(core.events);
  const inbox = new Inbox(core);
  const receipts = new Receipts(core, chats);
  const rejections = new LRUCache<string, Rejections>({ max: REMEMBERED_SESSIONS, memoMethod: noRejections });
  const parts: AgentParts = {
    ...others,
    core,
    chats,
    inbox,
    receipts,
    runTurn,
    findRejections: (key, sessionId) => rejections.memo(`${key} ${sessionId}`),
  };
  // Looking a key up takes a moment, in which a later message must not overtake.
  const inOrder = pLimit(1);

  let recovered: Promise<void> | undefined;

  /** Before any new message, so that those from before a crash keep their place. */
  function recover(): Promise<void> {
    recovered ??= inbox.recover((kept) => core.queues.run(kept.key, () => writeInboxMessage(parts, kept)));
    return recovered;
  }

  function enqueue(ticket: QueuedMessage, work: Work): Submission {
    const { taken, outcome } = submit(core, chats, ticket, work);
    // What closing kept out of the transcript waits for the next run.
    const settled = outcome.then(() => (core.closing.aborted ? undefined : inbox.release(ticket.turnId)));
    return { taken, outcome: Promise.allSettled([settled]).then(() => outcome) };
  }

  async function resolveAddress(wanted: KeyRequest): Promise<Address> {
    const key = await others.lifecycle.keyFor(wanted);
    return { key, status: await readChatStatus(core, key) };
  }

  async function runTurn({ key, signal, turnId = randomUUID(), ...input }: TurnRequest): Promise<TurnOutcome> {
    const { text, source } = input;
    try {
      const { outcome } = await inOrder(async () => {
        await recover();
        const ticket = { ...(await resolveAddress({ key })), turnId, text, signal, verbatim: source === "subagent" };
        return enqueue(ticket, answerMessage(parts, input));
      });
      return await outcome;
    } catch (error) {
      return { key, turnId, status: "failed", reply: "", notices: [], error: toWireError(error) };
    }
  }

  async function answerAtOnce(key: string, turnId: string, reply: Promise<string>): Promise<TurnOutcome> {
    const outcome: TurnOutcome = { key, turnId, status: "command", reply: await reply, notices: [] };
    return chats.end(outcome, await readChatStatus(core, key));
  }

  async function submitMessage(ticket: QueuedMessage, input: TurnInput, wait: boolean): Promise<Submission> {
    const { key, turnId } = ticket;
    const { command, argument = "" } = (input.replaces ? undefined : parseCommand(input.text)) ?? {};
    if (command && command.name !== "/help") requireAllowedSender(core.config, command.name, input);
    if (command && "answer" in command)
      return withoutQueueing(answerAtOnce(key, turnId, command.answer(parts, key, argument, input)));
    const work = command ? command.queue(parts, key, argument, input) : answerMessage(parts, input);
    const isAnsweredEarly = !wait && core.queues.isBusy(key) && !chats.has(key, turnId);
    if (isAnsweredEarly && !command && !input.resumes) await inbox.keep({ ...input, key, turnId });
    return enqueue(ticket, work);
  }

  async function send(
    typed: string | undefined,
    input: TurnInput,
    { turnId = input.messageId ?? randomUUID(), wait }: { turnId?: string; wait: boolean },
  ): Promise<TurnReceipt> {
    const { text, messageId, origin } = input;
    const { key, submission } = await inOrder(async () => {
      await recover();
      const { key, status } = await resolveAddress({ key: typed, origin });
      const start = (): Promise<Submission> => submitMessage({ key, status, turnId, text }, input, wait);
      return { key, submission: await receipts.admit({ key, messageId, text }, start) };
    });
    return acknowledge(submission, { key, turnId, wait });
  }

  const handlers: HandlersOf<typeof chatMethods> = {
    "chat.send": async ({ key, turnId, wait, ...message }) =>
      send(key, { ...message, source: "person" }, { turnId, wait }),
    "chat.edit": ({ key, entryId, text, messageId, ...options }) =>
      send(key, { text, messageId, replaces: entryId, source: "person" }, options),
    async "chat.follow"({ key: typed, messageId }) {
      const key = await inOrder(() => recover().then(() => others.lifecycle.keyFor({ key: typed })));
      return receipts.follow({ key, messageId });
    },
    "chat.resume": ({ key, ...options }) => send(key, { text: "", resumes: true, source: "person" }, options),
    "chat.stop": ({ key, turnId }) =>
      inOrder(async () => ({ stopped: chats.stop(await others.lifecycle.keyFor({ key }), turnId) })),
    async "chat.state"(params) {
      const { key, status } = await resolveAddress(params);
      return chats.state(key, status);
    },
    "chat.commands": async () =>
      COMMANDS.map(({ name, description, argument, choices }) => ({ name, description, argument, choices })),
  };
  return { handlers, start: recover, runTurn, chats, inbox, receipts };
}
