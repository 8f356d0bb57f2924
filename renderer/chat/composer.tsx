import { useIsMutating, useMutation } from "@tanstack/react-query";
import { Archive, ArrowUp, Square } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { ChatState } from "../../gateway/contract/chat.ts";
import { toWireError, type WireError } from "../../gateway/contract/errors.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { findCommand } from "../../gateway/shared/slash-commands.ts";
import { runCommand, useCommand } from "../commands/registry.ts";
import { useRemote } from "../data/connection.ts";
import { useDraftId, useHomeStatus } from "../data/home.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { useChatState } from "../data/use-chat-state.ts";
import { showSettings } from "../settings/section.ts";
import { ReadOnlyBar } from "../sources/read-only-bar.tsx";
import { saveDrafts, useDrafts } from "../state/drafts.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/progress.tsx";
import { useNow } from "../ui/use-now.ts";
import { type Answer, showAnswer, useAnswers } from "./answers.ts";
import { AttachButton, Attachments, readImages } from "./attachments.tsx";
import { Outcome, Queue } from "./composer-notes.tsx";
import { type Draft, listOutgoing, planDraftChange, readDraft } from "./draft.ts";
import { MessageField } from "./message-field.tsx";
import { useFollowOutbox, useSend } from "./outbox.ts";
import { SessionOptions } from "./session-options.tsx";
import { useImageDrop } from "./use-image-drop.ts";

/** With no remedy, since the composer has the button for it. */
const NO_MODEL: WireError = {
  code: "no-model",
  message: "No model is chosen yet. Add one to chat; compaction and commands work without.",
  remedies: [],
};

const lacksSetup = (answer: Answer | undefined): boolean =>
  !!answer && "error" in answer && answer.error.code === "no-model";

interface ComposerState extends Pick<ChatState, "model" | "thinkingLevel" | "queued" | "resumable"> {
  running: boolean;
  lastError?: WireError;
  /** Of the running turn, or else the last. */
  turnId?: string;
}

function selectStanding({ model, thinkingLevel, queued, resumable, running, last }: ChatState): ComposerState {
  return {
    model,
    thinkingLevel,
    queued,
    resumable,
    running: running !== null,
    lastError: last?.error,
    turnId: (running ?? last)?.turnId,
  };
}

function OpenComposer({ session, draftId }: { session: SessionSummary; draftId: string }): ReactNode {
  const { key } = session;
  const field = useRef<HTMLTextAreaElement>(null);
  const drafts = useDrafts();
  const { text, images } = readDraft(drafts, draftId);
  const outgoing = listOutgoing(drafts, draftId);
  const answer = useAnswers((answers) => answers[draftId]);
  const needsSetup = lacksSetup(answer);
  const chat = useChatState(key, selectStanding).data;
  const commands = useGatewayQuery("chat.commands", {}).data ?? [];
  const send = useSend(session, draftId);
  useFollowOutbox(draftId, chat?.queued);
  const stop = useGatewayMutation("chat.stop");
  const change = (fields: Partial<Draft>): void =>
    void saveDrafts(planDraftChange(useDrafts.getState(), draftId, fields));
  const preparing = useIsMutating({ mutationKey: ["attach", draftId] }) > 0 ? "Preparing the image…" : undefined;
  const offline = useRemote()?.connection === "reconnecting" ? "Wait for the connection to return." : undefined;
  const unready = offline ?? preparing ?? (text.trim() || images.length > 0 ? undefined : "Write a message first.");
  const isCommand = findCommand(text, commands) !== undefined;
  const lacksModel = chat?.model === null && !isCommand;

  // In an empty session there is nothing to do but write, unless the user is only passing through the list.
  const page = useGatewayQuery("transcript.page", session.tokens ? undefined : { key, limit: 1 }).data;
  const empty = page?.entries.length === 0;
  useEffect(() => {
    if (empty && !document.activeElement?.closest("[role=tree], input")) field.current?.focus();
  }, [empty]);

  // The user may come back from Settings with that put right.
  useEffect(
    () => () => {
      if (lacksSetup(useAnswers.getState()[draftId])) showAnswer(draftId, undefined);
    },
    [draftId],
  );

  const nextReset = useGatewayQuery("sessions.lineage", { key }).data?.next?.at ?? Infinity;
  const invitation = nextReset <= useNow() ? "A reset is due: a message starts afresh" : "Message, or / for commands";

  useCommand({
    id: "focusComposer",
    title: "Write a message",
    group: "Go to",
    shortcut: "CmdOrCtrl+L",
    run: () => field.current?.focus(),
  });
  useCommand({
    id: "stopTurn",
    title: "Stop the agent",
    group: "Session",
    shortcut: "CmdOrCtrl+.",
    unavailable: chat?.running ? undefined : "Nothing is running.",
    run: () => stop.mutate({ key }),
  });

  function submit(): void {
    if (unready) return;
    // A command has no use for images, so they wait for the next message.
    send({ text, images: isCommand ? [] : images }, { text: "", images: isCommand ? images : [] });
    field.current?.focus();
  }

  const { mutate: attach } = useMutation({
    mutationKey: ["attach", draftId],
    mutationFn: (files: File[]) => readImages(files, images.length),
    onSuccess: (added) => change({ images: [...readDraft(useDrafts.getState(), draftId).images, ...added] }),
    onError: (error) => showAnswer(draftId, { error: { ...toWireError(error), code: "invalid" } }),
  });
  useImageDrop(attach);

  return (
    <>
      <Outcome
        sessionKey={key}
        answer={needsSetup && chat?.model === null ? { error: NO_MODEL } : answer}
        resumable={chat?.model && !chat.running ? chat.resumable : null}
        lastError={chat?.lastError}
        onDismiss={() => showAnswer(draftId, undefined)}
      />
      <Queue
        sessionKey={key}
        queued={chat?.queued ?? []}
        unconfirmed={outgoing.filter(({ returned, messageId }) => !returned && messageId !== chat?.turnId)}
      />
      <div className="relative rounded-lg border border-line-strong bg-raised has-[textarea:focus]:border-accent">
        <Attachments images={images} onRemove={(index) => change({ images: images.toSpliced(index, 1) })} />
        {!answer && outgoing.some(({ returned }) => returned) && (
          <p role="status" className="px-3 pt-2 text-sm text-faint">
            This was not sent.
          </p>
        )}
        {preparing && (
          <p role="status" className="flex items-center gap-2 px-3 pt-2.5 text-sm text-faint">
            <Spinner /> {preparing}
          </p>
        )}
        <MessageField
          ref={field}
          text={text}
          placeholder={chat?.running ? "Queue another message" : invitation}
          commands={commands}
          onChange={(changed) => change({ text: changed })}
          onSubmit={submit}
          onFiles={attach}
        />
        <div className="flex items-center gap-0.5 px-1.5 pb-1.5">
          <AttachButton onFiles={attach} />
          {chat?.model && <SessionOptions {...chat} sessionKey={key} model={chat.model} commands={commands} />}
          {chat?.model === null && (
            <>
              {!needsSetup && <p className="min-w-0 truncate px-1 text-sm text-faint">No model is chosen yet.</p>}
              <Button size="small" variant="ghost" className="text-accent!" onClick={() => showSettings("Models")}>
                Add a model
              </Button>
            </>
          )}
          <span className="flex-1" />
          {chat?.running && (
            <Button
              size="small"
              icon={Square}
              className="me-1 [&_svg]:size-2.5 [&_svg]:fill-current"
              onClick={() => stop.mutate({ key })}
            >
              Stop
            </Button>
          )}
          <IconButton
            size="small"
            variant={unready || lacksModel ? "secondary" : "primary"}
            icon={ArrowUp}
            label="Send"
            tooltip="Enter sends. Shift+Enter starts a new line."
            unavailable={lacksModel ? NO_MODEL.message : unready}
            onClick={submit}
          />
        </div>
      </div>
    </>
  );
}

export function Composer({ session }: { session: SessionSummary }): ReactNode {
  const home = useHomeStatus();
  const unavailable = useSessionUnavailable("send", session);
  const cannotUnarchive = useSessionUnavailable("organise", session);
  const draftId = useDraftId(session.key);
  let content = home && <OpenComposer session={session} draftId={draftId} />;
  if (unavailable) content = <ReadOnlyBar session={session} reason={unavailable} />;
  else if (session.archived) {
    const unarchive = (
      <Button size="small" unavailable={cannotUnarchive} onClick={() => runCommand("toggleArchive")}>
        Unarchive
      </Button>
    );
    content = (
      <Notice icon={Archive} actions={unarchive}>
        This session is archived, and takes no messages.
      </Notice>
    );
  }
  return (
    <section aria-label="Composer" className="mx-auto flex w-full max-w-215 shrink-0 flex-col gap-1.5 px-3 pt-1 pb-3">
      {content}
    </section>
  );
}
