import { replaceEqualDeep } from "@tanstack/react-query";
import { ListFilter } from "lucide-react";
import { type ReactNode, useCallback, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useCommand } from "../commands/registry.ts";
import { layOut } from "../data/listing.ts";
import { usePreferences } from "../state/preferences.ts";
import { openPlace } from "../state/view.ts";
import { ErrorState, LoadingState } from "../ui/states.tsx";
import { SessionList } from "./session-list.tsx";
import { useFirstSession } from "./use-first-session.ts";
import { useListing, type Viewpoint } from "./use-listing.ts";
import { useOpenedRow } from "./use-opened-row.ts";

const ALL_OPEN = { pinned: true, recent: true, automated: true, archived: true };

/** The filter and the list of sessions. */
export function SessionBrowser(): ReactNode {
  const [filter, setFilter] = useState("");
  const [viewpoint, setViewpoint] = useState<Viewpoint>({});
  const openGroups = usePreferences((preferences) => (filter.trim() ? ALL_OPEN : preferences.openGroups));
  const { query, listing } = useListing(filter.trim(), openGroups, viewpoint);
  const sections = useMemo(() => listing && layOut(listing, openGroups), [listing, openGroups]);
  const onViewpoint = useCallback((next: Viewpoint) => setViewpoint((last) => replaceEqualDeep(last, next)), []);
  const field = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  useFirstSession(filter ? undefined : query.data);
  const openedRow = useOpenedRow({
    sections,
    settled: !query.isPlaceholderData,
    filter: filter.trim(),
    clearFilter: () => changeFilter(""),
  });

  useCommand({
    id: "filterSessions",
    title: "Filter sessions",
    group: "Go to",
    shortcut: "CmdOrCtrl+Shift+F",
    run: () => {
      flushSync(() => usePreferences.setState({ sidebarOpen: true }));
      field.current?.select();
    },
  });

  function changeFilter(text: string): void {
    setFilter(text);
    setViewpoint({});
    list.current?.scrollTo({ top: 0 });
  }

  function enterList(): void {
    const first = sections?.[0]?.sessions[0];
    if (filter && first) openPlace({ key: first.key });
    list.current?.focus();
  }

  return (
    <>
      <label className="mx-2 mt-0.5 flex h-7 shrink-0 items-center gap-2 rounded-md border bg-canvas px-2 -outline-offset-1 outline-accent focus-within:outline-2">
        <ListFilter className="text-faint" />
        <input
          ref={field}
          dir="auto"
          aria-label="Filter sessions"
          placeholder="Filter"
          spellCheck={false}
          maxLength={500}
          value={filter}
          className="min-w-0 flex-1 outline-none"
          onChange={(event) => changeFilter(event.target.value)}
          onKeyDown={({ key, nativeEvent }) => {
            if (nativeEvent.isComposing) return;
            if (key === "Escape") changeFilter("");
            if (key === "ArrowDown" || key === "Enter") enterList();
          }}
        />
      </label>
      {!sections && (query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <LoadingState />)}
      {sections?.length === 0 && (
        <p role="status" className="flex-1 px-4 py-6 text-center text-sm wrap-anywhere text-faint">
          {filter ? `No session matches “${filter}”.` : "No sessions yet."}
        </p>
      )}
      {!!sections?.length && (
        <SessionList ref={list} sections={sections} openedRow={openedRow} onViewpoint={onViewpoint} />
      )}
    </>
  );
}
