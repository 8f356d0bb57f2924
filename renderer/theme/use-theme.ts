import { useLayoutEffect } from "react";
import type { DesktopClient } from "../../gateway/contract/desktop.ts";
import { usePreferences } from "../state/preferences.ts";
import { showError } from "../ui/toast.tsx";

export function useTheme(desktop?: DesktopClient): void {
  const theme = usePreferences((preferences) => preferences.theme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    desktop?.call("setTheme", { theme }).catch(showError);
  }, [theme, desktop]);
}
