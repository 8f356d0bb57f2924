import { RotateCw } from "lucide-react";
import { type ReactNode, useDeferredValue, useEffect, useState } from "react";
import type { Notice as GatewayNotice, LiveTurn as Turn } from "../../gateway/contract/chat.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useChatState } from "../data/use-chat-state.ts";
import { Markdown } from "../transcript/markdown.tsx";
import { formatModel } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Spinner } from "../ui/progress.tsx";

const THINKING_TAIL = 2000;

function Notices({ notices }: { notices: GatewayNotice[] }): ReactNode {
  return notices
    .filter(({ stateful }) => !stateful)
    .map(({ level, text }, index) => (
      <Notice key={index} tone={level === "warning" ? "warning" : "neutral"}>
        {text}
      </Notice>
    ));
}

function Retry({ at, reason }: NonNullable<Turn["retry"]>): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.ceil((at - now) / 1000);
  return (
    <Notice tone="warning" icon={RotateCw}>
      <p className="line-clamp-3">{reason}</p>
      <p aria-live="off" className="figures font-medium">
        Trying again{seconds > 0 ? ` in ${seconds} s` : "…"}
      </p>
    </Notice>
  );
}

function Running({ turn, opensTurn }: { turn: Turn; opensTurn: boolean }): ReactNode {
  // Parsing Markdown at every word must not hold up typing or scrolling.
  const { text, thinking } = useDeferredValue(turn);
  return (
    <section aria-label="Reply in progress" className="flex flex-col gap-1 pt-2">
      {opensTurn && <p className="-mb-0.5 text-sm/6 font-semibold select-none">Agent</p>}
      <Notices notices={turn.notices} />
      {turn.retry && <Retry key={turn.retry.at} {...turn.retry} />}
      {thinking && (
        <div className="flex max-h-[5lh] flex-col justify-end overflow-clip border-s-2 ps-3 text-sm text-muted">
          <p dir="auto" className="wrap-anywhere whitespace-pre-wrap">
            {thinking.slice(-THINKING_TAIL).trim()}
          </p>
        </div>
      )}
      {text && <Markdown text={text} className="text-md" />}
      <p role="status" className="flex h-6 items-center gap-2 text-sm text-faint">
        {turn.typing && (
          <span role="img" aria-label="The agent is typing">
            <Spinner />
          </span>
        )}
        <span className="truncate">
          {[turn.phase, turn.model && formatModel(turn.model)].filter(Boolean).join(" · ")}
        </span>
      </p>
    </section>
  );
}

/** `opensTurn`: the row above is not the agent's, so the reply needs its name. */
export function LiveTurn({ session, opensTurn }: { session: SessionSummary; opensTurn: boolean }): ReactNode {
  const { running, last } = useChatState(session.key, (state) => state).data ?? {};
  if (running) return <Running turn={running} opensTurn={opensTurn} />;
  if (!last) return null;
  return (
    <div className="flex flex-col gap-1 pt-2 empty:hidden">
      <Notices notices={last.notices} />
    </div>
  );
}
