import { FileText, MessagesSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Removal } from "../../gateway/contract/maintenance.ts";
import { formatCount, formatNumber } from "../../gateway/shared/format-number.ts";
import { Button } from "../ui/button.tsx";
import { formatBytes } from "../ui/format.ts";

const FIRST_SHOWN = 8;
const MORE_SHOWN = 200;

interface RemovalListProps<Item> {
  label: string;
  items: Item[];
  idOf(item: Item): string;
  describe(item: Item): string;
  /** Buttons or a badge. */
  trailing(item: Item): ReactNode;
}

export function RemovalList<Item extends Removal>({
  label,
  items,
  idOf,
  describe,
  trailing,
}: RemovalListProps<Item>): ReactNode {
  const [shown, setShown] = useState(FIRST_SHOWN);
  return (
    <>
      <ul aria-label={label} className="divide-y">
        {items.slice(0, shown).map((item) => (
          <li key={idOf(item)} className="flex items-center gap-3 px-4 py-2">
            {item.key ? <MessagesSquare className="text-faint" /> : <FileText className="text-faint" />}
            <div className="min-w-0 flex-1" title={[item.key, ...item.files].filter(Boolean).join("\n")}>
              <p className="truncate">
                <bdi>{item.title}</bdi>
              </p>
              <p className="text-sm text-faint">{describe(item)}</p>
            </div>
            <span className="figures text-sm text-muted">{formatBytes(item.bytes)}</span>
            {trailing(item)}
          </li>
        ))}
      </ul>
      {items.length > shown && (
        <div className="p-1.5 text-center">
          <Button variant="ghost" size="small" onClick={() => setShown(shown + MORE_SHOWN)}>
            Show more ({formatNumber(items.length - shown)} left)
          </Button>
        </div>
      )}
    </>
  );
}

/** "3 items (1.2 MB)". */
export function formatItems(items: Removal[]): string {
  return `${formatCount(items.length, "item")} (${formatBytes(items.reduce((sum, { bytes }) => sum + bytes, 0))})`;
}
