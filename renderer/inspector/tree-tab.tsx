import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { GitBranch } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { TreeRow } from "../../gateway/contract/transcript.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { revealEntry, useView } from "../state/view.ts";
import { KINDS } from "../transcript/kinds.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { handleKeys, movementKeys } from "../ui/keys.ts";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { TREE_ROW_HEIGHT, TreeGraph } from "./tree-graph.tsx";
import { type TreeSlice, useTree } from "./use-tree.ts";

function RowText({ row: { count, kind, preview, active, isLeaf } }: { row: TreeRow }): ReactNode {
  if (count > 1) return <span className="text-faint italic">{formatCount(count, "entry", "entries")}</span>;
  return (
    <>
      <span className={clsx("shrink-0 font-medium", !active && "text-faint")}>{KINDS[kind].short}</span>
      <span dir="auto" title={preview} className={clsx("me-auto truncate", active ? "text-muted" : "text-faint")}>
        {preview}
      </span>
      {!active && <span className="sr-only">, on a branch that was left</span>}
      {isLeaf && <Badge tone="accent">Latest</Badge>}
    </>
  );
}

interface TreeRowsProps {
  slice: TreeSlice;
  onView(firstRow: number): void;
  onExpand(id: string): void;
}

function TreeRows({ slice, onView, onExpand }: TreeRowsProps): ReactNode {
  const { rows, total, offset, leafRow = -1 } = slice;
  const entryId = useView((view) => view.entryId);
  const scroller = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState<number>();
  const list = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => TREE_ROW_HEIGHT,
    overscan: 8,
    paddingStart: 6,
    paddingEnd: 6,
  });

  const first = list.range?.startIndex ?? 0;
  useEffect(() => onView(first), [first, onView]);
  const scrollToRevealed = useEffectEvent((_entryId?: string) => {
    setCursor(slice.revealedRow);
    list.scrollToIndex(slice.revealedRow ?? leafRow, { align: "center" });
  });
  useEffect(() => scrollToRevealed(slice.reveal), [slice.reveal]);

  function choose(index: number, unfold: boolean): void {
    const row = rows[index - offset];
    setCursor(index);
    list.scrollToIndex(index);
    if (row?.count === 1) revealEntry(row.id);
    else if (row && unfold) onExpand(row.id);
  }

  const current = cursor ?? leafRow;
  const items = list.getVirtualItems();
  return (
    <div
      ref={scroller}
      role="listbox"
      aria-label="Entries"
      aria-activedescendant={items.some(({ index }) => index === current) ? `tree-row-${current}` : undefined}
      tabIndex={0}
      className="group/tree min-h-0 flex-1 overflow-y-auto outline-none select-none"
      onKeyDown={(event) =>
        handleKeys(event, {
          ...movementKeys(current, total, (index) => choose(index, false)),
          Enter: () => choose(current, true),
        })
      }
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rows[index - offset];
          const selected = row?.count === 1 && row.id === entryId;
          return (
            // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list keeps the focus and takes the keys
            <div
              key={index}
              id={`tree-row-${index}`}
              role="option"
              aria-selected={selected}
              aria-label={row ? undefined : "Loading"}
              onClick={() => choose(index, true)}
              className={clsx(
                "absolute inset-x-1.5 flex items-center gap-1.5 rounded-md px-2 text-sm -outline-offset-2 outline-accent",
                selected ? "bg-selected" : "hover:bg-hover",
                index === current && "group-focus-visible/tree:outline-2",
              )}
              style={{ top: start, height: TREE_ROW_HEIGHT }}
            >
              {row && <TreeGraph row={row} first={index === 0} activeBelow={index < leafRow} />}
              {row && <RowText row={row} />}
            </div>
          );
        })}
      </div>
    </div>
  );
}

/** Every branch of the transcript, with long straight runs folded. */
export function TreeTab({ address }: { address: TranscriptAddress }): ReactNode {
  const entryId = useView((view) => view.entryId);
  const [reveal, setReveal] = useState(entryId);
  const { query, folded, showFrom, expand, foldAll } = useTree(address, reveal);

  // An entry that has a row already unfolds nothing, so the rows stay put under the pointer.
  const follow = useEffectEvent((id: string | undefined) => {
    if (!query.data?.rows.some((row) => row.id === id && row.count === 1)) setReveal(id);
  });
  useEffect(() => follow(entryId), [entryId]);

  return (
    <Loaded query={query} label="Reading every branch">
      {(slice) =>
        slice.total === 0 ? (
          <EmptyState icon={GitBranch} title="No entries yet" />
        ) : (
          <>
            <TreeRows slice={slice} onView={showFrom} onExpand={expand} />
            <div className="flex h-10 shrink-0 items-center justify-between gap-2 border-t ps-4 pe-2 text-xs text-faint">
              <span className="truncate">The coloured line is the active branch.</span>
              {!folded && (
                <Button variant="ghost" size="small" onClick={foldAll}>
                  Fold
                </Button>
              )}
            </div>
          </>
        )
      }
    </Loaded>
  );
}
