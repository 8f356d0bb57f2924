import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { formatNumber } from "../ui/format.ts";

interface PartTabsProps {
  first: "summary" | "loss";
  ledgerCount: number;
  lostCount: number;
  summary: ReactNode;
  ledger: ReactNode;
  loss: ReactNode;
}

/** The three sides of one compaction, drafted or past. */
export function PartTabs({ first, ledgerCount, lostCount, summary, ledger, loss }: PartTabsProps): ReactNode {
  const parts = [
    { id: "summary", title: "Summary", content: summary },
    { id: "ledger", title: "Ledger", count: ledgerCount, content: ledger },
    { id: "loss", title: "Lost", count: lostCount, content: loss },
  ];
  return (
    <Tabs.Root defaultValue={first} className="flex min-h-0 flex-1 flex-col gap-2">
      <Tabs.List aria-label="Parts of the compaction" className="flex shrink-0 rounded-md border bg-canvas p-0.5">
        {parts.map(({ id, title, count }) => (
          <Tabs.Trigger
            key={id}
            value={id}
            className="h-6 flex-1 rounded-sm text-sm font-medium text-muted hover:text-ink aria-selected:bg-selected aria-selected:text-ink"
          >
            {title} {count !== undefined && <span className="figures font-normal">{formatNumber(count)}</span>}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {parts.map(({ id, content }) => (
        <Tabs.Content
          key={id}
          value={id}
          className="-mx-2 min-h-0 flex-1 flex-col overflow-y-auto px-2 py-0.5 -outline-offset-2 data-[state=active]:flex"
        >
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
