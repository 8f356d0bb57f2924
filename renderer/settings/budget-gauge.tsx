import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import type { Budget } from "../../gateway/contract/context.ts";
import { formatNumber } from "../../gateway/contract/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import { Select } from "../ui/fields.tsx";
import { Loaded } from "../ui/states.tsx";
import { SettingGroup } from "./setting-row.tsx";
import { useSettings } from "./use-setting.ts";

const USUAL_WINDOW = 200_000;
const WINDOWS = [4096, 8192, 32_768, 128_000, USUAL_WINDOW, 400_000, 1_000_000];

function Thresholds({ budget }: { budget: Budget }): ReactNode {
  const { window, summary, ledger, keepRecent, flushAt, compactAt, reserve } = budget;
  const values = useSettings()?.values ?? {};
  const compacts = values["agents.defaults.compaction.enabled"] === true;
  const flushes = compacts && values["agents.defaults.compaction.memoryFlush.enabled"] === true;
  const parts = [
    { title: "Summary, at most", tokens: summary, fill: "bg-chart-summary" },
    { title: "Ledger, at most", tokens: ledger, fill: "bg-chart-user" },
    { title: "Recent messages", tokens: keepRecent, fill: "bg-chart-assistant" },
    { title: "Room to grow", tokens: Math.max(0, flushAt - summary - ledger - keepRecent), fill: "bg-ink/12" },
    { title: "Flush margin", tokens: compactAt - flushAt, fill: "bg-chart-thinking" },
    { title: "Reserve", tokens: reserve, fill: "bg-chart-system" },
  ];
  return (
    <div className="flex flex-col gap-3 px-4 py-3">
      <p role="status" className="figures">
        {compacts ? (
          <>
            Compacts above <b className="font-semibold">{formatNumber(compactAt)}</b> tokens
          </>
        ) : (
          "Automatic compaction is off"
        )}
        {flushes && `, after saving notes from ${formatNumber(flushAt)}`}.
      </p>
      <div aria-hidden className="relative">
        <div className="flex h-3 gap-px overflow-hidden rounded-[3px]">
          {parts.map(({ title, tokens, fill }) => (
            <span key={title} title={title} className={fill} style={{ width: `${(100 * tokens) / window}%` }} />
          ))}
        </div>
        {compacts && (
          <span
            className="absolute -inset-y-1 border-s-2 border-ink"
            style={{ left: `${(100 * compactAt) / window}%` }}
          />
        )}
      </div>
      <dl className="grid grid-flow-col grid-rows-3 gap-x-8 gap-y-0.5 text-sm">
        {parts.map(({ title, tokens, fill }) => (
          <div key={title} className="flex justify-between gap-2">
            <dt className="flex items-center gap-2 text-muted">
              <span className={clsx("size-2.5 rounded-xs", fill)} />
              {title}
            </dt>
            <dd className="figures">{formatNumber(tokens)}</dd>
          </div>
        ))}
      </dl>
      {budget.scaled && (
        <p className="text-sm text-faint">The values below do not fit this window, so they are scaled down together.</p>
      )}
    </div>
  );
}

/** What the settings come to on one window: the open session's, until another is chosen. */
export function BudgetGauge(): ReactNode {
  const sessionWindow = useOpenSession().session?.window;
  const [chosen, setChosen] = useState<number>();
  const window = chosen ?? sessionWindow ?? USUAL_WINDOW;
  const budget = useGatewayQuery("context.budget", { window }, { placeholderData: keepPreviousData });
  const options = [...new Set([...WINDOWS, sessionWindow ?? window])]
    .sort((one, other) => one - other)
    .map((size) => ({ value: String(size), title: `${formatNumber(size)}-token window` }));
  return (
    <SettingGroup
      title="In effect"
      description="How the settings below divide a window, right after an automatic compaction."
      actions={
        <Select
          aria-label="Window"
          options={options}
          value={String(window)}
          onChange={(size) => setChosen(Number(size))}
        />
      }
    >
      <Loaded query={budget}>{(data) => <Thresholds budget={data} />}</Loaded>
    </SettingGroup>
  );
}
