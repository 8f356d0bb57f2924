import type { ReactNode } from "react";
import { TextSetting } from "../settings/setting.tsx";
import { SettingGroup, SettingRow } from "../settings/setting-row.tsx";
import { useSetting } from "../settings/use-setting.ts";
import { Switch } from "../ui/fields.tsx";
import { useRuleApproval } from "./use-rule-approval.ts";

/** `automatic` comes from the gateway: in another program's home it is off whatever that program's config says. */
export function RetentionSection({ automatic = false }: { automatic?: boolean }): ReactNode {
  const approve = useRuleApproval();
  const mode = useSetting("session.maintenance.mode", undefined, approve);
  return (
    <SettingGroup
      title="What to keep"
      description="Pinned, archived, main, running, group and thread sessions are always kept."
    >
      <SettingRow
        label="Clean up automatically"
        hint="While this is off, nothing is removed until you ask."
        setting={mode}
      >
        {(control) => <Switch {...control} checked={automatic} onChange={(on) => mode.set(on ? "enforce" : "warn")} />}
      </SettingRow>
      <TextSetting
        approve={approve}
        path="session.maintenance.pruneAfter"
        form="duration"
        label="Remove sessions unused for"
        hint="Such as 30d or 12h. 0 is never."
      />
      <TextSetting
        approve={approve}
        path="session.maintenance.maxEntries"
        form="number"
        label="Most sessions for each agent"
        hint="Automated ones go first. Those that are always kept don’t count."
      />
      <TextSetting
        approve={approve}
        path="cron.sessionRetention"
        form="retention"
        label="Keep a scheduled job’s earlier runs for"
      />
      <TextSetting
        approve={approve}
        path="session.maintenance.resetArchiveRetention"
        form="retention"
        placeholder="No limit"
        label="Keep the Trash, and transcripts from before a reset, for"
        hint="Left empty, only automated sessions expire. With 0, nothing does."
      />
      <TextSetting
        approve={approve}
        path="session.maintenance.maxDiskBytes"
        form="size"
        placeholder="No limit"
        label="Disk limit for each agent"
        hint="Over it, the oldest files and sessions go to the Trash, where they may be erased after a day."
      />
    </SettingGroup>
  );
}
