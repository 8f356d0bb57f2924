import { fromWireError, GatewayError } from "../contract/errors.ts";
import { type Channel, MAX_REQUEST_BYTES, type RequestFrame, type ServerFrame } from "../contract/frames.ts";
import type { GatewayClient, GatewayEvent, MethodName, Params, Result } from "../contract/gateway.ts";
import { createListeners } from "./listeners.ts";

/** The gateway never started this call, so it is safe to make again. */
export class NotStartedError extends GatewayError {
  constructor() {
    super("disconnected", "Not connected to Tidemark. Nothing was changed.");
  }
}

export interface ChannelClient extends GatewayClient {
  /** True once a server has let this client in; false if the channel closed first. Only sockets say so. */
  ready: Promise<boolean>;
  closed: Promise<void>;
}

/** The calling half of the contract, over any transport. `serveChannel` is the other half. */
export function createChannelClient(channel: Channel): ChannelClient {
  const pending = new Map<number, { resolve(result: unknown): void; reject(error: GatewayError): void }>();
  const events = createListeners<GatewayEvent>();
  const admission = createListeners<boolean>();
  // Starts anywhere, so that a reloaded page does not take its predecessor's replies for its own.
  let lastId = Math.floor(Math.random() * 2 ** 48);
  let open = true;

  function stop(error: GatewayError): void {
    open = false;
    admission.emit(false);
    for (const call of pending.values()) call.reject(error);
    pending.clear();
  }

  function receive(frame: ServerFrame): void {
    if (frame.type === "event") events.emit(frame.event);
    else if (frame.type === "ready") admission.emit(true);
    else if (frame.type === "leaving") stop(new NotStartedError());
    else if (frame.id !== null) {
      const call = pending.get(frame.id);
      pending.delete(frame.id);
      if (frame.type === "result") call?.resolve(frame.result);
      else call?.reject(fromWireError(frame.error));
    }
  }

  async function call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    if (!open) throw new NotStartedError();
    const id = ++lastId;
    const text = JSON.stringify({ id, method, params } satisfies RequestFrame);
    if (new TextEncoder().encode(text).length > MAX_REQUEST_BYTES) {
      throw new GatewayError("too-large", `A request may be at most ${MAX_REQUEST_BYTES / 2 ** 20} MB.`);
    }
    return new Promise((resolve, reject) => {
      pending.set(id, { resolve, reject });
      channel.send(text);
    });
  }

  const ready = new Promise<boolean>(admission.subscribe);
  const closed = new Promise<void>((resolve) => {
    channel.onClose(() => {
      stop(new GatewayError("disconnected", "The connection to Tidemark was lost before it answered."));
      resolve();
    });
  });
  channel.onMessage((text) => {
    const frame = parseServerFrame(text);
    if (frame) receive(frame);
    else stop(new GatewayError("disconnected", "The other side does not speak Tidemark's protocol."));
  });
  return { call, subscribe: events.subscribe, ready, closed };
}

function parseServerFrame(text: string): ServerFrame | undefined {
  try {
    const frame: ServerFrame = JSON.parse(text);
    if (frame.type === "error") return frame.error.message === undefined ? undefined : frame;
    if (frame.type === "event") return frame.event.type === undefined ? undefined : frame;
    return ["result", "ready", "leaving"].includes(frame.type) ? frame : undefined;
  } catch {
    return undefined;
  }
}
