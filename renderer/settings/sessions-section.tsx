import type { ReactNode } from "react";
import { ChoiceSetting, TextSetting } from "./setting.tsx";
import { SettingGroup } from "./setting-row.tsx";
import { useSettings } from "./use-setting.ts";

export function SessionsSection(): ReactNode {
  const values = useSettings()?.values ?? {};
  const paths = Object.keys(values);
  const exceptions = new Set(
    paths.flatMap((path) => /^session\.resetBy(?:Type|Channel)\.([^.]+)/.exec(path)?.[1] ?? []),
  );
  const olderIdle = values["session.idleMinutes"];
  // With no reset rule at all, the older setting means "only after a pause". The first choice is what is shown then.
  const idleOnly = olderIdle !== undefined && !paths.some((path) => /^session\.reset(ByType)?\./.test(path));
  const [daily, idle] = ["Every day", "Only after a pause"];
  const description = [
    "The next message then starts afresh. The earlier conversation stays on the timeline and can be continued.",
    exceptions.size > 0 && `Config has other rules for: ${[...exceptions].join(", ")}.`,
  ];
  return (
    <>
      <SettingGroup title="When a conversation ends" description={description.filter(Boolean).join(" ")}>
        <ChoiceSetting
          path="session.reset.mode"
          label="Reset"
          choices={idleOnly ? { idle, daily } : { daily, idle }}
          hint="With a daily reset and a pause, whichever comes first counts."
        />
        {!idleOnly && values["session.reset.mode"] !== "idle" && (
          <TextSetting
            path="session.reset.atHour"
            form="number"
            label="Hour of the daily reset"
            hint="From 0 to 23, by the clock of the computer that runs the session."
            placeholder="4"
          />
        )}
        <TextSetting
          path="session.reset.idleMinutes"
          form="number"
          label="Pause"
          hint="Minutes since a person last wrote. Scheduled messages do not count."
          placeholder={String(olderIdle ?? "None")}
        />
      </SettingGroup>
      <SettingGroup title="Messages from channels">
        <ChoiceSetting
          path="session.dmScope"
          label="Direct messages"
          hint="In a shared session, the agent can tell one sender what another wrote."
          choices={{
            main: "All share the main session",
            "per-peer": "A session per person",
            "per-channel-peer": "Per person and channel",
            "per-account-channel-peer": "Per person, channel, account",
          }}
        />
        <ChoiceSetting
          path="session.sendPolicy.default"
          label="Replies"
          hint="For sessions that no send rule names. A withheld reply is still in the transcript."
          choices={{ allow: "Deliver", deny: "Withhold" }}
        />
      </SettingGroup>
      <SettingGroup title="The agent's workspace">
        <TextSetting
          path="agents.defaults.workspace"
          form="text"
          label="Folder"
          hint="Absolute, or inside the data folder. The agent's tools cannot leave it."
          placeholder="workspace"
        />
        <ChoiceSetting
          path="agents.defaults.sandbox.workspaceAccess"
          label="Access"
          hint="Without writing, it cannot save notes before a compaction."
          choices={{ rw: "Read and write", ro: "Read only", none: "None" }}
        />
      </SettingGroup>
    </>
  );
}
