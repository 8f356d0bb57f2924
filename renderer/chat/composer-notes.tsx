import { Clock, X } from "lucide-react";
import type { ReactNode } from "react";
import type { ChatState } from "../../gateway/contract/chat.ts";
import type { WireError } from "../../gateway/contract/errors.ts";
import { useCompaction } from "../compaction/use-compaction.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { PlainText } from "../ui/plain-text.tsx";
import { useSettled } from "../ui/use-settled.ts";
import type { Answer } from "./answers.ts";
import type { Outgoing } from "./draft.ts";

/** Most messages are confirmed sooner, and need no line of their own. */
const SLOW_MS = 700;

function Waiting({ state, text, children }: { state: string; text: string; children?: ReactNode }): ReactNode {
  return (
    <li className="flex min-h-6 items-center gap-2 ps-3 pe-1.5 text-sm text-muted">
      <Clock className="size-3! text-faint" />
      <span className="text-faint">{state}</span>
      <span dir="auto" className="min-w-0 flex-1 truncate">
        {/^\/(new|reset)$/i.test(text) ? "Start afresh, once the reply has ended" : text.slice(0, 300)}
      </span>
      {children}
    </li>
  );
}

interface QueueProps {
  sessionKey: string;
  queued: ChatState["queued"];
  /** Sent from this app or browser, and not yet begun. */
  unconfirmed: Outgoing[];
}

export function Queue({ sessionKey: key, queued, unconfirmed }: QueueProps): ReactNode {
  const stop = useGatewayMutation("chat.stop");
  const onTheirWay = unconfirmed.filter(({ messageId }) => !queued.some(({ turnId }) => turnId === messageId));
  const slowIds = useSettled(onTheirWay.map(({ messageId }) => messageId).join(), SLOW_MS);
  const slow = onTheirWay.filter(({ messageId }) => slowIds.includes(messageId));
  if (queued.length + slow.length === 0) return null;
  return (
    <ol aria-label="Queued messages" className="max-h-28 overflow-y-auto">
      {queued.map(({ turnId, text }) => (
        <Waiting key={turnId} state="Queued" text={text}>
          <IconButton size="small" icon={X} label="Take back" onClick={() => stop.mutate({ key, turnId })} />
        </Waiting>
      ))}
      {slow.map(({ messageId, text }) => (
        <Waiting key={messageId} state="Sending" text={text} />
      ))}
    </ol>
  );
}

interface OutcomeProps {
  sessionKey: string;
  answer: Answer | undefined;
  /** Null while a turn runs. */
  resumable: ChatState["resumable"];
  lastError?: WireError;
  onDismiss(): void;
}

const UNFINISHED = {
  interrupted: { text: "The last turn was interrupted.", action: "Resume" },
  unanswered: { text: "The last message has no reply yet.", action: "Resume" },
  failed: { text: "The last turn failed.", action: "Try again" },
};

/** A command's answer, a failure, and the way to take up an unfinished turn. */
export function Outcome({ sessionKey: key, answer, resumable, lastError, onDismiss }: OutcomeProps): ReactNode {
  const resume = useGatewayMutation("chat.resume", { onMutate: onDismiss });
  const { compact } = useCompaction(key);
  const dismiss = <IconButton size="small" icon={X} label="Dismiss" tooltip={null} onClick={onDismiss} />;
  const failure = answer && "error" in answer ? answer.error : undefined;
  const unfinished = resumable ? UNFINISHED[resumable] : undefined;
  const reason = failure ?? (unfinished && lastError);
  const last = useGatewayQuery("transcript.page", reason && unfinished ? { key, limit: 1 } : undefined).data
    ?.entries[0];
  const shownAbove = last?.kind === "assistant" && last.error === reason?.message;
  const actions = (
    <>
      {reason?.offerDigest && (
        <Button size="small" onClick={() => compact({ useModel: false }).then(onDismiss)}>
          Use an offline summary
        </Button>
      )}
      {unfinished && (
        <Button size="small" busy={resume.isPending} onClick={() => resume.mutate({ key })}>
          {unfinished.action}
        </Button>
      )}
      {failure && dismiss}
    </>
  );
  return (
    <>
      {answer && "reply" in answer && (
        <div role="status" aria-label="Command reply" className="flex rounded-lg border bg-inset py-1 ps-3 pe-1">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
          <div tabIndex={0} className="max-h-[30vh] min-w-0 flex-1 overflow-y-auto py-0.75 text-sm">
            <p className="truncate font-mono text-xs/4.5 text-faint">{answer.command}</p>
            <PlainText text={answer.reply} />
          </div>
          {dismiss}
        </div>
      )}
      {reason ? (
        <ErrorNotice
          error={reason}
          text={shownAbove ? unfinished?.text : undefined}
          tone={failure ? "danger" : "warning"}
          sessionKey={key}
          onCured={onDismiss}
          actions={actions}
        />
      ) : (
        unfinished && (
          <Notice tone={resumable === "unanswered" ? "neutral" : "warning"} actions={actions}>
            {unfinished.text}
          </Notice>
        )
      )}
    </>
  );
}
