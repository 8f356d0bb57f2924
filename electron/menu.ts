import { app, dialog, Menu, type MenuItemConstructorOptions } from "electron";
import { type DesktopSnapshot, type MenuCommand, menuShortcuts } from "../gateway/contract/desktop.ts";
import { recentHomes } from "../gateway/home/choose.ts";
import type { DesktopCall } from "./desktop-methods.ts";
import type { AppWindow } from "./window.ts";

type Item = MenuItemConstructorOptions;

interface MenuInputs {
  state: DesktopSnapshot;
  window: AppWindow;
  /** Shows its own failures. */
  perform: (...request: Parameters<DesktopCall>) => void;
}

const separator: Item = { type: "separator" };
const isMac = process.platform === "darwin";

/** Electron's own panel, on Linux, names only the executable. */
function showAbout(window: AppWindow): void {
  const detail = `Electron ${process.versions.electron}. Free software under the MIT licence.`;
  void dialog.showMessageBox(window.show(), { title: "About", message: `Tidemark ${app.getVersion()}`, detail });
}

export function setMenu({ state, window, perform }: MenuInputs): void {
  const isOpen = state.status === "local" || state.status === "remote";
  const home = state.status === "local" ? state.home : undefined;

  const command = (label: string, name: MenuCommand, enabled = isOpen): Item => ({
    id: name,
    label,
    enabled,
    accelerator: menuShortcuts[name],
    // Shown only: the page handles the key.
    registerAccelerator: false,
    click() {
      window.show();
      window.send({ type: "menu", command: name });
    },
  });
  const recentItem = (path: string): Item => ({
    // A single ampersand would mark an access key.
    label: path.replaceAll("&", "&&"),
    type: "checkbox",
    checked: path === home,
    enabled: path !== home,
    click: () => perform("openHome", { path }),
  });
  const recent = recentHomes();
  const settings = command("Settings…", "settings");

  const appMenu: Item[] = [
    { role: "about" },
    separator,
    settings,
    separator,
    { role: "services" },
    separator,
    { role: "hide" },
    { role: "hideOthers" },
    { role: "unhide" },
    separator,
    { role: "quit" },
  ];
  const fileMenu: Item[] = [
    command("New Session", "newSession"),
    separator,
    {
      id: "openHome",
      label: "Open Data Folder…",
      accelerator: "CmdOrCtrl+O",
      registerAccelerator: false,
      click: () => perform("openHome", {}),
    },
    { id: "recentHomes", label: "Open Recent", enabled: recent.length > 0, submenu: recent.map(recentItem) },
    { id: "openOwnHome", label: "Open Tidemark’s Data Folder", click: () => perform("openOwnHome", {}) },
    command("Connect to a Server…", "connectRemote", true),
    {
      id: "revealHome",
      label: "Reveal Data Folder",
      enabled: Boolean(home),
      click: () => perform("reveal", { path: home }),
    },
    separator,
    command("Import Transcript…", "importTranscript", true),
    command("Export Session…", "exportSession"),
    separator,
    ...(isMac ? [{ role: "close" } as const] : [settings, separator, { role: "quit", accelerator: "Ctrl+Q" } as const]),
  ];
  const editMenu: Item[] = [
    { role: "undo" },
    { role: "redo" },
    separator,
    { role: "cut" },
    { role: "copy" },
    { role: "paste" },
    { role: "selectAll" },
    separator,
    command("Find in Session…", "find"),
    command("Search Everything…", "search"),
  ];
  const sessionMenu: Item[] = [
    command("Compact", "compact"),
    command("Undo Last Compaction", "undoCompaction"),
    separator,
    command("Pin or Unpin", "togglePin"),
    command("Archive or Unarchive", "toggleArchive"),
    command("Rename…", "rename"),
    separator,
    command("Reveal Transcript in Folder", "revealSession", Boolean(home)),
  ];
  const viewMenu: Item[] = [
    command("Toggle Session List", "toggleSidebar"),
    command("Toggle Inspector", "toggleInspector"),
    command("Automation", "automation"),
    command("Storage", "storage"),
    separator,
    { role: "resetZoom" },
    { role: "zoomIn" },
    // On many layouts the plus sign needs Shift, which nobody presses to zoom.
    { role: "zoomIn", accelerator: "CmdOrCtrl+=", visible: false },
    { role: "zoomOut" },
    separator,
    { role: "togglefullscreen" },
    { role: "reload" },
    ...(app.isPackaged ? [] : [{ role: "toggleDevTools" } as const]),
  ];
  const helpMenu: Item[] = [
    command("Keyboard Shortcuts", "shortcuts", true),
    { id: "openSample", label: "Try a Sample", click: () => perform("openSample", {}) },
    ...(isMac ? [] : [separator, { label: "About Tidemark", click: () => showAbout(window) }]),
  ];

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ label: app.name, submenu: appMenu }] : []),
      { label: "&File", submenu: fileMenu },
      { label: "&Edit", submenu: editMenu },
      { label: "&Session", submenu: sessionMenu },
      { label: "&View", submenu: viewMenu },
      ...(isMac ? [{ role: "windowMenu" } as const] : []),
      { label: "&Help", role: "help", submenu: helpMenu },
    ]),
  );
}
