import { clsx } from "clsx";
import { scaleLinear } from "d3-scale";
import { type ReactNode, useState } from "react";
import type { UsageRow } from "../../gateway/contract/usage.ts";
import { describeCost } from "../../gateway/shared/describe-cost.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { formatTokens } from "../ui/format.ts";
import { handleKeys } from "../ui/keys.ts";
import { type Measure, measureRow, sumTokens, toggleFilter } from "./usage-filter.ts";

/** More bars than this are too thin to point at. */
const MOST_DAYS = 366;
const LEAST_DAYS = 7;
const DATE_LABELS = 6;
const DATE = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const LONG_DATE = new Intl.DateTimeFormat(undefined, { weekday: "short", month: "short", day: "numeric" });

interface Day {
  date: Date;
  row?: UsageRow;
}

/** Every day of the period, with or without calls. With no start given, from the first call to the last. */
function listDays(rows: UsageRow[], since: number | undefined): Day[] {
  const byTime = new Map(rows.filter(({ id }) => id).map((row) => [new Date(`${row.id}T12:00`).getTime(), row]));
  const times = [...byTime.keys()];
  const first = since ?? times[0] ?? 0;
  const last = Math.max(times.at(-1) ?? 0, since === undefined ? 0 : new Date().setHours(12, 0, 0, 0));
  const days: Day[] = [];
  for (const date = new Date(last); days.length < MOST_DAYS; date.setDate(date.getDate() - 1)) {
    if (date.getTime() < first && days.length >= LEAST_DAYS) break;
    days.push({ date: new Date(date), row: byTime.get(date.getTime()) });
  }
  return days.reverse();
}

function describeDay({ date, row }: Day): string {
  const figures = row
    ? [
        row.cost === null ? "cost unknown" : describeCost(row),
        `${formatTokens(sumTokens(row))} tokens`,
        formatCount(row.calls, "call"),
      ]
    : ["no calls"];
  return [LONG_DATE.format(date), ...figures].join(" · ");
}

interface DayChartProps {
  rows: UsageRow[];
  since: number | undefined;
  measure: Measure;
  selectedId: string | undefined;
}

/** A bar for each day. Choosing one narrows the rest of the screen to that day. */
export function DayChart({ rows, since, measure, selectedId }: DayChartProps): ReactNode {
  const days = listDays(rows, since);
  const [pointed, setPointed] = useState<number>();
  const peak = Math.max(...days.map(({ row }) => (row ? measureRow(row, measure) : 0))) || 1;
  const height = scaleLinear([0, peak], [0, 100]).nice(3);
  const formatTick = measure === "tokens" ? formatTokens : height.tickFormat(3, "$,f");
  const labelStep = days.length <= LEAST_DAYS ? 1 : Math.ceil(days.length / DATE_LABELS);
  const used = days.flatMap(({ row }, at) => (row ? [at] : []));
  const tabStop = pointed !== undefined && days[pointed]?.row ? pointed : used.at(-1);
  const shown = days[pointed ?? -1];
  const middle = `${(100 * ((pointed ?? 0) + 0.5)) / days.length}%`;
  return (
    <div className="relative ms-14 me-4 mt-7 mb-9 h-36" onPointerLeave={() => setPointed(undefined)}>
      {height.ticks(3).map((tick) => (
        <div key={tick} aria-hidden className="absolute inset-x-0 border-t" style={{ bottom: `${height(tick)}%` }}>
          <span className="figures absolute end-full me-2 -translate-y-1/2 text-xs text-faint">{formatTick(tick)}</span>
        </div>
      ))}
      <div
        role="toolbar"
        aria-label="Days"
        className="relative flex h-full"
        onKeyDown={(event) => {
          const bars = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
          const step = (by: number) => (): void => bars[bars.indexOf(event.target as HTMLElement) + by]?.focus();
          handleKeys(event, { ArrowLeft: step(-1), ArrowRight: step(1) });
        }}
      >
        {days.map((day, at) => {
          const { row, date } = day;
          const isUnknown = measure === "cost" && row?.cost === null;
          return (
            <button
              key={date.getTime()}
              type="button"
              disabled={!row}
              tabIndex={at === tabStop ? 0 : -1}
              aria-label={describeDay(day)}
              aria-pressed={row !== undefined && row.id === selectedId}
              className="relative flex min-w-0 flex-1 items-end justify-center rounded-t-sm enabled:hover:bg-ink/5"
              onPointerEnter={() => setPointed(at)}
              onFocus={() => setPointed(at)}
              onBlur={() => setPointed(undefined)}
              onClick={() => row && toggleFilter("day", { id: row.id, label: LONG_DATE.format(date) })}
            >
              {row && (
                <span
                  className={clsx(
                    "min-h-0.5 w-3/4 max-w-12 rounded-t-xs",
                    isUnknown ? "border border-b-0 border-dashed border-faint" : "bg-chart-assistant",
                    selectedId !== undefined && row.id !== selectedId && "opacity-30",
                  )}
                  style={{ height: `${isUnknown ? 12 : height(measureRow(row, measure))}%` }}
                />
              )}
              {(days.length - 1 - at) % labelStep === 0 && (
                <span className="absolute top-full mt-1.5 text-xs whitespace-nowrap text-faint">
                  {DATE.format(date)}
                </span>
              )}
            </button>
          );
        })}
      </div>
      {shown && (
        <span
          aria-hidden
          className="floating pointer-events-none absolute bottom-full rounded-md px-2 py-0.5 text-xs whitespace-nowrap"
          style={{ left: middle, translate: `-${middle}` }}
        >
          {describeDay(shown)}
        </span>
      )}
    </div>
  );
}
