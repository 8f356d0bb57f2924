import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { app, dialog, nativeTheme, type OpenDialogOptions, shell } from "electron";
import { openClawHome } from "../gateway/config/paths.ts";
import type { DesktopMethod, DesktopParams, DesktopResults, DesktopSnapshot } from "../gateway/contract/desktop.ts";
import { GatewayError } from "../gateway/contract/errors.ts";
import { forgetHome, recentHomes } from "../gateway/home/choose.ts";
import { sampleHome } from "../gateway/sample/ensure-sample.ts";
import { asRecord } from "../gateway/shared/json.ts";
import type { GatewayHost } from "./gateway-host.ts";
import type { Target } from "./gateway-thread.ts";
import { confirmLeaving } from "./running-work.ts";
import { Saves } from "./saves.ts";
import type { AppWindow } from "./window.ts";

/** Takes what the page or a menu sends, unchecked. */
export type DesktopCall = (method: DesktopMethod, params: unknown) => Promise<unknown>;

type DesktopHandlers = { [M in DesktopMethod]: (params: DesktopParams<M>) => Promise<DesktopResults[M]> };

export function createDesktopCall(host: GatewayHost, window: AppWindow): DesktopCall {
  const handlers = createHandlers(host, window);
  return async (method, params) => {
    // These two read no parameters, so the first paint need not wait for zod to load.
    if (method === "state" || method === "recentHomes") return handlers[method]({});
    // Nor for this, when a page that starts names the theme that is already in force.
    if (method === "setTheme" && asRecord(params).theme === nativeTheme.themeSource) return undefined;
    if (!Object.hasOwn(handlers, method)) throw new GatewayError("invalid", `There is no desktop method "${method}".`);
    const { desktopParams } = await import("../gateway/contract/desktop-params.ts");
    const { data, error } = desktopParams[method].safeParse(params);
    if (!error) return handlers[method](data as never);
    const problems = error.issues.map(({ path, message }) => `${path.join(".") || method}: ${message}`);
    throw new GatewayError("invalid", problems.join("; "));
  };
}

function createHandlers(host: GatewayHost, window: AppWindow): DesktopHandlers {
  const saves = new Saves();
  // Only the page that began a save can finish it.
  const discardSaves = (): void => saves.discardAll();
  app.on("web-contents-created", (_, page) => page.on("did-navigate", discardSaves).on("destroyed", discardSaves));
  app.on("will-quit", discardSaves);

  async function switchTo(target: Target): Promise<DesktopSnapshot> {
    const current = await host.snapshot();
    if (target.kind === "home" && current.status === "local" && current.home === target.path) return current;
    return (await confirmLeaving(host, window, "Switch")) ? host.open(target) : current;
  }

  async function pick(options: OpenDialogOptions): Promise<string | undefined> {
    return (await dialog.showOpenDialog(window.show(), options)).filePaths[0];
  }

  /** OpenClaw's home is a dot-folder, which not every system's dialog shows, so it starts there. */
  function pickHome(): Promise<string | undefined> {
    const defaultPath = openClawHome(process.env) ?? app.getPath("home");
    return pick({ title: "Open a Data Folder", defaultPath, properties: ["openDirectory", "showHiddenFiles"] });
  }

  return {
    state: () => host.snapshot(),
    recentHomes: async () => recentHomes(),
    openOwnHome: () => switchTo({ kind: "own" }),
    openSample: () => switchTo({ kind: "sample" }),
    connect: ({ token, ...remote }) => switchTo({ kind: "remote", remote, token }),

    async leaveSample() {
      await forgetHome(sampleHome());
      return switchTo({ kind: "usual" });
    },

    async openHome({ path, alone }) {
      const chosen = path ?? (await pickHome());
      return chosen ? switchTo({ kind: "home", path: resolve(chosen), alone }) : null;
    },

    async pickTranscript() {
      const path = await pick({
        title: "Import a Transcript",
        properties: ["openFile", "showHiddenFiles"],
        filters: [
          { name: "Transcripts", extensions: ["jsonl"] },
          { name: "All files", extensions: ["*"] },
        ],
      });
      return path ? { path } : null;
    },

    async openPath({ path }) {
      requireExisting(path);
      if ((await stat(path)).isDirectory()) return void (await switchTo({ kind: "home", path: resolve(path) }));
      const { status } = await host.snapshot();
      if (status === "remote") throw new GatewayError("invalid", "A server cannot read a file on this computer.");
      if (status !== "local") await switchTo({ kind: "own" });
      window.send({ type: "importFile", path });
    },

    async startSave({ fileName }) {
      const defaultPath = join(app.getPath("downloads"), basename(fileName).replaceAll(/[<>:"\\|?*\p{Cc}]/gu, "-"));
      const { canceled, filePath } = await dialog.showSaveDialog(window.show(), {
        defaultPath,
        properties: ["createDirectory", "showOverwriteConfirmation"],
      });
      return canceled ? null : { saveId: await saves.start(filePath), path: filePath };
    },
    writeSave: ({ saveId, text }) => saves.write(saveId, text),
    endSave: ({ saveId, keep }) => saves.end(saveId, keep),

    async reveal({ path }) {
      requireExisting(path);
      shell.showItemInFolder(resolve(path));
    },

    openLink: async ({ url }) => void (await shell.openExternal(url)),

    async setTheme({ theme }) {
      nativeTheme.themeSource = theme;
    },
  };
}

function requireExisting(path: string): void {
  if (!existsSync(path)) throw new GatewayError("not-found", `${path} does not exist on this computer.`);
}
