import type { ReactNode } from "react";
import type { HeartbeatView } from "../../gateway/contract/automation.ts";
import { describeInterval } from "../../gateway/shared/schedule-words.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { OpenClawJobs } from "../openclaw/openclaw-jobs.tsx";
import { TextSetting } from "../settings/setting.tsx";
import { SettingGroup } from "../settings/setting-row.tsx";
import { ScreenLayout } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { JobSettings, Jobs } from "./jobs.tsx";
import { TaskRow } from "./task-row.tsx";
import { Webhook } from "./webhook.tsx";

function Heartbeats({ heartbeats }: { heartbeats: HeartbeatView[] }): ReactNode {
  return (
    <SettingGroup
      title="Heartbeat"
      description="Wakes the main session at an interval. The agent stays silent unless something needs you."
    >
      <TextSetting
        path="agents.defaults.heartbeat.every"
        form="duration"
        label="Interval"
        hint="Such as 30m or 2h; 0 is off. Each heartbeat sends the whole context to the model."
        placeholder="off"
      />
      {heartbeats.length > 0 && (
        <TextSetting
          path="agents.defaults.heartbeat.prompt"
          form="paragraph"
          label="Message"
          placeholder="By default, the agent does what HEARTBEAT.md in its workspace lists."
        />
      )}
      {heartbeats.map((heartbeat) => (
        <TaskRow
          runnable
          key={heartbeat.id}
          task={heartbeat}
          title={`Heartbeat of ${heartbeat.agentId}`}
          facts={[describeInterval(heartbeat.everyMs)]}
        />
      ))}
    </SettingGroup>
  );
}

export function AutomationScreen(): ReactNode {
  const query = useGatewayQuery(
    "automation.status",
    {},
    { refreshOn: ["automation.changed", "home.changed"], staleTime: 0 },
  );
  const unavailable = useUnavailable("automate");
  return (
    <ScreenLayout title="Automation">
      <Loaded query={query}>
        {({ jobs, heartbeats, webhook, problems }) => (
          <>
            <OpenClawJobs />
            {unavailable && <Notice>Nothing below runs now. {unavailable}</Notice>}
            {problems.length > 0 && <Notice tone="danger">{problems.join(" ")}</Notice>}
            <Jobs jobs={jobs} />
            {jobs.length > 0 && <JobSettings />}
            <Heartbeats heartbeats={heartbeats} />
            <Webhook webhook={webhook} />
          </>
        )}
      </Loaded>
    </ScreenLayout>
  );
}
