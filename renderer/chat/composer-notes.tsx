import { Clock, X } from "lucide-react";
import type { ReactNode } from "react";
import type { ChatState } from "../../gateway/contract/chat.ts";
import { useCompaction } from "../compaction/use-compaction.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { showSettings } from "../settings/section.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { PlainText } from "../ui/plain-text.tsx";
import type { Draft } from "./drafts.ts";

export function Queue({ sessionKey: key, queued }: { sessionKey: string; queued: ChatState["queued"] }): ReactNode {
  const stop = useGatewayMutation("chat.stop");
  if (queued.length === 0) return null;
  return (
    <ol aria-label="Queued messages" className="max-h-28 overflow-y-auto">
      {queued.map(({ turnId, text }) => (
        <li key={turnId} className="flex items-center gap-2 ps-3 pe-1.5 text-sm text-muted">
          <Clock className="size-3! text-faint" />
          <span className="text-faint">Queued</span>
          <span dir="auto" className="min-w-0 flex-1 truncate">
            {text.slice(0, 300)}
          </span>
          <IconButton size="small" icon={X} label="Take back" onClick={() => stop.mutate({ key, turnId })} />
        </li>
      ))}
    </ol>
  );
}

interface OutcomeProps {
  sessionKey: string;
  answer: Draft["answer"];
  /** Null while a turn runs. */
  resumable: ChatState["resumable"];
  lastError?: string;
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
  const failure = answer?.failed ? answer : undefined;
  const unfinished = resumable ? UNFINISHED[resumable] : undefined;
  const reason = failure?.text ?? lastError;
  const last = useGatewayQuery("transcript.page", reason && unfinished ? { key, limit: 1 } : undefined).data
    ?.entries[0];
  const shownAbove = last?.kind === "assistant" && last.error === reason;
  const actions = (
    <>
      {failure?.offerDigest && (
        <Button size="small" onClick={() => compact({ useModel: false }).then(onDismiss)}>
          Use a local digest
        </Button>
      )}
      {failure?.needsSetup && (
        <Button size="small" onClick={() => showSettings("Models")}>
          Model settings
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
      {answer && !answer.failed && (
        <div role="status" aria-label="Command reply" className="flex rounded-lg border bg-inset py-1 ps-3 pe-1">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
          <div tabIndex={0} className="max-h-[30vh] min-w-0 flex-1 overflow-y-auto py-0.75 text-sm">
            <p className="truncate font-mono text-xs/4.5 text-faint">{answer.command}</p>
            <PlainText text={answer.text} />
          </div>
          {dismiss}
        </div>
      )}
      {(failure || unfinished) && (
        <Notice tone={failure ? "danger" : "warning"} actions={actions}>
          <p className="line-clamp-6 whitespace-pre-line">{(!shownAbove && reason) || unfinished?.text}</p>
        </Notice>
      )}
    </>
  );
}
