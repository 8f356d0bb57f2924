import { GatewayError, toWireError } from "../contract/errors.ts";
import type { Channel, RequestFrame, ServerFrame } from "../contract/frames.ts";
import type { GatewayClient, MethodName } from "../contract/gateway.ts";
import { maskSecrets } from "../secrets.ts";
import { asNumber, hasMoreValues, parseRecord } from "../shared/json.ts";

/** Parsing more would hold up every other client. */
const MAX_VALUES = 100_000;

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

  function refuse(id: unknown, error: unknown): void {
    const wire = toWireError(error);
    send({ type: "error", id: asNumber(id) ?? null, error: { ...wire, message: maskSecrets(wire.message) } });
  }

  async function answer({ id, method, params }: RequestFrame): Promise<void> {
    try {
      send({ type: "result", id, result: await gateway.call(method as MethodName, params as never) });
    } catch (error) {
      refuse(id, error);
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
    if (hasMoreValues(text, MAX_VALUES)) {
      // Our own client puts the id first.
      const id = /^\{"id":(\d+)/.exec(text)?.[1];
      return refuse(id && Number(id), new GatewayError("too-large", "A request may hold 100,000 values at most."));
    }
    const { id, method, params = {} } = parseRecord(text) ?? {};
    if (typeof id === "number" && typeof method === "string") {
      const call = answer({ id, method, params }).finally(() => running.delete(call));
      running.add(call);
    } else {
      refuse(id, new GatewayError("invalid", 'A request is a JSON object with a numeric "id" and a "method".'));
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
