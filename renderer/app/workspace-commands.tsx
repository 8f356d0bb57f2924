import type { ReactNode } from "react";
import { useCommand } from "../commands/registry.ts";
import { usePreferences } from "../state/preferences.ts";
import { INSPECTOR_TABS, type InspectorTab, setPreview, showInspectorTab, showScreen, useView } from "../state/view.ts";

function focusNextPane(step: number): void {
  const panes = [...document.querySelectorAll<HTMLElement>("[data-pane]")].filter((pane) => pane.checkVisibility());
  const current = panes.findIndex((pane) => pane.contains(document.activeElement));
  const next = panes.at((Math.max(current, -step) + step) % panes.length);
  (next?.querySelector<HTMLElement>("[data-pane-focus]") ?? next?.querySelector("button, input, textarea"))?.focus();
}

/** A preview holds the pane open, so hiding the pane closes it. Its draft is kept. */
function toggleInspector(): void {
  const previewing = useView.getState().preview !== undefined;
  usePreferences.setState(({ inspectorOpen }) => ({ inspectorOpen: !inspectorOpen && !previewing }));
  setPreview(undefined);
}

function TabCommand({ id, title, digit }: { id: InspectorTab; title: string; digit: number }): ReactNode {
  const shortcut = `CmdOrCtrl+${digit}`;
  useCommand({ id: `tab-${id}`, title: `${title} tab`, group: "Go to", shortcut, run: () => showInspectorTab(id) });
  return null;
}

export function WorkspaceCommands(): ReactNode {
  useCommand({ id: "usage", title: "Usage", group: "Go to", run: () => showScreen("usage") });
  useCommand({ id: "storage", title: "Storage", group: "Go to", run: () => showScreen("storage") });
  useCommand({ id: "automation", title: "Automation", group: "Go to", run: () => showScreen("automation") });
  useCommand({ id: "settings", title: "Settings", group: "Go to", run: () => showScreen("settings") });
  useCommand({ id: "nextPane", title: "Next pane", group: "Go to", shortcut: "F6", run: () => focusNextPane(1) });
  useCommand({
    id: "previousPane",
    title: "Previous pane",
    group: "Go to",
    shortcut: "Shift+F6",
    run: () => focusNextPane(-1),
  });
  useCommand({
    id: "toggleSidebar",
    title: "Show or hide the session list",
    group: "View",
    run: () => usePreferences.setState(({ sidebarOpen }) => ({ sidebarOpen: !sidebarOpen })),
  });
  useCommand({
    id: "toggleInspector",
    title: "Show or hide the inspector",
    group: "View",
    run: toggleInspector,
  });
  return INSPECTOR_TABS.map((tab, index) => <TabCommand key={tab.id} {...tab} digit={index + 1} />);
}
