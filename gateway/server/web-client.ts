import type { WebSocket } from "ws";
import { HEARTBEAT_MS } from "../contract/frames.ts";
import type { GatewayClient } from "../contract/gateway.ts";
import { MAX_BACKLOG_BYTES } from "./line-channel.ts";
import { type ServedChannel, serveChannel } from "./serve-channel.ts";

/** Also the most calls that one client may have running. A busy window makes a few dozen. */
export const MAX_REQUESTS_PER_SECOND = 1000;

const CLOSE_POLICY = 1008;

/** Serves one client that has shown the token, within the limits. */
export function serveWebClient(gateway: GatewayClient, socket: WebSocket): ServedChannel {
  let secondBegan = 0;
  let requests = 0;
  let missedBeats = 0;

  function isFlooding(): boolean {
    if (performance.now() - secondBegan >= 1000) {
      secondBegan = performance.now();
      requests = 0;
    }
    return ++requests > MAX_REQUESTS_PER_SECOND || served.running().length >= MAX_REQUESTS_PER_SECOND;
  }

  const served = serveChannel(gateway, {
    send: (text) => (socket.bufferedAmount > MAX_BACKLOG_BYTES ? socket.terminate() : socket.send(text)),
    onClose: (listener) => socket.once("close", listener),
    onMessage: (listener) =>
      socket.on("message", (data) => {
        if (socket.readyState !== socket.OPEN) return;
        if (isFlooding()) socket.close(CLOSE_POLICY, "Too many requests");
        else listener(String(data));
      }),
  });

  // A page cannot see pings, so it gets a frame as well.
  const heartbeat = setInterval(() => {
    if (++missedBeats > 3) return socket.terminate();
    socket.ping();
    served.send({ type: "ready" });
  }, HEARTBEAT_MS);
  socket.on("pong", () => {
    missedBeats = 0;
  });
  socket.once("close", () => clearInterval(heartbeat));
  served.send({ type: "ready" });
  return served;
}
