import { GatewayError } from "../contract/errors.ts";
import type { Channel } from "../contract/frames.ts";
import type { GatewayClient, GatewayEvent } from "../contract/gateway.ts";
import { createListeners } from "../shared/listeners.ts";

export interface ScriptedGateway extends GatewayClient {
  calls: string[];
  emit(event: GatewayEvent): void;
  /** Lets the calls of "hold" answer. */
  release(): void;
  close(): Promise<void>;
}

/** For tests of a transport: "hold" waits, "fail" fails, "name" answers with `name`, and anything else echoes. */
export function scriptedGateway(name = "gateway"): ScriptedGateway {
  const events = createListeners<GatewayEvent>();
  const releases = createListeners<string>();
  const calls: string[] = [];

  async function call(method: string, params: unknown): Promise<unknown> {
    calls.push(method);
    if (method === "fail") throw new GatewayError("model", "The model failed.", { offerDigest: true });
    if (method === "hold") return new Promise(releases.subscribe);
    return method === "name" ? name : params;
  }
  const release = (): void => releases.emit("released");
  return { ...events, calls, call: call as GatewayClient["call"], release, close: async () => release() };
}

export function channelPair(): { near: Channel; far: Channel; close(): void } {
  const [toServer, toClient, closed] = [createListeners<string>(), createListeners<string>(), createListeners<void>()];
  return {
    near: { send: toServer.emit, onMessage: toClient.subscribe, onClose: closed.subscribe },
    far: { send: toClient.emit, onMessage: toServer.subscribe, onClose: closed.subscribe },
    close: closed.emit,
  };
}
