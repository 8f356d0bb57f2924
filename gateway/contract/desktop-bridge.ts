import { createChannelClient } from "../shared/channel-client.ts";
import { createListeners } from "../shared/listeners.ts";
import type { DesktopClient, DesktopEvent } from "./desktop.ts";
import { fromWireError, type WireError } from "./errors.ts";
import type { Channel } from "./frames.ts";
import type { GatewayClient, GatewayEvent } from "./gateway.ts";

/** A thrown error would lose its code on the way to the page. */
export type DesktopReply = { result: unknown } | { error: WireError };

/** All that the preload script gives the page. Use it through `connectDesktop`. */
export interface DesktopBridge extends Pick<DesktopClient, "platform" | "pathOf"> {
  call(method: string, params: unknown): Promise<DesktopReply>;
  listen(listener: (event: DesktopEvent) => void): void;
  /** A channel to the gateway of the moment. It closes with that gateway, and at once if no home is open. */
  openChannel(): Channel;
  onGatewayReplaced(listener: () => void): void;
}

declare global {
  interface Window {
    /** Absent in a browser. */
    tidemark?: DesktopBridge;
  }
}

/** Call once for each page. The `gateway` follows the app from home to home. */
export function connectDesktop(bridge: DesktopBridge): { gateway: GatewayClient; desktop: DesktopClient } {
  const gatewayEvents = createListeners<GatewayEvent>();
  let current = createChannelClient(bridge.openChannel());
  let unsubscribe = current.subscribe(gatewayEvents.emit);
  bridge.onGatewayReplaced(() => {
    unsubscribe();
    current = createChannelClient(bridge.openChannel());
    unsubscribe = current.subscribe(gatewayEvents.emit);
  });

  const desktopEvents = createListeners<DesktopEvent>();
  let isListening = false;

  return {
    gateway: { call: (method, params) => current.call(method, params), subscribe: gatewayEvents.subscribe },
    desktop: {
      platform: bridge.platform,
      pathOf: bridge.pathOf,
      async call(method, params) {
        const reply = await bridge.call(method, params);
        if ("error" in reply) throw fromWireError(reply.error);
        return reply.result as never;
      },
      subscribe(listener) {
        if (!isListening) bridge.listen(desktopEvents.emit);
        isListening = true;
        return desktopEvents.subscribe(listener);
      },
    },
  };
}
