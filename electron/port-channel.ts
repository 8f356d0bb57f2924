import type { MessagePort } from "node:worker_threads";
import type { Channel } from "../gateway/contract/frames.ts";

export function channelOver(port: MessagePort): Channel {
  return {
    send: (text) => port.postMessage(text),
    onMessage: (listener) => port.on("message", listener),
    onClose: (listener) => port.once("close", listener),
  };
}
