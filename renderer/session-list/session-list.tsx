import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, type RefObject, useCallback, useEffect, useState } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { useDescribeOrigin } from "../data/describe-origin.ts";
import { useActivities } from "../data/home.ts";
import { countRows, indexOfKey, type ListRow, type ListSection, rowAt } from "../data/listing.ts";
import { useView } from "../state/view.ts";
import { handleKeys, movementKeys } from "../ui/keys.ts";
import { lazyPart } from "../ui/lazy-part.tsx";
import { ContextMenu } from "../ui/menu.tsx";
import { showToast } from "../ui/toast.tsx";
import { useNow } from "../ui/use-now.ts";
import { HEADING_HEIGHT, ListItem, SESSION_HEIGHT } from "./list-item.tsx";
import { RenameField } from "./rename-field.tsx";
import { isOnUnfolder, SessionRow } from "./session-row.tsx";
import { useCursor } from "./use-cursor.ts";
import { type GroupOffsets, type ListFilter, offsetsAround } from "./use-listing.ts";
import { setGroupOpen } from "./use-opened-row.ts";
import { useOrganise } from "./use-organise.ts";
import type { Expansion } from "./use-subtrees.ts";

const SessionMenu = lazyPart(async () => (await import("./session-menu.tsx")).SessionMenu);

interface SessionListProps extends Expansion {
  ref: RefObject<HTMLDivElement | null>;
  scope: ListFilter;
  sections: ListSection[];
  openedRow?: { index: number };
  onOffsets(offsets: GroupOffsets): void;
}

export function SessionList({
  ref,
  scope,
  sections,
  openedRow,
  onOffsets,
  unfolded,
  setUnfolded,
}: SessionListProps): ReactNode {
  const openKey = useView((view) => (view.screen === "sessions" ? view.key : undefined));
  const [cursor, setCursor] = useCursor(sections);
  const [renaming, setRenaming] = useState<string>();
  const [menuSession, setMenuSession] = useState<SessionSummary>();
  const organise = useOrganise();
  const activities = useActivities();
  const describeOrigin = useDescribeOrigin(scope);
  const now = useNow();

  const count = countRows(sections);
  const headings = sections.map(({ start }) => start).join();
  const list = useVirtualizer({
    count,
    getScrollElement: () => ref.current,
    estimateSize: (index) => (sections.some(({ start }) => start === index) ? HEADING_HEIGHT : SESSION_HEIGHT),
    // A new function lays the rows out again, which is needed when a heading moves.
    getItemKey: useCallback((index: number) => index, [headings]),
    // The first rows are drawn with the list, and not in one piece once it has been measured.
    initialRect: { width: 0, height: innerHeight / 2 },
    overscan: 6,
    paddingEnd: 8,
  });

  const top = rowAt(sections, list.range?.startIndex ?? 0);
  const [topGroup, topPosition] = [top?.section.group, top?.position ?? 0];
  useEffect(() => topGroup && onOffsets(offsetsAround(topGroup, topPosition)), [topGroup, topPosition, onOffsets]);

  /** Scrolling lays the whole page out first, so it is left out for a row that is in full view. */
  const showRow = useCallback(
    (index: number) => {
      const { startIndex = index, endIndex = index } = list.range ?? {};
      if (index <= startIndex || index >= endIndex) list.scrollToIndex(index);
    },
    [list],
  );
  useEffect(() => openedRow && showRow(openedRow.index), [openedRow, showRow]);

  function startRenaming(session: SessionSummary): void {
    const obstacle = organise.whyUnavailable(session);
    if (obstacle) showToast(obstacle);
    else setRenaming(session.key);
  }

  function moveTo(index: number): void {
    setCursor(index);
    showRow(index);
  }

  /** Undefined for a row with nothing to unfold. */
  function isUnfolded(session: SessionSummary | undefined): boolean | undefined {
    return session?.childCount ? unfolded?.includes(session.key) : undefined;
  }

  /** Folds the row, or else goes to the one that it is under. */
  function goOut({ section, session, position, depth }: ListRow): void {
    if (position === -1) setGroupOpen(section.group, false);
    else if (session && isUnfolded(session)) setUnfolded(session.key, false);
    else moveTo((depth > 0 && indexOfKey(sections, session?.parentKey)) || section.start);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rowAt(sections, cursor ?? -1);
    const { section, session, position } = row ?? {};
    handleKeys(event, {
      ...movementKeys(cursor ?? 0, count, moveTo),
      ArrowLeft: () => row && goOut(row),
      ArrowRight: () =>
        session?.childCount ? setUnfolded(session.key, true) : section && setGroupOpen(section.group, true),
      Enter: () => section && (position === -1 ? setGroupOpen(section.group, !section.open) : moveTo(cursor ?? 0)),
      F2: () => session && startRenaming(session),
    });
  }

  const items = list.getVirtualItems();
  const tree = (
    <div
      ref={ref}
      role="tree"
      aria-label="Sessions"
      aria-activedescendant={items.some(({ index }) => index === cursor) ? `session-row-${cursor}` : undefined}
      tabIndex={0}
      data-pane-focus
      className="group/list @container min-h-0 flex-1 overflow-y-auto outline-none"
      onKeyDown={onKeyDown}
      onContextMenu={(event) => {
        const index = (event.target as Element).closest<HTMLElement>("[data-index]")?.dataset.index ?? cursor;
        const session = rowAt(sections, Number(index))?.session;
        if (session) setMenuSession(session);
        else event.preventDefault();
      }}
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rowAt(sections, index);
          if (!row) return null;
          const { section, session, position } = row;
          return (
            <ListItem
              key={session ? `${section.group} ${session.key}` : index}
              id={`session-row-${index}`}
              data-index={index}
              row={row}
              top={start}
              selected={session !== undefined && session.key === openKey}
              current={index === cursor}
              aria-expanded={position < 0 ? section.open : isUnfolded(session)}
              onClick={(event) => {
                if (session && isOnUnfolder(event)) return setUnfolded(session.key, !isUnfolded(session));
                if (!session || session.key !== openKey) setCursor(index);
                if (position < 0) setGroupOpen(section.group, !section.open);
              }}
              onDoubleClick={(event) => session && !isOnUnfolder(event) && startRenaming(session)}
            >
              {session &&
                (session.key === renaming ? (
                  <RenameField session={session} home={ref} onDone={() => setRenaming(undefined)} />
                ) : (
                  <SessionRow
                    session={session}
                    origin={row.depth > 0 ? "" : describeOrigin(session)}
                    unfolded={isUnfolded(session)}
                    phase={activities.find(({ key }) => key === session.key)?.phase}
                    now={now}
                  />
                ))}
            </ListItem>
          );
        })}
      </div>
    </div>
  );
  return (
    <ContextMenu trigger={tree}>
      {menuSession && <SessionMenu session={menuSession} onRename={() => startRenaming(menuSession)} />}
    </ContextMenu>
  );
}
