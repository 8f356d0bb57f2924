import { useEffect, useRef } from "react";
import type { TurnOutcome } from "../../gateway/contract/chat.ts";
import { toWireError, type WireError } from "../../gateway/contract/errors.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useGateway, useRemote } from "../data/connection.ts";
import { onChatEvent } from "../data/use-chat-state.ts";
import { revealEntry } from "../state/view.ts";
import { type Attachment, changeDraft, type Draft, joinTexts } from "./drafts.ts";

function failure({ code, message, offerDigest }: WireError): Draft["answer"] {
  return code === "cancelled"
    ? undefined
    : { text: message, failed: true, offerDigest, needsSetup: code === "no-model" };
}

/** Gives the function that sends a message. One that does not reach the transcript returns to the draft. */
export function useSend(session: SessionSummary, draftId: string): (text: string, images?: Attachment[]) => void {
  const { key } = session;
  const gateway = useGateway();
  const reconnecting = useRemote()?.connection === "reconnecting";
  // A dropped connection must not cost the user the conversation that they are looking at.
  const reconnected = useRef(false);
  useEffect(() => {
    if (reconnecting) reconnected.current = true;
  }, [reconnecting]);

  async function send(text: string, images: Attachment[] = []): Promise<void> {
    // `randomUUID` is missing from a page served over plain HTTP.
    const turnId = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const sessionId = reconnected.current ? session.sessionId : undefined;
    let begun = false;

    function stopWaiting(): void {
      changeDraft(draftId, ({ waiting: { [turnId]: _sent, ...waiting } }) => ({ waiting }));
    }
    function giveBack(): void {
      changeDraft(draftId, (draft) => ({ text: joinTexts(text, draft.text), images: [...images, ...draft.images] }));
    }
    function settle({ status, reply, error, unsent }: TurnOutcome): void {
      if (unsent !== undefined) giveBack();
      if (status === "command") changeDraft(draftId, () => ({ answer: { text: reply, command: text } }));
      else if (error) changeDraft(draftId, () => ({ answer: failure(error) }));
      if (sessionId && status !== "command" && unsent === undefined) reconnected.current = false;
    }

    changeDraft(draftId, ({ waiting }) => ({ waiting: { ...waiting, [turnId]: text }, answer: undefined }));
    revealEntry(undefined);
    const stopListening = onChatEvent(gateway, key, (event) => {
      if (begun || event.type !== "chat.state" || event.state.running?.turnId !== turnId) return;
      begun = true;
      stopWaiting();
    });
    try {
      const { outcome } = await gateway.call("chat.send", { key, sessionId, text, images, turnId, wait: true });
      if (outcome) settle(outcome);
    } catch (caught) {
      const error = toWireError(caught);
      // The turn goes on without us, and shows again once we are back.
      if (begun && error.code === "disconnected") return;
      giveBack();
      changeDraft(draftId, () => ({ answer: failure(error) }));
    } finally {
      stopListening();
      stopWaiting();
    }
  }
  return (text, images) => void send(text, images);
}
