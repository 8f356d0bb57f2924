import { useVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import { type RefObject, useCallback, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { TranscriptPage } from "../../gateway/contract/transcript.ts";
import { useView } from "../state/view.ts";
import { usePainted } from "../ui/use-painted.ts";
import { getText, holdsEntry, type TranscriptRow } from "./rows.ts";
import { isAtEnd, useFollow } from "./use-follow.ts";
import { FIRST_TAIL, LONG_TAIL, type PageRange, rangeAround } from "./use-transcript-page.ts";

/** More is loaded when the view comes this close to an end of what is loaded. */
const MARGIN_ROWS = 12;
/** About how much of the window's height the transcript takes, for drawing it before it can be measured. */
const SHARE_OF_WINDOW = 0.6;

function estimateHeight(row: TranscriptRow | undefined): number {
  const text = row?.entry.kind === "user" || row?.entry.kind === "assistant" ? getText(row.entry) : "";
  const lines = text.length / 80 + text.split("\n").length / 2;
  return Math.round(28 + 24 * (row?.results.size ?? 0) + 22 * Math.min(lines, 40));
}

export interface LoadedPage {
  page: TranscriptPage;
  rows: TranscriptRow[];
  range: PageRange;
  /** The page is the one for `range`, not the one before it. */
  settled: boolean;
  setRange(range: PageRange): void;
}

/** Opens at the end, follows appends, goes to entries on request, and loads more in either direction. */
export function useScrolling(
  scroller: RefObject<HTMLElement | null>,
  { page, rows, range, settled, setRange }: LoadedPage,
): { list: Virtualizer<HTMLElement, Element>; stopFollowing(): void } {
  const request = useView((view) => view.scrollRequest);
  const following = useFollow(scroller, !page.hasLater);
  const likelyHeight = innerHeight * SHARE_OF_WINDOW;
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.entry.id ?? index, [rows]),
    estimateSize: (index) => estimateHeight(rows[index]),
    // Keeps the reader's place when rows come and go above it. Staying at the end is `useFollow`'s job.
    anchorTo: "end",

    scrollEndThreshold: -1,
    scrollPaddingStart: 12,
    // Keeps the row that the arrow keys reach clear of what floats at the bottom.
    scrollPaddingEnd: 80,
    // What is out of view can wait for the first paint.
    overscan: usePainted(true) ? 3 : 0,
    // Without this, the first rows would be drawn only to be scrolled away.
    initialOffset: () => {
      const wanted = rows.findIndex((row) => holdsEntry(row, request?.entryId));
      const above = rows.slice(0, wanted < 0 ? undefined : wanted).reduce((sum, row) => sum + estimateHeight(row), 0);
      return wanted < 0 ? Math.max(0, above - likelyHeight) : above;
    },
    initialRect: { width: 0, height: likelyHeight },
  });

  const [served, setServed] = useState<unknown>(null);
  const jump = useRef<{ request: unknown; index: number }>(undefined);

  function goToEnd(element: HTMLElement): void {
    if (range.around) setRange(FIRST_TAIL);
    if (range.around || !settled) return;
    following.current = true;
    jump.current = undefined;
    element.scrollTop = element.scrollHeight;
    setServed(request);
  }

  function goToEntry(entryId: string): void {
    following.current = false;
    const index = rows.findIndex((row) => holdsEntry(row, entryId));
    const asked = range.around === entryId;
    if (index < 0 && !asked) setRange(rangeAround(entryId));
    if (index < 0 && !(asked && settled)) return;
    const tall = (list.measurementsCache[index]?.size ?? 0) > (list.scrollRect?.height ?? 0) / 2;
    const aim = { request, index };
    if (jump.current?.request === request && jump.current?.index === index) return;
    jump.current = aim;
    // It takes a few frames, as rows are measured. Until then nothing is loaded, and a row that moves is aimed at again.
    function onSettled(): void {
      if (jump.current === aim) setServed(request);
    }
    if (index < 0) onSettled();
    else list.scrollToIndex(index, { align: tall ? "start" : "center", onSettled });
  }

  useLayoutEffect(() => {
    if (served === request || !scroller.current) return;
    if (request?.entryId) goToEntry(request.entryId);
    else goToEnd(scroller.current);
  });

  const loadMore = useEffectEvent(() => {
    if (!settled || served !== request || !scroller.current) return;
    // Read now: a new page may have renumbered the rows since this was scheduled.
    const { startIndex: first = 0, endIndex: last = 0 } = list.range ?? {};
    const middle = rows[(first + last) >> 1]?.entry.id;
    const needsEarlier = page.hasEarlier && first < MARGIN_ROWS;
    const needsLater = page.hasLater && last >= rows.length - MARGIN_ROWS;
    if (page.active && !page.hasLater && isAtEnd(scroller.current)) {
      if (range.around || needsEarlier) setRange(LONG_TAIL);
    } else if (needsEarlier && range === FIRST_TAIL) {
      setRange(LONG_TAIL);
    } else if ((needsEarlier || needsLater) && middle && middle !== range.around) {
      setRange(rangeAround(middle, page.active ? undefined : (page.leafId ?? undefined)));
    }
  });

  // Also for a new page, which may need more at the same position.
  useEffect(() => {
    // At the end, the first paint goes ahead of loading more.
    const timer = setTimeout(() => loadMore(), following.current ? 100 : 0);
    return () => clearTimeout(timer);
  }, [list.range?.startIndex, list.range?.endIndex, page, settled, served]);

  const stopFollowing = useCallback(() => {
    following.current = false;
  }, [following]);
  return { list, stopFollowing };
}
