import { useEffect, useRef } from "react";
import type { ChatState, Delivery } from "../../gateway/contract/chat.ts";
import { toWireError } from "../../gateway/contract/errors.ts";
import type { GatewayClient } from "../../gateway/contract/gateway.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useGateway, useRemote } from "../data/connection.ts";
import { type Drafts, saveDrafts, useDrafts } from "../state/drafts.ts";
import { revealEntry } from "../state/view.ts";
import { showAnswer } from "./answers.ts";
import { type Draft, editDraftId, listOutgoing, type Outgoing, outboxId, planDraftChange } from "./draft.ts";

const ASK_AGAIN_MS = 1000;

/** By message id: whether this page has a call open about it, or has lost that call. */
const calls = new Map<string, "open" | "lost">();

function settle(message: Outgoing, sent: boolean): void {
  const { messageId, draftId, replaces } = message;
  const id = outboxId(messageId);
  calls.delete(messageId);
  // Another tab may have settled it first.
  if (!useDrafts.getState()[id]) return;
  if (!sent) void saveDrafts({ [id]: { ...message, returned: true } });
  else void saveDrafts({ [id]: undefined, ...(replaces && { [editDraftId(draftId, replaces)]: undefined }) });
}

function report(message: Outgoing, { sent, outcome }: Delivery): void {
  settle(message, sent);
  if (outcome?.status === "command") showAnswer(message.draftId, { command: message.text, reply: outcome.reply });
  else if (outcome?.error) showAnswer(message.draftId, { error: outcome.error });
}

interface SendOptions {
  /** Stored in one step with the message, so that it is never in both places or in neither. */
  alongside?: Drafts;
  sessionId?: string;
}

/** Returns whether a turn was taken. A message is never sent again: if the answer is lost, the gateway is asked. */
export async function sendMessage(
  gateway: GatewayClient,
  written: Omit<Outgoing, "messageId" | "sentAt">,
  { alongside, sessionId }: SendOptions = {},
): Promise<boolean> {
  // `randomUUID` is missing from a page served over plain HTTP.
  const messageId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const message = { ...written, messageId, sentAt: Date.now() };
  const { key, draftId, text, images, replaces } = message;
  calls.set(messageId, "open");
  showAnswer(draftId, undefined);
  revealEntry(undefined);
  await saveDrafts({ ...alongside, [outboxId(messageId)]: message });
  try {
    const params = { key, text, messageId, wait: true };
    const { outcome } = await (replaces
      ? gateway.call("chat.edit", { ...params, entryId: replaces })
      : gateway.call("chat.send", { ...params, images, sessionId }));
    const sent = outcome?.unsent === undefined;
    report(message, { sent, outcome });
    return sent && outcome?.status !== "command";
  } catch (caught) {
    const error = toWireError(caught);
    if (error.code === "disconnected") calls.set(messageId, "lost");
    else {
      settle(message, false);
      showAnswer(draftId, { error });
    }
    return false;
  }
}

function follow(gateway: GatewayClient, message: Outgoing): void {
  const { key, messageId } = message;
  calls.set(messageId, "open");
  gateway.call("chat.follow", { key, messageId }).then(
    (delivery) => report(message, delivery),
    () => calls.set(messageId, "lost"),
  );
}

/** Asks what became of messages whose answers were lost to a reload, a crash, a dropped link or a closed tab. */
export function useFollowOutbox(draftId: string, queued: ChatState["queued"] | undefined): void {
  const gateway = useGateway();
  const reconnecting = useRemote()?.connection === "reconnecting";
  useEffect(() => {
    if (reconnecting) return;
    followWhere(gateway, draftId, (messageId) => calls.get(messageId) !== "open");
    // A message that appears from now on is another tab's, and asking too early would withdraw it.
    const timer = setInterval(followWhere, ASK_AGAIN_MS, gateway, draftId, (id: string) => calls.get(id) === "lost");
    return () => clearInterval(timer);
  }, [gateway, draftId, reconnecting]);
  // Once it is queued, it can be taken back here.
  useEffect(() => {
    followWhere(gateway, draftId, (id) => !calls.has(id) && queued?.some(({ turnId }) => turnId === id) === true);
  }, [gateway, draftId, queued]);
}

function followWhere(gateway: GatewayClient, draftId: string, isWanted: (messageId: string) => boolean): void {
  for (const message of listOutgoing(useDrafts.getState(), draftId)) {
    if (!message.returned && isWanted(message.messageId)) follow(gateway, message);
  }
}

/** Gives the function that sends a message from the composer, and leaves `rest` there. */
export function useSend({ key, sessionId }: SessionSummary, draftId: string): (message: Draft, rest: Draft) => void {
  const gateway = useGateway();
  const reconnecting = useRemote()?.connection === "reconnecting";
  // A dropped connection must not cost the user the conversation that they are looking at.
  const reconnected = useRef(false);
  useEffect(() => {
    if (reconnecting) reconnected.current = true;
  }, [reconnecting]);

  return async (message, rest) => {
    const keepsSession = reconnected.current;
    const alongside = planDraftChange(useDrafts.getState(), draftId, rest);
    const options = { alongside, sessionId: keepsSession ? sessionId : undefined };
    if ((await sendMessage(gateway, { ...message, key, draftId }, options)) && keepsSession)
      reconnected.current = false;
  };
}
