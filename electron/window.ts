import { join } from "node:path";
import { BrowserWindow, type ContextMenuParams, dialog, Menu, nativeTheme } from "electron";
import type { DesktopEvent } from "../gateway/contract/desktop.ts";
import { ipcChannels } from "./ipc-channels.ts";
import { pageUrl } from "./page-protocol.ts";
import { recallWindow, rememberWindow } from "./window-memory.ts";

/** The app's one window. On macOS it can be closed and opened again while the app runs. */
export class AppWindow {
  #window: BrowserWindow | undefined;
  /** Events for a page that is not listening yet; undefined once it is. */
  #held: DesktopEvent[] | undefined = [];

  /** Opens the window, or brings it to the front. */
  show(): BrowserWindow {
    if (this.#window) {
      if (this.#window.isMinimized()) this.#window.restore();
      this.#window.show();
      return this.#window;
    }
    const window = createWindow();
    const hold = (): void => {
      this.#held ??= [];
    };
    window.webContents.on("did-navigate", hold);
    window.on("closed", () => {
      this.#window = undefined;
      hold();
    });
    this.#window = window;
    return window;
  }

  isFocused(): boolean {
    return this.#window?.isFocused() ?? false;
  }

  send(event: DesktopEvent): void {
    if (this.#held) this.#held.push(event);
    else this.#window?.webContents.send(ipcChannels.event, event);
  }

  releaseEvents(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const event of held) this.send(event);
  }

  announceNewGateway(): void {
    this.#window?.webContents.send(ipcChannels.replaced);
  }
}

function createWindow(): BrowserWindow {
  const { bounds, maximized, theme } = recallWindow();
  nativeTheme.themeSource = theme;
  const window = new BrowserWindow({
    ...bounds,
    minWidth: 900,
    minHeight: 560,
    title: "Tidemark",
    icon: process.platform === "linux" ? join(import.meta.dirname, "window-icon.png") : undefined,
    // The page's own colours, so that nothing flashes before it paints.
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#15171b" : "#ffffff",
    webPreferences: {
      preload: join(import.meta.dirname, "preload.js"),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: process.platform === "darwin",
    },
  });
  void window.loadURL(pageUrl);
  if (maximized) window.maximize();
  window.on("close", () => rememberWindow(window));
  window.webContents.on("context-menu", (_, params) => showTextMenu(window, params));
  window.webContents.on("render-process-gone", (_, { reason }) => {
    if (reason !== "clean-exit") void offerReload(window, reason);
  });
  return window;
}

function showTextMenu(window: BrowserWindow, { isEditable, selectionText }: ContextMenuParams): void {
  if (!isEditable && !selectionText) return;
  const roles = isEditable ? (["cut", "copy", "paste", "selectAll"] as const) : (["copy"] as const);
  Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
}

async function offerReload(window: BrowserWindow, reason: string): Promise<void> {
  const { response } = await dialog.showMessageBox(window, {
    type: "error",
    message: "The window stopped working",
    detail: `Your sessions are safe, and running work goes on. Reason: ${reason}.`,
    buttons: ["Reload", "Close"],
    cancelId: 1,
  });
  if (window.isDestroyed()) return;
  if (response === 0) window.reload();
  else window.close();
}
