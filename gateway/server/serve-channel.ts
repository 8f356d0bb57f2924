import { GatewayError, toWireError } from "../contract/errors.ts";
import type { Channel, RequestFrame, ServerFrame } from "../contract/frames.ts";
import type { GatewayClient, MethodName } from "../contract/gateway.ts";
import { parseRecord } from "../json.ts";
import { maskSecrets } from "../secrets.ts";

export interface ServedChannel {
  send(frame: ServerFrame): void;
  running(): Promise<void>[];
  /** Starts no more calls, answers those that are running, and then tells the client so. */
  finish(): Promise<void>;
}

/** The answering half of the contract, over any transport. The gateway checks method names and parameters. */
export function serveChannel(gateway: GatewayClient, channel: Channel): ServedChannel {
  const running = new Set<Promise<void>>();
  let open = true;
  let finishing = false;

  function send(frame: ServerFrame): void {
    if (open) channel.send(JSON.stringify(frame));
  }

  async function answer({ id, method, params }: RequestFrame): Promise<void> {
    try {
      send({ type: "result", id, result: await gateway.call(method as MethodName, params as never) });
    } catch (error) {
      const wire = toWireError(error);
      send({ type: "error", id, error: { ...wire, message: maskSecrets(wire.message) } });
    }
  }

  const unsubscribe = gateway.subscribe((event) => send({ type: "event", event }));
  function stop(): void {
    open = false;
    unsubscribe();
  }

  channel.onClose(stop);
  channel.onMessage((text) => {
    if (finishing) return;
    const { id, method, params = {} } = parseRecord(text) ?? {};
    if (typeof id === "number" && typeof method === "string") {
      const call = answer({ id, method, params }).finally(() => running.delete(call));
      running.add(call);
    } else {
      const error = new GatewayError("invalid", 'A request is a JSON object with a numeric "id" and a "method".');
      send({ type: "error", id: typeof id === "number" ? id : null, error: toWireError(error) });
    }
  });

  return {
    send,
    running: () => [...running],
    async finish() {
      finishing = true;
      await Promise.all(running);
      send({ type: "leaving" });
      stop();
    },
  };
}
