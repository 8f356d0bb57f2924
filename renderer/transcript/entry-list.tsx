import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowDown, MessageSquare } from "lucide-react";
import { type MouseEvent, type ReactNode, useMemo, useRef, useState } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { LiveTurn } from "../chat/live-turn.tsx";
import { SummarisedNote } from "../compaction/summarised-note.tsx";
import { useActivity } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { TimelineDivider } from "../lifecycle/timeline-divider.tsx";
import { revealEntry, selectEntry, useView } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { ContextMenu } from "../ui/menu.tsx";
import { Boundary, EmptyState } from "../ui/states.tsx";
import { EntryMenu } from "./entry-menu.tsx";
import { CutDivider, EntryRow } from "./entry-row.tsx";
import { holdsEntry } from "./rows.ts";
import { TranscriptContext, type TranscriptState } from "./transcript-state.ts";
import { useCut } from "./use-cut.ts";
import { findEntry, useEntryKeys } from "./use-entry-keys.ts";
import { useHighlight } from "./use-highlight.ts";
import { type LoadedPage, useScrolling } from "./use-scrolling.ts";

const ROWS_FROM_END = 3;

function entryIdAt({ target }: MouseEvent): string | undefined {
  return (target as Element).closest<HTMLElement>("[data-entry]")?.dataset.entry;
}

/** What unfolds below the edge of the view would seem not to have opened. */
function showUnfolding({ target }: MouseEvent): void {
  const part = (target as Element).closest("[data-fold][aria-expanded=false]")?.closest("[data-folding]");
  if (part) requestAnimationFrame(() => part.scrollIntoView({ block: "nearest" }));
}

function useNewTranscriptState(
  address: TranscriptAddress,
  entries: EntryView[],
  onUnfold: () => void,
): TranscriptState {
  const [unfolded, setUnfolded] = useState<TranscriptState["unfolded"]>(new Map());
  const params = { ...address, entryIds: entries.map(({ id }) => id) };
  const counts = useGatewayQuery("transcript.tokens", params, {
    placeholderData: keepPreviousData,
    refreshOn: [],
    gcTime: 0,
  });
  return useMemo(
    () => ({
      address,
      tokens: counts.data ?? {},
      unfolded,
      setUnfolded(part, open) {
        onUnfold();
        setUnfolded((parts) => new Map(parts).set(part, open));
      },
    }),
    [address, counts.data, unfolded, onUnfold],
  );
}

interface EntryListProps {
  session: SessionSummary;
  address: TranscriptAddress;
  loaded: LoadedPage;
}

export function EntryList({ session, address, loaded }: EntryListProps): ReactNode {
  const { page, rows } = loaded;
  const scroller = useRef<HTMLElement>(null);
  const [menuEntry, setMenuEntry] = useState<EntryView>();
  const { list, stopFollowing } = useScrolling(scroller, loaded);
  const shared = useNewTranscriptState(address, page.entries, stopFollowing);
  const { cutId, rowsBeforeCut } = useCut(address, rows);
  const onKeyDown = useEntryKeys(address, rows, list);
  const busy = useActivity({ key: session.key }) !== undefined;
  const summarised = useView(({ entryId, preview }) =>
    page.entries.find(
      ({ id, state, kind }) => id === entryId && state === "summarised" && kind !== "compaction" && !preview,
    ),
  );
  useHighlight(scroller);

  const items = list.getVirtualItems();
  const showsEnd = page.active && !page.hasLater;
  const farFromEnd = page.hasLater || (list.range?.endIndex ?? Infinity) < rows.length - ROWS_FROM_END;
  const start = !page.hasEarlier && (
    <div className="pt-2">
      <Boundary>
        <TimelineDivider session={session} transcriptId={page.transcriptId} />
      </Boundary>
    </div>
  );

  const transcript = (
    <section
      ref={scroller}
      aria-label="Transcript"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the arrow keys move through its entries
      tabIndex={0}
      data-pane-focus
      className="group/transcript h-full overflow-x-clip overflow-y-auto outline-accent/50 [overflow-anchor:none] [scrollbar-gutter:stable] has-aria-[current=true]:outline-none"
      onKeyDown={onKeyDown}
      onClick={(event) => {
        showUnfolding(event);
        const id = entryIdAt(event);
        // Enter unfolds by clicking, which must not move the selection.
        if (id && event.isTrusted && getSelection()?.isCollapsed) selectEntry(id);
      }}
      onContextMenu={(event) => {
        const entry = findEntry(rows, entryIdAt(event) ?? useView.getState().entryId);
        if (entry) setMenuEntry(entry);
        else event.preventDefault();
      }}
    >
      <div className="mx-auto flex min-h-full max-w-215 flex-col ps-3 pe-1 pb-4">
        {rows.length === 0 && start}
        {rows.length === 0 && !busy && (
          <EmptyState
            icon={MessageSquare}
            title={page.problems.length > 0 ? "No messages could be read" : "No messages yet"}
          />
        )}
        <div className="relative" style={{ height: list.getTotalSize() }}>
          <div className="absolute inset-x-0" style={{ top: items[0]?.start }}>
            {items.map(({ index, key }) => (
              <div key={key} ref={list.measureElement} data-index={index}>
                {index === 0 && start}
                {rows[index] && (
                  <EntryRow
                    row={rows[index]}
                    toBeSummarised={index < rowsBeforeCut}
                    cut={holdsEntry(rows[index], cutId)}
                  />
                )}
              </div>
            ))}
          </div>
        </div>
        {showsEnd && cutId === null && <CutDivider keepsNothing />}
        {showsEnd && !address.transcriptId && (
          <div className="ps-2 pe-12">
            <Boundary>
              <LiveTurn session={session} opensTurn={rows.at(-1)?.entry.kind !== "assistant"} />
            </Boundary>
          </div>
        )}
      </div>
    </section>
  );
  return (
    <TranscriptContext value={shared}>
      <div className="relative min-h-0 flex-1">
        <ContextMenu trigger={transcript}>{menuEntry && <EntryMenu address={address} entry={menuEntry} />}</ContextMenu>
        <div
          className={clsx(
            "pointer-events-none absolute start-0 end-2.5 bottom-0 bg-linear-to-t from-canvas",
            page.active && summarised ? "h-20 from-75%" : "h-4",
          )}
        />
        <div className="pointer-events-none absolute inset-x-3 bottom-3 z-10 flex flex-wrap items-center justify-center gap-2">
          {page.active && farFromEnd && (
            <Button
              size="small"
              icon={ArrowDown}
              className={clsx(
                "pointer-events-auto animate-appear-late rounded-full! shadow-float",
                summarised && "@max-2xl:hidden",
              )}
              onClick={() => revealEntry(undefined)}
            >
              Latest
            </Button>
          )}
          {page.active && summarised && (
            <SummarisedNote address={address} transcriptId={page.transcriptId} entry={summarised} />
          )}
        </div>
      </div>
    </TranscriptContext>
  );
}
