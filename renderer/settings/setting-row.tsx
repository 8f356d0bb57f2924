import { clsx } from "clsx";
import { RotateCcw } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Badge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import type { BoundSetting } from "./use-setting.ts";

interface SettingGroupProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled card of rows. */
export function SettingGroup({ title, description, actions, children }: SettingGroupProps): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-2">
      <div className="flex items-end gap-4">
        <div className="min-w-0 flex-1">
          <h2 className="text-md font-semibold">{title}</h2>
          {description && <p className="text-sm text-faint">{description}</p>}
        </div>
        {actions}
      </div>
      <div className="divide-y rounded-lg border">{children}</div>
    </section>
  );
}

/** What ties a control to its row's words. */
interface ControlProps {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
  disabled: boolean;
}

interface SettingRowProps {
  label: string;
  hint?: ReactNode;
  /** Absent for a value that is not in the home's config. */
  setting?: BoundSetting;
  /** Puts the control under the words, at full width. */
  stacked?: boolean;
  children(control: ControlProps): ReactNode;
}

function Origin({ label, setting }: { label: string; setting: BoundSetting }): ReactNode {
  if (!setting.origin) return <span className="text-xs text-faint">default</span>;
  if (setting.origin === "openclaw.json") return <Badge>openclaw.json</Badge>;
  return (
    <>
      <Badge tone="accent">tidemark.json</Badge>
      <IconButton
        size="small"
        icon={RotateCcw}
        label={`Reset: ${label}`}
        tooltip="Reset to the value in openclaw.json, or else the default"
        unavailable={setting.unavailable}
        className="-ms-1 -my-1"
        onClick={() => setting.set(null)}
      />
    </>
  );
}

export function SettingRow({ label, hint, setting, stacked, children }: SettingRowProps): ReactNode {
  const id = useId();
  const control = {
    id,
    "aria-describedby": `${id}-hint ${id}-error`,
    "aria-invalid": Boolean(setting?.error),
    disabled: Boolean(setting?.unavailable),
  };
  return (
    <div data-setting={label} className="px-4 py-3">
      <div className={clsx("flex gap-x-6 gap-y-2", stacked ? "flex-col" : "items-center")}>
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <label htmlFor={id} className="font-medium">
              {label}
            </label>
            {setting && <Origin label={label} setting={setting} />}
          </div>
          <p id={`${id}-hint`} className="text-sm text-faint">
            {hint}
          </p>
        </div>
        <div title={setting?.unavailable}>{children(control)}</div>
      </div>
      <p
        id={`${id}-error`}
        aria-live="polite"
        className={clsx("text-sm wrap-anywhere text-danger", !stacked && "text-end", setting?.error && "mt-1")}
      >
        {setting?.error}
      </p>
    </div>
  );
}
