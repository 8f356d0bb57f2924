import { clsx } from "clsx";
import { ArrowDownWideNarrow } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionOrder } from "../../gateway/contract/sessions.ts";
import { IconButton } from "../ui/button.tsx";
import { Menu, MenuItems } from "../ui/menu.tsx";

const TITLES: Record<SessionOrder, string> = {
  recency: "Newest first",
  fullness: "Fullest first",
  cost: "Costliest first",
};

export function SortMenu({ sort, onChange }: { sort: SessionOrder; onChange(sort: SessionOrder): void }): ReactNode {
  const actions = (Object.keys(TITLES) as SessionOrder[]).map((order) => ({
    title: TITLES[order],
    checked: order === sort,
    run: () => onChange(order),
  }));
  const trigger = (
    <IconButton
      icon={ArrowDownWideNarrow}
      label={`Sort: ${TITLES[sort].toLowerCase()}`}
      className={clsx(sort !== "recency" && "text-accent!")}
    />
  );
  return (
    <Menu trigger={trigger}>
      <MenuItems actions={actions} />
    </Menu>
  );
}
