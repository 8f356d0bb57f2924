import { type ReactNode, useState } from "react";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { Tabs } from "../ui/tabs.tsx";

type Part = "summary" | "ledger" | "loss";

interface PartTabsProps extends Record<Part, ReactNode> {
  first: Part;
  ledgerCount: number;
  lostCount: number;
}

function withCount(title: string, count: number): string {
  return count > 0 ? `${title} (${formatNumber(count)})` : title;
}

/** The three sides of one compaction, drafted or past. */
export function PartTabs({ first, ledgerCount, lostCount, ...parts }: PartTabsProps): ReactNode {
  const [part, setPart] = useState(first);
  const tabs = [
    { id: "summary", title: "Summary" },
    { id: "ledger", title: withCount("Word for word", ledgerCount) },
    { id: "loss", title: withCount("Lost", lostCount) },
  ] as const;
  return (
    <Tabs<Part> label="Parts of the compaction" variant="segments" tabs={tabs} value={part} onChange={setPart}>
      {parts[part]}
    </Tabs>
  );
}
