import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { Button } from "./button.tsx";

const MORE_SHOWN = 100;

interface ShortListProps<Item> {
  title: string;
  /** At the end of the title's line. */
  figure: string;
  items: Item[];
  /** How many are shown before "Show more". */
  first: number;
  /** It starts closed. */
  folded?: boolean;
  /** Gives an `li`. */
  children(item: Item): ReactNode;
}

/** A titled list that can be folded, and that draws a long one in parts. */
export function ShortList<Item>({ title, figure, items, first, folded, children }: ShortListProps<Item>): ReactNode {
  const [shown, setShown] = useState(first);
  const [open, setOpen] = useState(!folded);
  const unshown = items.length - shown;
  return (
    <div>
      <h3>
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="-mx-1 flex w-[calc(100%+0.5rem)] items-center gap-1 rounded-md px-1 text-sm/6 font-medium hover:bg-hover"
        >
          {title}
          <ChevronRight className={`size-3! text-faint transition-transform ${open ? "rotate-90" : ""}`} />
          <span className="figures ms-auto font-normal text-faint">{figure}</span>
        </button>
      </h3>
      {open && <ul aria-label={title}>{items.slice(0, shown).map(children)}</ul>}
      {open && unshown > 0 && (
        <Button size="small" variant="ghost" className="-ms-2" onClick={() => setShown(shown + MORE_SHOWN)}>
          Show {formatNumber(Math.min(MORE_SHOWN, unshown))} more
        </Button>
      )}
    </div>
  );
}
