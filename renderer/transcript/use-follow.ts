import { type RefObject, useLayoutEffect, useRef } from "react";

const NEAR_END = 4;

export function isAtEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean {
  return scrollHeight - scrollTop - clientHeight < NEAR_END;
}

/** Keeps a scroller at its end as it grows, from when the reader reaches the end until they scroll up. */
export function useFollow(scroller: RefObject<HTMLElement | null>, canFollow: boolean): RefObject<boolean> {
  const following = useRef(false);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!canFollow) following.current = false;
    if (!element?.firstElementChild || !canFollow) return;
    let lastTop = element.scrollTop;
    function onScroll(this: HTMLElement): void {
      if (isAtEnd(this)) following.current = true;
      else if (this.scrollTop < lastTop) following.current = false;
      lastTop = this.scrollTop;
    }
    const observer = new ResizeObserver(() => {
      if (!following.current) return;
      element.scrollTop = element.scrollHeight;
      lastTop = element.scrollTop;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [scroller, canFollow]);

  return following;
}
