import { useEffect, useRef, useState } from "react";
import { indexOfKey, type ListSection, rowAt } from "../data/listing.ts";
import { openSession, useView } from "../state/view.ts";

/**
 * The row that the keyboard is on: the open session's, unless it was moved to a heading or to a row that is
 * still loading. Moving to a session opens it.
 */
export function useCursor(sections: ListSection[]): [index: number | undefined, moveTo: (index: number) => void] {
  const key = useView((view) => view.key);
  const [moved, setMoved] = useState<{ index: number; from?: string }>();
  const index = moved && moved.from === key ? moved.index : indexOfKey(sections, key);
  const reached = moved && moved.from === key ? rowAt(sections, moved.index)?.session?.key : undefined;
  // The open session may be archived into a folded group, or scrolled out of what is loaded.
  const lastIndex = useRef(index);

  useEffect(() => {
    lastIndex.current = index ?? lastIndex.current;
    if (reached) openSession({ key: reached });
    if (reached || moved?.from !== key) setMoved(undefined);
  }, [index, reached, moved, key]);

  function moveTo(to: number): void {
    const session = rowAt(sections, to)?.session;
    setMoved(session ? undefined : { index: to, from: key });
    if (session) openSession({ key: session.key });
  }

  return [index ?? lastIndex.current, moveTo];
}
