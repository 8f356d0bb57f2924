import { keepPreviousData } from "@tanstack/react-query";
import { ChartColumn, X } from "lucide-react";
import { ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import { USAGE_GROUPINGS } from "../../gateway/contract/constants.ts";
import type { UsageReport } from "../../gateway/contract/usage.ts";
import { explainCosts } from "../../gateway/shared/describe-cost.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { SettingGroup } from "../settings/setting-row.tsx";
import { Button } from "../ui/button.tsx";
import { ScreenLayout } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { Progress } from "../ui/progress.tsx";
import { EmptyState, Loaded, LoadingState } from "../ui/states.tsx";
import { DayChart } from "./day-chart.tsx";
import { Misses } from "./misses.tsx";
import { Ranking } from "./ranking.tsx";
import { Totals } from "./totals.tsx";
import { type Measure, PERIODS, toggleFilter, useUsageFilter } from "./usage-filter.ts";

const MOST_ROWS = 50;
const MISSES_SHOWN = 5;
const MEASURES = [
  { id: "cost", title: "Cost" },
  { id: "tokens", title: "Tokens" },
] as const;
const FILTERS = [
  { grouping: "agent", title: "Agents" },
  { grouping: "model", title: "Models" },
  { grouping: "project", title: "Projects" },
] as const;

interface SegmentsProps<Id> {
  label: string;
  options: readonly { id: Id; title: string }[];
  value: Id;
  onChange(id: Id): void;
}

function Segments<Id extends string>({ label, options, value, onChange }: SegmentsProps<Id>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(id) => id && onChange(id as Id)}
      className="flex rounded-md border p-0.5"
    >
      {options.map(({ id, title }) => (
        <ToggleGroup.Item
          key={id}
          value={id}
          className="h-5.5 rounded-sm px-2 text-sm font-medium whitespace-nowrap text-faint hover:text-ink aria-checked:bg-selected aria-checked:text-ink"
        >
          {title}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

export function UsageScreen(): ReactNode {
  const { period, only: chosen, measure: chosenMeasure } = useUsageFilter();
  const days = PERIODS.find(({ id }) => id === period)?.days;
  const since = days && new Date().setHours(-24 * (days - 1), 0, 0, 0);
  const only = Object.fromEntries(Object.entries(chosen).map(([grouping, { id }]) => [grouping, id]));
  const { day, ...onAnyDay } = only;
  const options = { placeholderData: keepPreviousData, staleTime: 0 };
  const query = useGatewayQuery(
    "usage.report",
    { by: [...USAGE_GROUPINGS], since, only, limit: MOST_ROWS, order: chosenMeasure, missCount: MISSES_SHOWN },
    options,
  );
  // With a day chosen, the chart still shows the others.
  const everyDay = useGatewayQuery("usage.report", day === undefined ? undefined : { since, only: onAnyDay }, options);
  const chart = (day !== undefined && everyDay.data) || query.data;
  const measure: Measure = chosenMeasure ?? (chart?.totals.cost ? "cost" : "tokens");
  const periods = (
    <Segments
      label="Period"
      options={PERIODS}
      value={period}
      onChange={(id) => useUsageFilter.setState(({ only: { day: _day, ...others } }) => ({ period: id, only: others }))}
    />
  );
  const measures = (
    <Segments
      label="Measure"
      options={MEASURES}
      value={measure}
      onChange={(id) => useUsageFilter.setState({ measure: id })}
    />
  );
  return (
    <ScreenLayout
      title="Usage"
      actions={
        <>
          <Filters />
          {periods}
        </>
      }
    >
      <Loaded query={query} label="Adding up">
        {(report) => (
          <>
            {report.problems.length > 0 && (
              <Notice tone="warning" quiet>
                {report.problems.map((problem) => (
                  <p key={problem}>{problem}</p>
                ))}
              </Notice>
            )}
            {report.totals.calls === 0 ? (
              <Nothing isReading={report.reading !== undefined} />
            ) : (
              <>
                <div className="flex flex-col gap-2">
                  <Totals report={report} busy={query.isFetching || report.reading !== undefined} />
                  <Notes report={report} />
                </div>
                <SettingGroup title="By day" actions={measures}>
                  <DayChart rows={chart?.rows.day ?? []} since={since} measure={measure} selectedId={day} />
                </SettingGroup>
                <Rankings report={report} measure={measure} />
              </>
            )}
          </>
        )}
      </Loaded>
    </ScreenLayout>
  );
}

function Filters(): ReactNode {
  const only = useUsageFilter((selection) => selection.only);
  return USAGE_GROUPINGS.map((grouping) => {
    const row = only[grouping];
    return (
      row && (
        <Button
          key={grouping}
          size="small"
          icon={X}
          tooltip="Remove this filter"
          onClick={() => toggleFilter(grouping, row)}
        >
          <bdi className="max-w-28 truncate">{row.label}</bdi>
        </Button>
      )
    );
  });
}

function Nothing({ isReading }: { isReading: boolean }): ReactNode {
  const isNarrowed = useUsageFilter(({ period, only }) => period !== "all" || Object.keys(only).length > 0);
  if (isReading) return <LoadingState label="Reading the sessions" />;
  const widen = <Button onClick={() => useUsageFilter.setState({ period: "all", only: {} })}>Show all usage</Button>;
  return (
    <EmptyState
      icon={ChartColumn}
      title={isNarrowed ? "No usage in this period" : "No usage yet"}
      actions={isNarrowed && widen}
    >
      Tokens and cost appear here once a model has answered in a session.
    </EmptyState>
  );
}

function Notes({ report }: { report: UsageReport }): ReactNode {
  const { reading } = report;
  const notes = explainCosts(report).join(" ");
  if (!reading) return notes && <p className="text-sm wrap-anywhere text-faint">{notes}</p>;
  return (
    <div className="flex items-center gap-3 text-sm text-faint">
      Still reading, so these figures may lack some sessions.
      <Progress label="Reading the sessions" {...reading} className="min-w-10 flex-1" />
    </div>
  );
}

function Rankings({ report, measure }: { report: UsageReport; measure: Measure }): ReactNode {
  const { rows, misses } = report;
  return (
    <>
      <Ranking
        title="Sessions"
        description="With their sub-agents. Each opens at its costliest turn."
        grouping="session"
        rows={rows.session ?? []}
        measure={measure}
      />
      <div className="grid items-start gap-x-4 gap-y-8 @2xl:grid-cols-2 @2xl:*:odd:last:col-span-2">
        {FILTERS.filter(({ grouping }) => rows[grouping]?.some(({ id }) => id)).map(({ grouping, title }) => (
          <Ranking key={grouping} title={title} grouping={grouping} rows={rows[grouping] ?? []} measure={measure} />
        ))}
      </div>
      {misses.count > 0 && <Misses report={report} />}
    </>
  );
}
