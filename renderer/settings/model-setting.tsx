import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { ModelPicker } from "./model-picker.tsx";
import { SettingRow } from "./setting-row.tsx";
import type { BoundSetting } from "./use-setting.ts";

interface ModelSettingProps {
  setting: BoundSetting;
  label: string;
  hint: ReactNode;
  /** What applies when no model is named. */
  none: string;
}

export function ModelSetting({ setting, none, ...words }: ModelSettingProps): ReactNode {
  const value = (setting.value as string | undefined) || undefined;
  const cleared = setting.origin === "openclaw.json" ? "" : null;
  return (
    <SettingRow {...words} setting={setting}>
      {(control) => (
        <ModelPicker value={value} none={none} onChange={(ref) => setting.set(ref ?? cleared)}>
          <Button {...control} title={value} className="w-56 font-normal!">
            <span className={`flex-1 truncate text-start ${value ? "" : "text-faint"}`}>{value ?? none}</span>
            <ChevronDown className="text-faint" />
          </Button>
        </ModelPicker>
      )}
    </SettingRow>
  );
}
