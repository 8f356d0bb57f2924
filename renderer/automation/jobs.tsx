import { CalendarClock, Ellipsis, Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { JobView } from "../../gateway/contract/automation.ts";
import { describeSchedule } from "../../gateway/shared/schedule-words.ts";
import { useGateway } from "../data/connection.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { SwitchSetting, TextSetting } from "../settings/setting.tsx";
import { SettingGroup } from "../settings/setting-row.tsx";
import { useSetting } from "../settings/use-setting.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { confirm, openDialog } from "../ui/dialog-host.tsx";
import { Switch } from "../ui/fields.tsx";
import { Menu, MenuItems } from "../ui/menu.tsx";
import { Notice } from "../ui/notice.tsx";
import { EmptyState } from "../ui/states.tsx";
import { JobDialog } from "./job-dialog.tsx";
import { TaskRow } from "./task-row.tsx";
import { formatZonedTime } from "./zoned-time.ts";

function edit(job?: JobView): void {
  openDialog((close) => <JobDialog job={job} onClose={close} />);
}

function JobRow({ job }: { job: JobView }): ReactNode {
  const { id, name, enabled, schedulesOff } = job;
  const gateway = useGateway();
  const unavailable = useUnavailable("automate");
  const enable = useGatewayMutation("cron.enable");

  async function remove(): Promise<void> {
    const description = "Its run history goes with it. Its sessions stay.";
    const sure = await confirm({ title: `Delete “${name}”?`, description, action: "Delete", danger: true });
    if (sure) await gateway.call("cron.remove", { id });
  }

  const controls = (
    <>
      <Switch
        aria-label="Runs on its schedule"
        checked={enabled && !schedulesOff}
        disabled={Boolean(unavailable) || schedulesOff}
        onChange={(on) => enable.mutate({ id, enabled: on })}
      />
      <Menu trigger={<IconButton icon={Ellipsis} label="Job actions" className="-me-1.5" />}>
        <MenuItems
          actions={[
            { title: "Edit", icon: Pencil, unavailable, run: () => edit(job) },
            { title: "Delete", icon: Trash2, danger: true, unavailable, run: remove },
          ]}
        />
      </Menu>
    </>
  );
  const facts = [
    describeSchedule(job.schedule, formatZonedTime, job.timeZone),
    job.agentId,
    job.target === "main" && "in the main session",
    !enabled && job.schedule.kind !== "at" && "paused",
    enabled && schedulesOff && "not running: schedules are off",
  ];
  return (
    <TaskRow runnable task={job} title={name} facts={facts} controls={controls}>
      <p
        dir="auto"
        className="mb-1 line-clamp-6 border-s-2 ps-2.5 text-sm whitespace-pre-wrap wrap-anywhere text-muted"
      >
        {job.message}
      </p>
    </TaskRow>
  );
}

function SchedulesOff(): ReactNode {
  const { set, unavailable } = useSetting("cron.enabled");
  const turnOn = (
    <Button size="small" unavailable={unavailable} onClick={() => set(true)}>
      Turn them on
    </Button>
  );
  return (
    <div className="px-4 py-3">
      <Notice tone="warning" actions={turnOn}>
        Schedules are off, so no job runs by itself.
      </Notice>
    </div>
  );
}

export function Jobs({ jobs }: { jobs: JobView[] }): ReactNode {
  const unavailable = useUnavailable("automate");
  const add = (
    <Button variant="primary" icon={Plus} unavailable={unavailable} onClick={() => edit()}>
      New job
    </Button>
  );
  return (
    <SettingGroup title="Jobs" description="Messages sent on a schedule, while Tidemark is open." actions={add}>
      {jobs.some(({ schedulesOff }) => schedulesOff) && <SchedulesOff />}
      {jobs.map((job) => (
        <JobRow key={job.id} job={job} />
      ))}
      {jobs.length === 0 && (
        <EmptyState icon={CalendarClock} title={unavailable ? "No jobs of Tidemark's" : "No jobs yet"}>
          A job can write a morning summary, or look through the workspace every hour.
        </EmptyState>
      )}
    </SettingGroup>
  );
}

export function JobSettings(): ReactNode {
  return (
    <SettingGroup title="All jobs">
      <SwitchSetting path="cron.enabled" label="Run jobs on their schedules" hint="Off pauses them all." />
      <TextSetting
        path="cron.sessionRetention"
        form="retention"
        label="Keep earlier runs' sessions for"
        hint="Such as 24h or 7d. Type never to keep them all."
      />
      <TextSetting path="cron.runLog.keepLines" form="number" label="Runs in each history" />
    </SettingGroup>
  );
}
