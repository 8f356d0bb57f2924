import { keepPreviousData } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { ChevronLeft } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { ContextMessageView } from "../../gateway/contract/context.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { scrollToEntry } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { formatCount, formatTokens } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";

const ROW_HEIGHT = 68;
const PREVIEW_CHARACTERS = 240;

const ROLES: Record<string, string> = {
  user: "User",
  assistant: "Agent",
  toolResult: "Tool result",
  compactionSummary: "Summary and ledger",
  branchSummary: "Summary of a branch",
  bashExecution: "Shell command",
  custom: "Note",
};

function MessageList({ messages }: { messages: ContextMessageView[] }): ReactNode {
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
          const { entryId, role, tokens, text, omitted } = messages[index] as ContextMessageView;
          return (
            <li key={index} className="absolute inset-x-0 border-b" style={{ top: start, height: ROW_HEIGHT }}>
              <button
                type="button"
                className="flex size-full flex-col px-4 py-1.5 text-start text-sm -outline-offset-2 hover:bg-hover"
                onClick={() => scrollToEntry(entryId)}
              >
                <span className="flex w-full gap-2">
                  <span className="shrink-0 font-medium">{ROLES[role] ?? role}</span>
                  <span title={omitted} className="flex-1 truncate text-warning">
                    {omitted && `Left out: ${omitted}`}
                  </span>
                  <span className="figures text-faint">{formatTokens(tokens, "estimated")}</span>
                </span>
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

/** The request itself, message by message. */
export function ContextMessages({ address, at, onClose }: ContextMessagesProps): ReactNode {
  const params = { ...address, at, maxChars: PREVIEW_CHARACTERS };
  const query = useGatewayQuery("context.messages", params, { placeholderData: keepPreviousData, gcTime: 0 });
  return (
    <>
      <div className="flex h-9 shrink-0 items-center justify-between border-b ps-1.5 pe-4 text-sm text-faint">
        <Button variant="ghost" size="small" icon={ChevronLeft} autoFocus onClick={onClose}>
          Overview
        </Button>
        {query.data && `${formatCount(query.data.messages.length, "message")}${at ? " at the selected entry" : ""}`}
      </div>
      <Loaded query={query}>{({ messages }) => <MessageList messages={messages} />}</Loaded>
    </>
  );
}
