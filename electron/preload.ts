import { contextBridge, ipcRenderer, webUtils } from "electron";
import type { DesktopBridge } from "../gateway/contract/desktop-bridge.ts";
import { ipcChannels } from "./ipc-channels.ts";

const platforms: Partial<Record<NodeJS.Platform, DesktopBridge["platform"]>> = { darwin: "mac", win32: "windows" };

const bridge: DesktopBridge = {
  platform: platforms[process.platform] ?? "linux",
  call: (method, params) => ipcRenderer.invoke(ipcChannels.call, method, params),
  listen(listener) {
    ipcRenderer.on(ipcChannels.event, (_, event) => listener(event));
    ipcRenderer.send(ipcChannels.listen);
  },
  onGatewayReplaced: (listener) => void ipcRenderer.on(ipcChannels.replaced, () => listener()),
  openChannel() {
    const { port1: port, port2: farPort } = new MessageChannel();
    ipcRenderer.postMessage(ipcChannels.connect, null, [farPort]);
    return {
      send: (text) => port.postMessage(text),
      onMessage(listener) {
        port.onmessage = ({ data }) => listener(data);
      },
      onClose: (listener) => port.addEventListener("close", () => listener()),
    };
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld("tidemark", bridge);
