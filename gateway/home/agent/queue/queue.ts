import type { TurnOutcome, TurnReceipt } from "../../../contract/chat.ts";
import { fromWireError, GatewayError, toWireError } from "../../../contract/errors.ts";
import type { Core } from "../../../core.ts";
import type { LiveView } from "../stream/live-view.ts";
import { type ChatStatus, type Chats, readChatStatus } from "./chats.ts";

export type Answer = Pick<TurnOutcome, "status" | "reply">;

export interface RunningTurn {
  key: string;
  live: LiveView;
  /** Aborted by Stop. */
  stopped: AbortSignal;
  /** Aborted by Stop, or when the gateway closes. */
  signal: AbortSignal;
  /** Says that the message is safely in the transcript. */
  accepted(): void;
}

/** What runs when a message's turn comes. */
export type Work = (slot: RunningTurn) => Promise<Answer>;

export interface QueuedMessage {
  key: string;
  turnId: string;
  text: string;
  status: ChatStatus;
  /** For a turn that another program runs, whose status does not follow from our config. */
  readStatusAfter?: typeof readChatStatus;
  signal?: AbortSignal;
  /** The outcome goes to a model and not to a screen, so its secrets stay in. */
  verbatim?: boolean;
}

export interface Submission<Outcome = TurnOutcome> {
  /** Resolves once the message is in the transcript, or will have to wait for others. */
  taken: Promise<void>;
  /** Rejects only for a command that answers at once. */
  outcome: Promise<Outcome>;
}

/** For what takes no turn, such as a command that answers at once. */
export function withoutQueueing<Outcome>(outcome: Outcome | Promise<Outcome>): Submission<Outcome> {
  return { taken: new Promise(() => {}), outcome: Promise.resolve(outcome) };
}

/** The answer to the call that submitted a message. Throws if the message was refused. */
export async function acknowledge(
  { taken, outcome }: Submission<TurnOutcome | undefined>,
  { key, turnId, wait }: { key: string; turnId: string; wait: boolean },
): Promise<TurnReceipt> {
  const ended = await (wait ? outcome : Promise.race([taken, outcome]));
  if (ended?.error && ended.unsent !== undefined) throw fromWireError(ended.error);
  return { key, turnId, outcome: ended ?? undefined };
}

/** Puts work in its session's queue at once, so that the order of calls is the order of turns. */
export function submit(
  core: Pick<Core, "sessions" | "ownership" | "models" | "queues" | "closing" | "log">,
  chats: Chats,
  { key, turnId, text, status, readStatusAfter = readChatStatus, ...ticket }: QueuedMessage,
  work: Work,
): Submission {
  if (chats.has(key, turnId)) throw new GatewayError("conflict", "That message has already been sent.");
  const stopped = AbortSignal.any([chats.accept(key, turnId, text, status), ...(ticket.signal ? [ticket.signal] : [])]);
  const signal = AbortSignal.any([stopped, core.closing]);
  let live: LiveView | undefined;
  let unsent: string | undefined = text;
  let take = (): void => {};
  const taken = core.queues.isBusy(key)
    ? Promise.resolve()
    : new Promise<void>((resolve) => {
        take = resolve;
      });

  async function end(result: Answer & Pick<TurnOutcome, "error">): Promise<TurnOutcome> {
    const isRefused = result.status === "failed" || result.status === "stopped";
    const outcome = {
      ...result,
      key,
      turnId,
      notices: live?.turn.notices ?? [],
      unsent: isRefused ? unsent : undefined,
    };
    if (result.error) core.log.warn("a turn failed", { key, code: result.error.code });
    // The outcome matters more than the hints beside it, which `chat.state` can still be asked for.
    const shown = chats.end(outcome, await readStatusAfter(core, key).catch(() => status));
    return ticket.verbatim ? outcome : shown;
  }

  async function run(): Promise<TurnOutcome> {
    live = chats.begin(key, turnId);
    const accepted = (): void => {
      unsent = undefined;
      take();
    };
    const result = await work({ key, live, stopped, signal, accepted }).catch((error) =>
      signal.aborted
        ? { status: "stopped" as const, reply: live?.said ?? "" }
        : { status: "failed" as const, reply: "", error: toWireError(error) },
    );
    live.finish();
    return end(result);
  }

  const outcome = new Promise<TurnOutcome>((resolve) => {
    const withdraw = (): void => resolve(end({ status: "stopped", reply: "" }));
    if (stopped.aborted) return withdraw();
    stopped.addEventListener("abort", withdraw, { once: true });
    void core.queues.run(key, async () => {
      stopped.removeEventListener("abort", withdraw);
      if (!stopped.aborted) resolve(await run());
    });
  });
  return { taken, outcome };
}
