import { type ReactNode, useState } from "react";
import type { UsageGrouping, UsageRow } from "../../gateway/contract/usage.ts";
import { SettingGroup } from "../settings/setting-row.tsx";
import { openSession } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { baseName, formatModel } from "../ui/format.ts";
import { describeRow, type Measure, measureRow, toggleFilter, useUsageFilter } from "./usage-filter.ts";

const FIRST_SHOWN = 6;

interface RankingProps {
  title: string;
  description?: string;
  grouping: Exclude<UsageGrouping, "day">;
  rows: UsageRow[];
  measure: Measure;
}

function shorten(grouping: UsageGrouping, { id, label }: UsageRow): string {
  if (id && grouping === "project") return baseName(label);
  return grouping === "model" ? formatModel(label).replace(/-\d{8}$/, "") : label;
}

/** Rows as bars, largest first. A session leads to its costliest turn, and any other row narrows the screen to itself. */
export function Ranking({ title, description, grouping, rows, measure }: RankingProps): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const selected = useUsageFilter(({ only }) => only[grouping]?.id);
  const sorted = rows.toSorted((a, b) => measureRow(b, measure) - measureRow(a, measure));
  const largest = Math.max(...rows.map((row) => measureRow(row, measure))) || 1;
  const isSessions = grouping === "session";
  const more = rows.length > FIRST_SHOWN && (
    <Button variant="ghost" size="small" onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show fewer" : "Show more"}
    </Button>
  );
  return (
    <SettingGroup title={title} description={description} actions={more}>
      <ul className="@container p-1.5">
        {sorted.slice(0, isWhole ? undefined : FIRST_SHOWN).map((row) => {
          const [label, size] = [shorten(grouping, row), measureRow(row, measure)];
          return (
            <li key={row.id}>
              <button
                type="button"
                title={row.label}
                disabled={isSessions && !row.peak}
                aria-pressed={isSessions ? undefined : row.id === selected}
                className="grid h-7 w-full grid-cols-[minmax(0,3fr)_minmax(0,2fr)_4.25rem] items-center gap-3 rounded-md px-2 text-start enabled:hover:bg-hover aria-pressed:bg-selected"
                onClick={() => (row.peak ? openSession(row.peak) : toggleFilter(grouping, { id: row.id, label }))}
              >
                <bdi className="truncate text-left">{label}</bdi>
                <span>
                  {size > 0 && (
                    <span
                      className="block h-1.5 min-w-0.5 rounded-xs bg-chart-assistant"
                      style={{ width: `${(100 * size) / largest}%` }}
                    />
                  )}
                </span>
                <span className="figures text-end text-sm text-muted">{describeRow(row, measure)}</span>
              </button>
            </li>
          );
        })}
      </ul>
    </SettingGroup>
  );
}
