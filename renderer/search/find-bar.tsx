import { keepPreviousData } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { MAX_QUERY_CHARS } from "../../gateway/contract/constants.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { FindResult } from "../../gateway/contract/search.ts";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { useCommand } from "../commands/registry.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openSession, setHighlight } from "../state/view.ts";
import { IconButton } from "../ui/button.tsx";
import { Spinner } from "../ui/progress.tsx";
import { useSettled } from "../ui/use-settled.ts";

type Match = FindResult["matches"][number];

const SETTLE_MS = 120;

export function FindBar({ address: { key } }: { address: TranscriptAddress }): ReactNode {
  /** A new object at each request, which takes the focus again. */
  const [request, setRequest] = useState<{ opener: Element | null }>();
  const [text, setText] = useState("");

  function open(): void {
    const selection = getSelection()?.toString().trim();
    if (selection && !selection.includes("\n")) setText(selection.slice(0, MAX_QUERY_CHARS));
    setRequest({ opener: request?.opener ?? document.activeElement });
  }

  function close(): void {
    if (request?.opener instanceof HTMLElement) request.opener.focus({ preventScroll: true });
    setRequest(undefined);
    setHighlight(undefined);
  }

  useCommand({ id: "find", title: "Find in this session", group: "Go to", run: open });
  return request && <OpenFindBar sessionKey={key} request={request} typed={text} onType={setText} onClose={close} />;
}

interface OpenFindBarProps {
  sessionKey: string;
  request: object;
  typed: string;
  onType(text: string): void;
  onClose(): void;
}

function OpenFindBar({ sessionKey: key, request, typed, onType, onClose }: OpenFindBarProps): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  const [seeker] = useState(() => String(Math.random()));
  const text = useSettled(typed.trim(), SETTLE_MS);
  const { data, error, isPlaceholderData, isPending } = useGatewayQuery(
    "search.find",
    { key, text, seeker },
    { placeholderData: keepPreviousData, gcTime: 0, refreshOn: ["transcript.changed"] },
  );
  const ready = !isPlaceholderData && !isPending;
  const matches = data?.matches ?? [];
  // The match itself is kept, not its number, since new messages renumber them.
  const [shown, setShown] = useState<Match>();
  const at = matches.findIndex(
    (match) => match.entryId === shown?.entryId && match.transcriptId === shown.transcriptId,
  );

  function show(match: Match | undefined): void {
    setShown(match);
    // In quotes, so that only the whole text is marked.
    if (match) openSession({ key, ...match, highlight: `"${text}"` });
    else setHighlight(undefined);
  }

  function step(by: number): void {
    if (ready) show(matches.at((Math.max(at, by > 0 ? -1 : 0) + by) % matches.length));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") onClose();
    else if (event.key === "Enter" && event.target === field.current) step(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  }

  const answered = ready ? text : undefined;
  const showFirst = useEffectEvent(() => show(matches[at] ?? matches[0]));
  useEffect(() => {
    if (answered !== undefined) showFirst();
  }, [answered]);
  useEffect(() => {
    if (request) field.current?.focus();
    field.current?.select();
  }, [request]);

  const total = `${formatNumber(matches.length)}${data?.more ? "+" : ""}`;
  const count = matches.length > 0 ? `${formatNumber(Math.max(at, 0) + 1)} of ${total}` : "No matches";
  const none = matches.length === 0;
  return (
    <search onKeyDown={onKeyDown} className="flex h-9 shrink-0 items-center gap-1 border-b bg-panel ps-4 pe-2">
      <Search className="me-1 text-faint" />
      <input
        ref={field}
        dir="auto"
        spellCheck={false}
        aria-label="Find in this session"
        placeholder="Find in this session, from the newest message back"
        maxLength={MAX_QUERY_CHARS}
        value={typed}
        onChange={(event) => onType(event.target.value)}
        className="h-full min-w-0 flex-1 outline-none"
      />
      {text && !ready && <Spinner />}
      <span role="status" className="figures max-w-1/2 truncate px-1 text-sm text-muted">
        {error?.message ?? (text && ready && count)}
      </span>
      <IconButton size="small" icon={ChevronUp} label="Earlier match" disabled={none} onClick={() => step(1)} />
      <IconButton size="small" icon={ChevronDown} label="Later match" disabled={none} onClick={() => step(-1)} />
      <IconButton size="small" icon={X} label="Close find" onClick={onClose} />
    </search>
  );
}
