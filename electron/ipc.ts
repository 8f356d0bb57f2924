import { ipcMain } from "electron";
import type { DesktopReply } from "../gateway/contract/desktop-bridge.ts";
import { GatewayError, toWireError } from "../gateway/contract/errors.ts";
import type { DesktopCall } from "./desktop-methods.ts";
import type { GatewayHost } from "./gateway-host.ts";
import { ipcChannels } from "./ipc-channels.ts";
import { isFromAppPage } from "./security.ts";
import type { AppWindow } from "./window.ts";

/** The only place that listens to the page. */
export function listenToPage(host: GatewayHost, window: AppWindow, call: DesktopCall): void {
  ipcMain.handle(ipcChannels.call, async (event, method, params): Promise<DesktopReply> => {
    try {
      if (!isFromAppPage(event)) throw new GatewayError("unauthorised", "Only Tidemark's own page may ask this.");
      return { result: await call(method, params) };
    } catch (error) {
      return { error: toWireError(error) };
    }
  });

  ipcMain.on(ipcChannels.listen, (event) => {
    if (isFromAppPage(event)) window.releaseEvents();
  });

  // Frames pass through as text, so a large reply costs this thread a copy and no parsing. The gateway validates them.
  ipcMain.on(ipcChannels.connect, (event) => {
    const [pagePort] = event.ports;
    if (!pagePort || !isFromAppPage(event)) return pagePort?.close();
    const gatewayPort = host.connect();
    pagePort.on("message", ({ data }) => typeof data === "string" && gatewayPort.postMessage(data));
    gatewayPort.on("message", (frame) => pagePort.postMessage(frame));
    pagePort.on("close", () => gatewayPort.close());
    gatewayPort.on("close", () => pagePort.close());
    pagePort.start();
  });

  host.on("replaced", () => window.announceNewGateway());
  host.on("state", (state) => window.send({ type: "state", state }));
}
