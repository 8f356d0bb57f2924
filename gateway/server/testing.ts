import { GatewayError } from "../contract/errors.ts";
import type { GatewayClient, GatewayEvent } from "../contract/gateway.ts";
import { createListeners } from "../contract/listeners.ts";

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
