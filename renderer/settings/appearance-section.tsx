import type { ReactNode } from "react";
import { DEFAULT_PREFERENCES, type Theme, usePreferences } from "../state/preferences.ts";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { showToast } from "../ui/toast.tsx";
import { SettingGroup, SettingRow } from "./setting-row.tsx";

const THEMES: { value: Theme; title: string }[] = [
  { value: "system", title: "Follow the system" },
  { value: "light", title: "Light" },
  { value: "dark", title: "Dark" },
];

function resetPanes(): void {
  const { sidebarWidth, sidebarOpen, inspectorWidth, inspectorOpen } = DEFAULT_PREFERENCES;
  usePreferences.setState({ sidebarWidth, sidebarOpen, inspectorWidth, inspectorOpen });
  showToast("The panes are back at their usual widths.");
}

export function AppearanceSection(): ReactNode {
  const theme = usePreferences((preferences) => preferences.theme);
  return (
    <SettingGroup title="This window" description="Kept on this computer, for every data folder.">
      <SettingRow label="Theme">
        {(control) => (
          <Select
            {...control}
            className="w-56"
            options={THEMES}
            value={theme}
            onChange={(chosen) => usePreferences.setState({ theme: chosen })}
          />
        )}
      </SettingRow>
      <SettingRow label="Reset the panes" hint="Shows the session list and the inspector at their usual widths.">
        {(control) => (
          <Button {...control} onClick={resetPanes}>
            Reset
          </Button>
        )}
      </SettingRow>
    </SettingGroup>
  );
}
