import { useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { SourceView } from "../../gateway/contract/sources.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { useOpenSession } from "../data/use-open-session.ts";
import { SettingGroup, SettingRow } from "../settings/setting-row.tsx";
import { closeSession } from "../state/view.ts";
import { Switch } from "../ui/fields.tsx";
import { Loaded } from "../ui/states.tsx";

function describeSource({ enabled, found, reading, sessionCount, projects, path }: SourceView): string {
  if (!enabled) return `Off. Nothing in ${path} is read.`;
  if (!found) return `Not found. Its sessions will appear once there are any in ${path}.`;
  const counts = `${formatCount(sessionCount, "transcript")} in ${formatCount(projects.length, "project")}`;
  return `${counts}${reading ? " so far" : ""}, from ${path}`;
}

function ProgramRow({ source }: { source: SourceView }): ReactNode {
  const queries = useQueryClient();
  const { session } = useOpenSession();
  const set = useGatewayMutation("sources.set", {
    async onSuccess(sources, { enabled }) {
      queries.setQueryData(["sources.list", {}], sources);
      if (enabled || session?.source !== source.id) return;
      // The list must have dropped them first, or one of them would be opened next.
      await queries.invalidateQueries({ queryKey: ["listing"] });
      closeSession();
    },
  });
  const hint = (
    <span className="wrap-anywhere">
      {describeSource(source)}
      {source.problem && <span className="block text-warning">{source.problem}</span>}
    </span>
  );
  return (
    <SettingRow label={source.name} hint={hint}>
      {(control) => (
        <Switch
          {...control}
          checked={set.isPending ? set.variables.enabled : source.enabled}
          onChange={(enabled) => set.mutate({ id: source.id, enabled })}
        />
      )}
    </SettingRow>
  );
}

/** A switch for each program whose sessions can be shown. */
export function AgentsSection(): ReactNode {
  return (
    <Loaded query={useGatewayQuery("sources.list", {})}>
      {(sources) => {
        const programs = sources.filter(({ canSwitchOff }) => canSwitchOff);
        return (
          <SettingGroup
            title="Other agents"
            description="Listed beside every data folder. Their transcripts are never written, and their keys never read."
          >
            {programs.map((source) => (
              <ProgramRow key={source.id} source={source} />
            ))}
            {programs.length === 0 && (
              <p className="px-4 py-3 text-sm text-faint">
                This data folder is open alone, as the sample is, or one named with --home. Open another from the menu
                at the top left to see other agents beside it.
              </p>
            )}
          </SettingGroup>
        );
      }}
    </Loaded>
  );
}
