import { clsx } from "clsx";
import { ChevronRight, Ellipsis } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { GROUP_TITLES, type ListRow } from "../data/listing.ts";
import { openContextMenu } from "../ui/menu.tsx";

export const HEADING_HEIGHT = 30;
export const SESSION_HEIGHT = 46;
const INDENT = 16;
const DEEPEST_INDENT = 3;

const MENU_BUTTON = (
  <button
    type="button"
    tabIndex={-1}
    aria-label="Session menu"
    onClick={openContextMenu}
    className="invisible absolute end-1 top-1 rounded-sm p-0.75 text-muted group-hover/row:visible group-has-[input]/row:hidden hover:bg-ink/8"
  >
    <Ellipsis />
  </button>
);

interface ListItemProps extends ComponentProps<"div"> {
  row: ListRow;
  top: number;
  selected: boolean;
  /** The row that the keyboard is on. */
  current: boolean;
}

export function ListItem({ row, top, selected, current, children, ...props }: ListItemProps): ReactNode {
  const { section, position, depth, session } = row;
  const frame = clsx(
    "group/row absolute inset-x-2 flex items-center rounded-md px-2 -outline-offset-2 outline-accent",
    current && "group-focus-visible/list:outline-2",
  );
  if (position < 0) {
    return (
      // biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus, and names its active row
      <div
        role="treeitem"
        aria-level={1}
        className={clsx(frame, "section-title mt-1.5 h-6 gap-1.5 hover:text-ink")}
        style={{ top }}
        {...props}
      >
        {GROUP_TITLES[section.group]} <span className="figures font-normal">{formatNumber(section.count)}</span>
        <ChevronRight className={clsx("size-3!", section.open && "invisible rotate-90 group-hover/row:visible")} />
      </div>
    );
  }
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus, and names its active row
    <div
      role="treeitem"
      aria-level={2 + depth}
      aria-label={session?.title ?? "Loading"}
      aria-describedby={session && `${props.id}-about`}
      aria-selected={selected}
      aria-posinset={depth === 0 ? position + 1 : undefined}
      aria-setsize={depth === 0 ? section.count : undefined}
      data-group={section.group}
      className={clsx(frame, selected ? "bg-selected" : "hover:bg-hover")}
      style={{ top, height: SESSION_HEIGHT - 1, marginInlineStart: Math.min(depth, DEEPEST_INDENT) * INDENT }}
      {...props}
    >
      {depth > 0 && <span className="absolute -start-1.5 top-0 -bottom-px border-s border-line-strong" />}
      <div id={`${props.id}-about`} className="flex min-w-0 flex-1">
        {children ?? <span className="h-2 w-2/3 rounded-full bg-selected" />}
      </div>
      {session && MENU_BUTTON}
    </div>
  );
}
