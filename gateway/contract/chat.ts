import { z } from "zod";
import { MAX_MESSAGE_CHARS } from "./constants.ts";
import type { WireError } from "./errors.ts";
import { identifier, method, noParams, returns, sessionParams } from "./method.ts";

const MAX_IMAGES = 10;

/** Where a message came from, which decides its session. */
export const messageOrigin = z.strictObject({
  agentId: identifier.optional(),
  channel: identifier,
  account: identifier.optional(),
  /** The sender's id. */
  peer: identifier.optional(),
  /** The sender's name. */
  sender: identifier.optional(),
  group: identifier.optional(),
  groupKind: z.enum(["group", "channel", "room"]).optional(),
  thread: identifier.optional(),
});
export type MessageOrigin = z.output<typeof messageOrigin>;

/** A word from the gateway to the user. It is no part of the transcript. */
export interface Notice {
  level: "info" | "warning";
  text: string;
  /** The window shows this from the session's state, for as long as it is true. */
  stateful?: boolean;
}

export interface TurnOutcome {
  turnId: string;
  key: string;
  /** "silent": the agent chose not to reply. "withheld": the send policy denies delivery. */
  status: "replied" | "silent" | "withheld" | "command" | "stopped" | "failed";
  /** What was delivered, or a command's answer in plain lines. */
  reply: string;
  error?: WireError;
  /** The message, when it never reached the transcript: offer it back to the user. */
  unsent?: string;
  notices: Notice[];
}

export interface LiveTurn {
  turnId: string;
  /** In words for the user, such as "Waiting for the model" or "Running read". */
  phase: string;
  model?: string;
  /** The answer in progress. It is emptied once that message is in the transcript. */
  text: string;
  thinking: string;
  /** False while the reply could still be a silent one: show no typing indicator. */
  typing: boolean;
  /** Set while waiting to try the model again. */
  retry?: { at: number; reason: string };
  notices: Notice[];
}

export interface ChatState {
  /** Rises with every event of this gateway; ignore an event whose `revision` is not above the state's. */
  revision: number;
  /** Null: no model is chosen, so say how to add one. */
  model: string | null;
  thinkingLevel: string;
  running: LiveTurn | null;
  /** Messages waiting their turn, oldest first. They are not in the transcript yet. */
  queued: { turnId: string; text: string }[];
  /** The last turn was cut off by a crash, failed, or has no reply on this branch; `chat.resume` takes it up. */
  resumable: "interrupted" | "failed" | "unanswered" | null;
  /** How the last turn or command of this run of the gateway ended, until the next begins. */
  last: TurnOutcome | null;
}

export interface TurnReceipt {
  key: string;
  turnId: string;
  /** Present with `wait`, and for a command that answers at once. A repeat of an older message has none. */
  outcome?: TurnOutcome;
}

export interface Delivery {
  /** False: the message is its sender's again, and this gateway will not act on it. */
  sent: boolean;
  /** How its turn ended, if that is still known. */
  outcome?: TurnOutcome;
}

export interface SlashCommand {
  /** With its slash. */
  name: string;
  description: string;
  /** A hint for what follows, such as "focus". */
  argument?: string;
  choices?: string[];
}

const turnOptions = {
  /** Chosen by the caller, to recognise the turn's events before the answer to this call arrives. */
  turnId: identifier.optional(),
  /** Answer when the turn has ended, not when it is accepted. */
  wait: z.boolean().default(false),
};
const message = {
  /** Chosen by the caller. A message that is sent again under its id is taken once. It is the default `turnId`. */
  messageId: identifier.optional(),
  text: z.string().max(MAX_MESSAGE_CHARS, "A message may have 8,000,000 characters at most."),
  images: z
    .array(
      z.strictObject({
        mimeType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
        data: z.base64().max(7_000_000),
      }),
    )
    .max(MAX_IMAGES, `A message can hold ${MAX_IMAGES} images.`)
    .default([]),
};

export const chatMethods = {
  /**
   * Queues a message or runs a slash command. With no key the origin decides, and with neither it is the main session.
   * A new key starts a session. Rejects, having written nothing, on `no-model`, `needs-trust`, `too-large` and the like.
   */
  "chat.send": method(
    () =>
      z.strictObject({
        key: identifier.optional(),
        origin: messageOrigin.optional(),
        /** Given on the first send after reconnecting: keeps this session although a reset is due. */
        sessionId: identifier.optional(),
        ...message,
        ...turnOptions,
      }),
    returns<TurnReceipt>(),
  ),
  /** Sends new text in place of an earlier message of the user's, on a new branch. Its images are kept. */
  "chat.edit": method(
    () =>
      sessionParams.extend({ entryId: identifier, text: message.text, messageId: message.messageId, ...turnOptions }),
    returns<TurnReceipt>(),
  ),
  /** For a sender that got no answer: says what became of its message, once that message's turn has ended. */
  "chat.follow": method(() => sessionParams.extend({ messageId: identifier }), returns<Delivery>()),
  /** Calls the model again for a turn that did not finish. No finished tool call runs twice. */
  "chat.resume": method(() => sessionParams.extend(turnOptions), returns<TurnReceipt>()),
  /** Stops the running turn, or withdraws the queued message named. Other queued messages go on. */
  "chat.stop": method(() => sessionParams.extend({ turnId: identifier.optional() }), returns<{ stopped: boolean }>()),
  /** Also answers for a key that has no session yet. */
  "chat.state": method(() => sessionParams, returns<ChatState>()),
  "chat.commands": method(() => noParams, returns<SlashCommand[]>()),
};

export type ChatEvent =
  /** Add to the end of `running.text` or `running.thinking`. */
  | { type: "chat.delta"; key: string; revision: number; turnId: string; part: "text" | "thinking"; delta: string }
  /** Anything else changed; this replaces the state. */
  | { type: "chat.state"; key: string; state: ChatState };
