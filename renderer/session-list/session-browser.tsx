import { replaceEqualDeep } from "@tanstack/react-query";
import { ListFilter } from "lucide-react";
import { type ReactNode, useCallback, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { SessionOrder } from "../../gateway/contract/sessions.ts";
import { useCommand } from "../commands/registry.ts";
import { layOut } from "../data/listing.ts";
import { useSources } from "../data/sources.ts";
import { narrowToOffered, type SourceFilter } from "../sources/source-filter.ts";
import { SourceNotes } from "../sources/source-notes.tsx";
import { SourcePicker } from "../sources/source-picker.tsx";
import { usePreferences } from "../state/preferences.ts";
import { openSession } from "../state/view.ts";
import { ErrorState, LoadingState } from "../ui/states.tsx";
import { usePainted } from "../ui/use-painted.ts";
import { SessionList } from "./session-list.tsx";
import { SortMenu } from "./sort-menu.tsx";
import { useFirstSession } from "./use-first-session.ts";
import { type GroupOffsets, useListing } from "./use-listing.ts";
import { useOpenedRow } from "./use-opened-row.ts";
import { useSubtrees } from "./use-subtrees.ts";

const ALL_OPEN = { pinned: true, recent: true, automated: true, archived: true };

/** The filter and the list of sessions. */
export function SessionBrowser({ onPainted }: { onPainted(isPainted: boolean): void }): ReactNode {
  const [filter, setFilter] = useState("");
  const [chosen, setChosen] = useState<SourceFilter>({});
  const [sort, setSort] = useState<SessionOrder>("recency");
  const sources = useSources();
  const selection = narrowToOffered(sources, chosen);
  const scope = { ...selection, filter: filter.trim(), ...(sort !== "recency" && { sort }) };
  const isReading = sources.some(({ reading }) => reading);
  const [offsets, setOffsets] = useState<GroupOffsets>({});
  const openGroups = usePreferences((preferences) => (filter.trim() ? ALL_OPEN : preferences.openGroups));
  const { query, listing } = useListing(scope, openGroups, offsets);
  const { subtrees, ...unfolding } = useSubtrees(scope);
  const sections = useMemo(() => listing && layOut(listing, openGroups, subtrees), [listing, openGroups, subtrees]);
  // Rows that arrive after the window is drawn are drawn in slices. So are the first of a list that is still being read.
  const mayDrawRows = usePainted(true) || (sources.length > 0 && !isReading);
  const isListDue = useDeferredValue(Boolean(sections?.length) && mayDrawRows);
  const areRowsPainted = usePainted(isListDue);
  const isPainted = usePainted(!query.isPending && !sections?.length) || areRowsPainted;
  useEffect(() => onPainted(isPainted), [onPainted, isPainted]);
  const onOffsets = useCallback((next: GroupOffsets) => setOffsets((last) => replaceEqualDeep(last, next)), []);
  const field = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  useFirstSession(filter || query.isPlaceholderData || !areRowsPainted ? undefined : query.data);
  const openedRow = useOpenedRow({
    sections,
    settled: !query.isPlaceholderData,
    scope,
    clearScope: () => changeScope("", {}),
    setUnfolded: unfolding.setUnfolded,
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

  function changeScope(text: string, next: SourceFilter = selection): void {
    setFilter(text);
    setChosen(narrowToOffered(sources, next));
    setOffsets({});
    list.current?.scrollTo({ top: 0 });
  }

  function changeSort(next: SessionOrder): void {
    setSort(next);
    changeScope(filter);
  }

  function enterList(): void {
    const first = sections?.[0]?.sessions[0];
    if (filter && first) openSession({ key: first.key });
    list.current?.focus();
  }

  return (
    <>
      <SourcePicker selection={selection} onChange={(next) => changeScope(filter, next)} />
      <div className="mx-2 mt-0.5 flex shrink-0 gap-1">
        <label className="flex h-7 min-w-0 flex-1 items-center gap-2 rounded-md border bg-canvas px-2 -outline-offset-1 outline-accent focus-within:outline-2">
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
            onChange={(event) => changeScope(event.target.value)}
            onKeyDown={({ key, nativeEvent }) => {
              if (nativeEvent.isComposing) return;
              if (key === "Escape") changeScope("");
              if (key === "ArrowDown" || key === "Enter") enterList();
            }}
          />
        </label>
        <SortMenu sort={sort} onChange={changeSort} />
      </div>
      {!sections && (query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <LoadingState />)}
      {sections?.length === 0 && (
        <p role="status" className="flex-1 px-4 py-6 text-center text-sm wrap-anywhere text-faint">
          {filter ? `No session matches “${filter}”.` : !isReading && "No sessions yet."}
        </p>
      )}
      {isListDue && !!sections?.length && (
        <SessionList
          ref={list}
          scope={scope}
          sections={sections}
          openedRow={openedRow}
          onOffsets={onOffsets}
          {...unfolding}
        />
      )}
      <SourceNotes />
    </>
  );
}
