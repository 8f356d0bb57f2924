import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { app, type BrowserWindow, nativeTheme, type Rectangle, screen } from "electron";

interface WindowMemory {
  bounds: Partial<Rectangle>;
  maximized: boolean;
  theme: typeof nativeTheme.themeSource;
}

function memoryFile(): string {
  return join(app.getPath("userData"), "window.json");
}

/** The window as it was last closed, moved and shrunk to fit the displays that are here now. */
export function recallWindow(): WindowMemory {
  try {
    const { bounds, maximized, theme } = JSON.parse(readFileSync(memoryFile(), "utf8"));
    return {
      bounds: fitInside(bounds, screen.getDisplayMatching(bounds).workArea),
      maximized: maximized === true,
      theme: theme === "light" || theme === "dark" ? theme : "system",
    };
  } catch {
    // No file yet, or a damaged one: nothing in it is worth an error.
    const { width, height } = screen.getPrimaryDisplay().workArea;
    return {
      bounds: { width: Math.min(1360, width), height: Math.min(860, height) },
      maximized: false,
      theme: "system",
    };
  }
}

export function rememberWindow(window: BrowserWindow): void {
  const memory: WindowMemory = {
    bounds: window.getNormalBounds(),
    maximized: window.isMaximized(),
    theme: nativeTheme.themeSource,
  };
  try {
    writeFileSync(memoryFile(), JSON.stringify(memory));
  } catch (error) {
    console.error("Could not save the window's size:", error);
  }
}

function fitInside(bounds: Rectangle, area: Rectangle): Rectangle {
  const width = Math.min(bounds.width, area.width);
  const height = Math.min(bounds.height, area.height);
  return {
    x: Math.max(area.x, Math.min(bounds.x, area.x + area.width - width)),
    y: Math.max(area.y, Math.min(bounds.y, area.y + area.height - height)),
    width,
    height,
  };
}
