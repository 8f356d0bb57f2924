import type { ReactNode } from "react";
import { ChoiceSetting, SwitchSetting, TextSetting } from "./setting.tsx";
import { SettingGroup } from "./setting-row.tsx";
import { useSettings } from "./use-setting.ts";

function at(key: string): string {
  return `agents.defaults.contextPruning.${key}`;
}

export function Pruning(): ReactNode {
  const on = useSettings()?.values[at("mode")] === "cache-ttl";
  return (
    <SettingGroup
      title="Pruning"
      description="Shortens old tool results in what is sent. The transcript keeps them whole."
    >
      <ChoiceSetting
        path={at("mode")}
        label="Prune old tool results"
        hint="Waiting for the provider's cache to expire means that no cached prompt is wasted."
        choices={{ off: "Never", "cache-ttl": "Once the cache has expired" }}
      />
      {on && (
        <>
          <TextSetting
            path={at("ttl")}
            form="duration"
            label="Cache lifetime"
            hint="Since the last call, such as 5m or 1h."
          />
          <TextSetting
            path={at("keepLastAssistants")}
            form="number"
            label="Latest replies to spare"
            hint="Their tool results are never pruned."
          />
          <TextSetting
            path={at("softTrimRatio")}
            form="number"
            label="Trim from"
            hint="The share of the window in use, from 0 to 1."
          />
          <TextSetting
            path={at("softTrim.maxChars")}
            form="number"
            label="Trim results longer than"
            hint="In characters."
          />
          <TextSetting path={at("softTrim.headChars")} form="number" label="Characters to keep at the start" />
          <TextSetting path={at("softTrim.tailChars")} form="number" label="Characters to keep at the end" />
          <SwitchSetting
            path={at("hardClear.enabled")}
            label="Clear results when trimming is not enough"
            hint="The oldest go first."
          />
          <TextSetting
            path={at("hardClearRatio")}
            form="number"
            label="Clear from"
            hint="The share of the window still in use, from 0 to 1."
          />
          <TextSetting
            path={at("minPrunableToolChars")}
            form="number"
            label="Least worth clearing"
            hint="Characters of old tool results, all together."
          />
          <TextSetting
            path={at("hardClear.placeholder")}
            form="text"
            label="Text in a cleared result's place"
            placeholder="Built in"
          />
          <TextSetting
            path={at("tools.allow")}
            form="list"
            label="Prune only these tools"
            hint="One name a line; * matches anything."
            placeholder="All tools"
          />
          <TextSetting
            path={at("tools.deny")}
            form="list"
            label="Never prune these tools"
            hint="This list wins over the one above."
          />
        </>
      )}
    </SettingGroup>
  );
}
