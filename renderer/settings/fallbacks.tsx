import { ArrowUp, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../ui/button.tsx";
import { ModelPicker } from "./model-picker.tsx";
import { SettingRow } from "./setting-row.tsx";
import type { BoundSetting } from "./use-setting.ts";

export function Fallbacks({ setting }: { setting: BoundSetting }): ReactNode {
  const models = (setting.value as string[] | undefined) ?? [];
  const { unavailable } = setting;
  return (
    <div>
      <SettingRow
        label="Fallbacks"
        hint="Tried in this order when the model is down or rate-limited."
        setting={setting}
      >
        {(control) => (
          <ModelPicker onChange={(ref) => setting.set([...new Set([...models, ref])])}>
            <Button {...control} icon={Plus}>
              Add
            </Button>
          </ModelPicker>
        )}
      </SettingRow>
      <ol aria-label="Fallback models" className="-mt-1 px-4 pb-2 empty:hidden">
        {models.map((ref, index) => (
          <li key={ref} className="flex items-center gap-1 text-sm">
            <span className="figures w-4 text-faint">{index + 1}.</span>
            <span className="flex-1 truncate">{ref}</span>
            {index > 0 && (
              <IconButton
                size="small"
                icon={ArrowUp}
                label={`Try ${ref} sooner`}
                unavailable={unavailable}
                onClick={() => setting.set(models.toSpliced(index, 1).toSpliced(index - 1, 0, ref))}
              />
            )}
            <IconButton
              size="small"
              icon={X}
              label={`Remove ${ref}`}
              unavailable={unavailable}
              onClick={() => setting.set(models.toSpliced(index, 1))}
            />
          </li>
        ))}
      </ol>
    </div>
  );
}
