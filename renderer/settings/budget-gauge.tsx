import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import type { Limits } from "../../gateway/contract/context.ts";
import { formatNumber } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import { Select } from "../ui/fields.tsx";
import { Loaded } from "../ui/states.tsx";
import { SettingGroup } from "./setting-row.tsx";

const USUAL_WINDOW = 200_000;
const WINDOWS = [4096, 8192, 32_768, 128_000, USUAL_WINDOW, 400_000, 1_000_000];

function Thresholds({ limits }: { limits: Limits }): ReactNode {
  const { program, window, summary, ledger, flushAt, compactAt } = limits;
  const compacts = compactAt !== null;
  const tail = compacts ? limits.keepRecent : limits.manualKeepRecent;
  const room = (flushAt ?? compactAt ?? window) - (summary ?? 0) - (ledger ?? 0) - tail;
  const parts = [
    { title: "Summary, at most", tokens: summary, fill: "bg-chart-summary" },
    { title: "Word for word, at most", tokens: ledger, fill: "bg-chart-user" },
    { title: "Recent messages", tokens: tail, fill: "bg-chart-assistant" },
    { title: "Room to grow", tokens: Math.max(0, room), fill: "bg-ink/12" },
    {
      title: "Note-saving margin",
      tokens: compacts && flushAt !== null && compactAt - flushAt,
      fill: "bg-chart-thinking",
    },
    { title: "Reserve", tokens: compacts && limits.reserve, fill: "bg-chart-system" },
  ].flatMap(({ tokens, ...part }) => (tokens ? { ...part, tokens } : []));
  return (
    <div className="flex flex-col gap-3 px-4 py-3">
      <p role="status" className="figures">
        {compacts ? (
          <>
            {program ? `${program} compacts` : "Compacts"} above{" "}
            <b className="font-semibold">{formatNumber(compactAt)}</b> tokens
          </>
        ) : (
          "Automatic compaction is off"
        )}
        {flushAt !== null && `, after saving notes from ${formatNumber(flushAt)}`}.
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
      {limits.scaled && (
        <p className="text-sm text-faint">Some values below do not fit this window, so they are scaled down.</p>
      )}
    </div>
  );
}

/** What the settings come to on one window: the open session's, until another is chosen. */
export function BudgetGauge(): ReactNode {
  const { key } = useOpenSession();
  const gauge = useGatewayQuery("context.gauge", key ? { key } : undefined).data;
  const sessionWindow = gauge?.window ?? undefined;
  const [chosen, setChosen] = useState<number>();
  const window = chosen ?? sessionWindow ?? USUAL_WINDOW;
  const general = useGatewayQuery("context.budget", { window }, { placeholderData: keepPreviousData });
  // The session's own limits also allow for its system prompt.
  const ofSession = window === sessionWindow ? gauge?.budget : undefined;
  const options = [...new Set([...WINDOWS, sessionWindow ?? window])]
    .sort((one, other) => one - other)
    .map((size) => ({
      value: String(size),
      title: `${formatNumber(size)}-token window${size === sessionWindow ? " (open session)" : ""}`,
    }));
  return (
    <SettingGroup
      title="In effect"
      description="How the settings below divide a window, right after a compaction."
      actions={
        <Select
          aria-label="Context window"
          options={options}
          value={String(window)}
          onChange={(size) => setChosen(Number(size))}
        />
      }
    >
      <Loaded query={general}>
        {(limits) =>
          limits ? (
            <Thresholds limits={ofSession ?? limits} />
          ) : (
            <p className="px-4 py-3 text-faint">Not known until the fault in the settings is fixed.</p>
          )
        }
      </Loaded>
    </SettingGroup>
  );
}
