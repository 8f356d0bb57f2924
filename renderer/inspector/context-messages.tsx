import { keepPreviousData } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { ChevronLeft, Copy, LocateFixed } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { ContextMessageView } from "../../gateway/contract/context.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { scrollToEntry } from "../state/view.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { formatTokens } from "../ui/format.ts";
import { PlainText } from "../ui/plain-text.tsx";
import { Loaded } from "../ui/states.tsx";
import { copyText } from "../ui/toast.tsx";

const ROW_HEIGHT = 68;
const PREVIEW_CHARACTERS = 240;
/** More than the largest window holds. */
const READ_CHARACTERS = 8_000_000;

const ROLES: Record<string, string> = {
  user: "User",
  assistant: "Agent",
  toolResult: "Tool result",
  compactionSummary: "Summary",
  branchSummary: "Summary of a branch",
  bashExecution: "Shell command",
  custom: "Note",
};

function Heading({ message: { role, tokens, omitted, shortened } }: { message: ContextMessageView }): ReactNode {
  return (
    <span className="flex w-full min-w-0 gap-2">
      <span className="shrink-0 font-medium">{ROLES[role] ?? role}</span>
      <span title={omitted} className="flex-1 truncate text-warning">
        {omitted ? `Left out: ${omitted}` : shortened && "Shortened to fit"}
      </span>
      <span className="figures text-faint">{formatTokens(tokens, "estimated")}</span>
    </span>
  );
}

function WholeMessage({ message }: { message: ContextMessageView }): ReactNode {
  const { entryId, text, omittedChars } = message;
  return (
    <>
      <div className="flex h-9 shrink-0 items-center gap-1 border-b ps-4 pe-2 text-sm">
        <Heading message={message} />
        <IconButton size="small" icon={LocateFixed} label="Show in transcript" onClick={() => scrollToEntry(entryId)} />
        <IconButton size="small" icon={Copy} label="Copy text" onClick={() => copyText(text)} />
      </div>
      <figure
        aria-label="Text of the message"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto px-4 py-3 text-sm -outline-offset-2 select-text"
      >
        <PlainText text={text} />
        {omittedChars && <p className="mt-2 text-faint">It has {formatCount(omittedChars, "more character")}.</p>}
      </figure>
    </>
  );
}

function MessageList({
  messages,
  onOpen,
}: {
  messages: ContextMessageView[];
  onOpen(entryId: string): void;
}): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: messages.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  });
  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
      <ol aria-label="Messages in context" className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const message = messages[index] as ContextMessageView;
          const { entryId, text, omitted } = message;
          return (
            <li key={index} className="absolute inset-x-0 border-b" style={{ top: start, height: ROW_HEIGHT }}>
              <button
                type="button"
                className="flex size-full flex-col px-4 py-1.5 text-start text-sm -outline-offset-2 hover:bg-hover"
                onClick={() => onOpen(entryId)}
              >
                <Heading message={message} />
                <span
                  dir="auto"
                  className={clsx("line-clamp-2 w-full wrap-anywhere text-faint", omitted && "line-through")}
                >
                  {text}
                </span>
              </button>
            </li>
          );
        })}
      </ol>
    </div>
  );
}

interface ContextMessagesProps {
  address: TranscriptAddress;
  at?: string;
  onClose(): void;
}

function BackBar({ to, onBack, children }: { to: string; onBack(): void; children?: ReactNode }): ReactNode {
  return (
    <div className="flex h-9 shrink-0 items-center justify-between border-b ps-1.5 pe-4 text-sm text-faint">
      <Button variant="ghost" size="small" icon={ChevronLeft} autoFocus onClick={onBack}>
        {to}
      </Button>
      {children}
    </div>
  );
}

function OpenMessage({ address, at, entryId, onClose }: ContextMessagesProps & { entryId: string }): ReactNode {
  const params = { ...address, at, only: entryId, maxChars: READ_CHARACTERS };
  const query = useGatewayQuery("context.messages", params, { gcTime: 0 });
  return (
    <div className="absolute inset-0 flex flex-col">
      <BackBar to="Messages" onBack={onClose} />
      <Loaded query={query}>
        {({ messages: [message] }) =>
          message ? (
            <WholeMessage message={message} />
          ) : (
            <p className="px-4 py-3 text-sm text-faint">This message is no longer in the context.</p>
          )
        }
      </Loaded>
    </div>
  );
}

function describeCount(messages: ContextMessageView[]): string {
  const leftOut = messages.filter(({ omitted }) => omitted).length;
  return formatCount(messages.length - leftOut, "message") + (leftOut > 0 ? `, ${leftOut} left out` : "");
}

/** The request itself, message by message. Each opens to its whole text. */
export function ContextMessages({ address, at, onClose }: ContextMessagesProps): ReactNode {
  const params = { ...address, at, maxChars: PREVIEW_CHARACTERS };
  const query = useGatewayQuery("context.messages", params, { placeholderData: keepPreviousData, gcTime: 0 });
  const [opened, setOpened] = useState<{ entryId: string; at?: string; opener: Element | null }>();
  const shown = opened?.at === at ? opened : undefined;

  function close(): void {
    flushSync(() => setOpened(undefined));
    (shown?.opener as HTMLElement | null)?.focus();
  }

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      {/* It stays laid out, so that its place is kept. */}
      <div className={clsx("flex min-h-0 flex-1 flex-col", shown && "invisible")}>
        <BackBar to="Overview" onBack={onClose}>
          {query.data && `${describeCount(query.data.messages)}${at ? " at the selected entry" : ""}`}
        </BackBar>
        <Loaded query={query}>
          {({ messages }) => (
            <MessageList
              messages={messages}
              onOpen={(entryId) => setOpened({ entryId, at, opener: document.activeElement })}
            />
          )}
        </Loaded>
      </div>
      {shown && <OpenMessage address={address} at={at} entryId={shown.entryId} onClose={close} />}
    </div>
  );
}
