import type { DesktopMethod, DesktopSnapshot } from "../../gateway/contract/desktop.ts";
import type { DesktopReply } from "../../gateway/contract/desktop-bridge.ts";
import type { App } from "./app.ts";

/** Calls the main process as the page does, with parameters that need not be valid. */
export function callDesktop(app: App, method: DesktopMethod, params: unknown = {}): Promise<DesktopReply | undefined> {
  return app.page.evaluate((call) => window.tidemark?.call(call.method, call.params), { method, params });
}

export async function desktopState(app: App): Promise<DesktopSnapshot> {
  return ((await callDesktop(app, "state")) as { result: DesktopSnapshot }).result;
}

/** From now on, what would be handed to the browser or the file manager is only recorded. */
export async function recordShell(app: App): Promise<() => Promise<string[]>> {
  const handed = await app.electron.evaluateHandle(({ shell }) => {
    const targets: string[] = [];
    shell.openExternal = async (url) => void targets.push(url);
    shell.showItemInFolder = (path) => void targets.push(path);
    return targets;
  });
  return () => handed.jsonValue();
}
