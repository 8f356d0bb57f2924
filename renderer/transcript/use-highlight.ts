import { type RefObject, useEffect } from "react";
import { findMatches } from "../../gateway/shared/text-match.ts";
import { highlightPattern } from "../search/highlight-pattern.ts";
import { useView } from "../state/view.ts";

const MOST_MARKS = 1000;
const MOST_TRIES = 8;
const SETTLE_MS = 120;

/** A match may run through several text nodes, as it does into bold text or code. */
function findRanges(root: Element, pattern: RegExp): Range[] {
  const pieces: { node: Node; start: number; end: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const start = text.length;
    text += node.textContent;
    pieces.push({ node, start, end: text.length });
  }
  const ranges: Range[] = [];
  let at = 0;
  function pointAt(offset: number, isEnd: boolean): [Node, number] {
    while ((pieces[at]?.end ?? Infinity) < (isEnd ? offset : offset + 1)) at++;
    const { node, start } = pieces[at] as (typeof pieces)[number];
    return [node, offset - start];
  }
  for (const [start, end] of findMatches(text, pattern)) {
    if (start === end) continue;
    const range = new Range();
    range.setStart(...pointAt(start, false));
    range.setEnd(...pointAt(end, true));
    if (ranges.push(range) === MOST_MARKS) break;
  }
  return ranges;
}

/** Scrolls each box around the range, innermost first, just enough to centre it. True if any had to move. */
function bringIntoView(range: Range, root: Element): boolean {
  let moved = false;
  let { top, height } = range.getBoundingClientRect();
  for (let box = range.startContainer.parentElement; box && root.contains(box); box = box.parentElement) {
    const [frame, before] = [box.getBoundingClientRect(), box.scrollTop];
    if (top < frame.top || top + height > frame.bottom) box.scrollTop += top - frame.top - frame.height / 2;
    moved ||= box.scrollTop !== before;
    // What a box cannot bring inside itself, the next must not chase beyond it.
    top = Math.max(frame.top, Math.min(top - (box.scrollTop - before), frame.bottom - height));
  }
  return moved;
}

/** Marks the text that was searched for, without touching the DOM, and shows its first mark in the entry asked for. */
export function useHighlight(scroller: RefObject<HTMLElement | null>): void {
  const text = useView((view) => view.highlight);
  const request = useView((view) => view.scrollRequest);
  useEffect(() => {
    const root = scroller.current;
    const pattern = highlightPattern(text);
    if (!root || !pattern) return;
    if (document.activeElement === document.body) root.focus({ preventScroll: true });
    let shown = !request?.entryId;
    let timer: ReturnType<typeof setTimeout>;

    function showFirst(within: Element, found: RegExp, triesLeft = MOST_TRIES): void {
      const entry = within.querySelector(`[data-entry="${CSS.escape(request?.entryId ?? "")}"]`);
      const [first] = entry ? findRanges(entry, found) : [];
      // Long text is laid out only as it comes into view, which moves the mark again.
      const moved = first !== undefined && bringIntoView(first, within) && triesLeft > 0;
      if (moved) timer = setTimeout(showFirst, SETTLE_MS, within, found, triesLeft - 1);
      shown = first !== undefined && !moved;
    }
    const mark = (): void => {
      CSS.highlights.set("found", new Highlight(...findRanges(root, pattern)));
      clearTimeout(timer);
      // Once the jump to the entry has come to rest.
      if (!shown) timer = setTimeout(showFirst, SETTLE_MS, root, pattern);
    };
    const observer = new MutationObserver(mark);
    observer.observe(root, { childList: true, subtree: true, characterData: true });
    mark();
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      CSS.highlights.delete("found");
    };
  }, [scroller, text, request]);
}
