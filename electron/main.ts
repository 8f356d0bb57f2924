import { join } from "node:path";
import { app, dialog, Menu, session } from "electron";
import type { DesktopMethod } from "../gateway/contract/desktop.ts";
import { messageOf } from "../gateway/contract/errors.ts";
import { userFolders } from "../gateway/host/user-folders.ts";
import { createDesktopCall } from "./desktop-methods.ts";
import { GatewayHost } from "./gateway-host.ts";
import { listenToPage } from "./ipc.ts";
import { type LaunchRequest, readLaunchRequest } from "./launch-request.ts";
import { setMenu } from "./menu.ts";
import { notifyOfLostRules } from "./notifications.ts";
import { declarePageScheme, servePage } from "./page-protocol.ts";
import { quitSafely } from "./quit.ts";
import { notifyOfEndedWork } from "./running-work.ts";
import { confineContents, confineSession } from "./security.ts";
import { AppWindow } from "./window.ts";

async function run(request: LaunchRequest): Promise<void> {
  // First of all, so that the gateway loads while Chromium does.
  const host = new GatewayHost(request.home ? { kind: "home", path: request.home, alone: true } : { kind: "usual" });
  const window = new AppWindow();
  const call = createDesktopCall(host, window);

  async function perform(method: DesktopMethod, params: unknown): Promise<void> {
    try {
      await call(method, params);
    } catch (error) {
      await dialog.showMessageBox(window.show(), {
        type: "error",
        message: "That did not work",
        detail: messageOf(error),
      });
    }
  }

  async function handOver({ home, path }: LaunchRequest): Promise<void> {
    await app.whenReady();
    window.show();
    if (home) await perform("openHome", { path: home, alone: true });
    if (path) await perform("openPath", { path });
  }

  declarePageScheme();
  listenToPage(host, window, call);
  notifyOfEndedWork(host, window);
  notifyOfLostRules(host, window);
  app.on("web-contents-created", (_, contents) => confineContents(contents));
  app.on("second-instance", (_event, _args, _folder, handed) => handOver(handed as LaunchRequest));
  app.on("activate", () => handOver({}));
  app.on("open-file", (event, path) => {
    event.preventDefault();
    void handOver({ path });
  });
  // Spares Electron building its default menu.
  Menu.setApplicationMenu(null);

  await app.whenReady();
  quitSafely(host, window);
  confineSession(session.defaultSession);
  servePage();
  window.show();
  // Without waiting for the home to open, so that the menu bar does not push the page down later.
  setMenu({ state: host.current, window, perform });
  host.on("state", (state) => setMenu({ state, window, perform }));
  if (request.path) await handOver({ path: request.path });
}

app.setPath("userData", join(userFolders().config, "window"));
// Windows shows notifications only for an app that gives the id under which it was installed.
if (process.platform === "win32") app.setAppUserModelId("app.tidemark.desktop");

const request = readLaunchRequest(process.argv.slice(1), process.env, app.getAppPath());
if (app.requestSingleInstanceLock(request)) void run(request);
else app.quit();
