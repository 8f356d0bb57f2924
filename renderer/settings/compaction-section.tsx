import type { ReactNode } from "react";
import { BudgetGauge } from "./budget-gauge.tsx";
import { ModelSetting } from "./model-setting.tsx";
import { Pruning } from "./pruning.tsx";
import { ChoiceSetting, SwitchSetting, TextSetting } from "./setting.tsx";
import { SettingGroup } from "./setting-row.tsx";
import { useSetting } from "./use-setting.ts";

function at(key: string): string {
  return `agents.defaults.compaction.${key}`;
}

function Timing(): ReactNode {
  return (
    <SettingGroup title="When to compact">
      <SwitchSetting
        path={at("enabled")}
        label="Compact automatically"
        hint="After a turn that leaves less than the reserve free."
      />
      <TextSetting
        path={at("reserveTokens")}
        form="number"
        label="Reserve"
        hint="Tokens kept free for the next turn. A larger reserve compacts sooner."
      />
      <TextSetting
        path={at("reserveTokensFloor")}
        form="number"
        label="Smallest reserve"
        hint="A lower reserve is raised to this. 0 turns it off."
      />
      <TextSetting
        path={at("keepRecentTokens")}
        form="number"
        label="Recent tokens to keep"
        placeholder="Up to 20000"
        hint="They stay as they are. Unless this is set, the Compact button keeps none."
      />
      <SwitchSetting
        path={at("midTurnPrecheck.enabled")}
        label="Check during a turn"
        hint="After each tool result, so that a large one cannot overflow the window."
      />
      <SwitchSetting
        path={at("notifyUser")}
        label="Announce compactions"
        hint="A short notice in the chat when one starts and ends."
      />
    </SettingGroup>
  );
}

function Summary(): ReactNode {
  return (
    <SettingGroup
      title="The summary"
      description="Whatever is chosen here, each summary has a ledger, which carries your rules word for word."
    >
      <ModelSetting
        setting={useSetting(at("model"))}
        label="Summarising model"
        hint="A model named here is used alone, with no fallback."
        none="The session's model"
      />
      <TextSetting
        path={at("customInstructions")}
        form="paragraph"
        label="Instructions"
        hint="Given to the summariser every time."
        placeholder="Such as: write in German, and keep every price"
      />
      <ChoiceSetting
        path={at("identifierPolicy")}
        label="Identifiers"
        hint="Hashes, ticket numbers, addresses and the like."
        choices={{ strict: "Keep them exactly", off: "Take no special care", custom: "Follow my instructions" }}
      />
      <TextSetting
        path={at("identifierInstructions")}
        form="paragraph"
        label="Instructions for identifiers"
        hint="Used with “Follow my instructions”."
      />
      <TextSetting
        path={at("postCompactionSections")}
        form="list"
        label="Sections of AGENTS.md to repeat"
        hint="Headings, one a line. The agent is given them again after each compaction."
      />
      <TextSetting
        path={at("timeoutSeconds")}
        form="number"
        label="Timeout"
        hint="Seconds without progress before the summariser is given up."
      />
      <TextSetting
        path={at("provider")}
        form="text"
        label="Plugin summariser"
        placeholder="Built in"
        hint="The id that a plugin registered. It turns safeguards on."
      />
    </SettingGroup>
  );
}

function Safeguards(): ReactNode {
  return (
    <SettingGroup title="Safeguards">
      <ChoiceSetting
        path={at("mode")}
        label="Mode"
        hint="Safeguard also quotes the latest turns and checks the summary's form."
        choices={{ default: "Default", safeguard: "Safeguard" }}
      />
      <TextSetting
        path={at("recentTurnsPreserve")}
        form="number"
        label="Turns to quote"
        hint="In safeguard mode, from 0 to 12."
      />
      <SwitchSetting
        path={at("qualityGuard.enabled")}
        label="Ask again for a malformed summary"
        hint="In safeguard mode. Each try is another model call."
      />
      <TextSetting path={at("qualityGuard.maxRetries")} form="number" label="Times to ask again" />
    </SettingGroup>
  );
}

function MemoryFlush(): ReactNode {
  return (
    <SettingGroup
      title="Saving notes"
      description="A silent turn in which the agent saves lasting notes to its workspace."
    >
      <SwitchSetting
        path={at("memoryFlush.enabled")}
        label="Save notes before compacting"
        hint="Once between one automatic compaction and the next."
      />
      <TextSetting
        path={at("memoryFlush.softThresholdTokens")}
        form="number"
        label="Note-saving margin"
        hint="How many tokens before the compaction threshold it runs."
      />
      <ModelSetting
        setting={useSetting(at("memoryFlush.model"))}
        label="Note-saving model"
        hint="A model named here is used alone, so a local one never falls back to a paid one."
        none="The session's model"
      />
      <TextSetting
        path={at("memoryFlush.prompt")}
        form="paragraph"
        label="Note-saving request"
        hint="What the agent is asked."
        placeholder="Built in"
      />
      <TextSetting
        path={at("memoryFlush.systemPrompt")}
        form="paragraph"
        label="Note-saving system prompt"
        hint="Added to the system prompt for that turn."
        placeholder="Built in"
      />
    </SettingGroup>
  );
}

export function CompactionSection(): ReactNode {
  return (
    <>
      <BudgetGauge />
      <Timing />
      <Summary />
      <Safeguards />
      <MemoryFlush />
      <SettingGroup title="The transcript file">
        <SwitchSetting
          path={at("truncateAfterCompaction")}
          label="Start a new file after compacting"
          hint="The earlier file is left as it is, on the session's timeline."
        />
        <TextSetting
          path={at("maxActiveTranscriptBytes")}
          form="size"
          label="Compact when the file passes"
          placeholder="No limit"
          hint="A size such as 20mb. It applies only when a new file is started."
        />
      </SettingGroup>
      <Pruning />
    </>
  );
}
