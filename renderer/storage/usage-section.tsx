import { clsx } from "clsx";
import { HardDrive } from "lucide-react";
import type { ReactNode } from "react";
import { STORAGE_KINDS } from "../../gateway/contract/constants.ts";
import type { DiskUse, StorageKind, StorageUsage } from "../../gateway/contract/maintenance.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { SettingGroup } from "../settings/setting-row.tsx";
import { openSession } from "../state/view.ts";
import { formatBytes } from "../ui/format.ts";
import { EmptyState, Loaded } from "../ui/states.tsx";

const LARGEST_SHOWN = 6;
const ROW =
  "grid h-7 w-full grid-cols-[minmax(0,2fr)_minmax(0,3fr)_4rem] items-center gap-3 rounded-md px-2 text-start";
const KINDS: Record<StorageKind, { title: string; fill: string }> = {
  current: { title: "Current transcripts", fill: "bg-chart-assistant" },
  earlier: { title: "Earlier transcripts", fill: "bg-chart-tools" },
  trajectory: { title: "Run traces", fill: "bg-chart-summary" },
  unreferenced: { title: "Used by no session", fill: "bg-chart-user" },
  database: { title: "OpenClaw’s database", fill: "bg-chart-other" },
  other: { title: "Session indexes and other files", fill: "bg-chart-system" },
  trash: { title: "Trash", fill: "bg-chart-thinking" },
};

export function UsageSection(): ReactNode {
  const usage = useGatewayQuery(
    "storage.usage",
    { limit: LARGEST_SHOWN },
    { refreshOn: ["trash.changed"], staleTime: 0 },
  );
  const total = usage.data && <span className="figures text-lg font-semibold">{formatBytes(usage.data.bytes)}</span>;
  return (
    <SettingGroup title="Disk use" description="Sessions and the Trash. Workspaces are not counted." actions={total}>
      <Loaded query={usage} label="Measuring">
        {(data) =>
          data.bytes > 0 ? <Charts usage={data} /> : <EmptyState icon={HardDrive} title="Nothing is stored yet" />
        }
      </Loaded>
    </SettingGroup>
  );
}

function Charts({ usage }: { usage: StorageUsage }): ReactNode {
  const { agents, sessions } = usage;
  return (
    <>
      <div className="flex flex-col gap-3 p-4">
        <Bar use={usage} full={usage.bytes} className="h-4" />
        <ul aria-label="By kind of file" className="flex flex-wrap gap-x-5 gap-y-1 text-sm">
          {kindsIn(usage).map((kind) => (
            <li key={kind} className="flex items-center gap-1.5">
              <span className={clsx("size-2 rounded-xs", KINDS[kind].fill)} />
              {KINDS[kind].title}
              <span className="figures text-faint">{formatBytes(usage.kinds[kind])}</span>
            </li>
          ))}
        </ul>
      </div>
      <Chart title="Agents">
        {agents.map((agent) => (
          <li key={agent.id} className={ROW}>
            <Cells use={agent} full={usage.bytes}>
              {agent.id} <span className="text-sm text-faint">· {formatCount(agent.sessionCount, "session")}</span>
            </Cells>
          </li>
        ))}
      </Chart>
      {sessions.length > 0 && (
        <Chart title="Largest sessions">
          {sessions.map(({ key, title, ...use }) => (
            <li key={key}>
              <button type="button" className={clsx(ROW, "hover:bg-hover")} onClick={() => openSession({ key })}>
                <Cells use={use} full={sessions[0]?.bytes ?? 0}>
                  <bdi>{title}</bdi>
                  {agents.length > 1 && <span className="text-sm text-faint"> · {key.split(":")[1]}</span>}
                </Cells>
              </button>
            </li>
          ))}
        </Chart>
      )}
    </>
  );
}

function Chart({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="px-2 pt-3 pb-2">
      <h3 className="section-title px-2 pb-1">{title}</h3>
      <ul aria-label={title}>{children}</ul>
    </div>
  );
}

function Cells({ use, full, children }: { use: DiskUse; full: number; children: ReactNode }): ReactNode {
  return (
    <>
      <span className="truncate">{children}</span>
      <Bar use={use} full={full} className="h-2" />
      <span className="figures text-end text-sm text-muted">{formatBytes(use.bytes)}</span>
    </>
  );
}

function Bar({ use, full, className }: { use: DiskUse; full: number; className: string }): ReactNode {
  const label = kindsIn(use)
    .map((kind) => `${KINDS[kind].title} ${formatBytes(use.kinds[kind])}`)
    .join(", ");
  return (
    <span
      role="img"
      aria-label={label || "Nothing"}
      title={label}
      className={clsx("flex min-w-0.5 gap-px overflow-hidden rounded-sm", className)}
      style={{ width: `${(100 * use.bytes) / Math.max(full, 1)}%` }}
    >
      {kindsIn(use).map((kind) => (
        <span key={kind} className={clsx("min-w-0.5", KINDS[kind].fill)} style={{ flexGrow: use.kinds[kind] }} />
      ))}
    </span>
  );
}

function kindsIn({ kinds }: DiskUse): StorageKind[] {
  return STORAGE_KINDS.filter((kind) => kinds[kind] > 0);
}
