import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { WebSocketServer } from "ws";
import { readStartTicks } from "../../gateway/files/processes.ts";

export const TOKEN = "the-shared-token";

// biome-ignore lint/suspicious/noExplicitAny: frames are whatever the client sent.
type Params = any;

export interface StandIn {
  port: number;
  url: string;
  /** By method. One that has none is answered with `{}`. */
  answers: Record<string, (params: Params) => object>;
  emit(event: string, payload: object): void;
  hangUp(): void;
  close(): void;
  paramsOf(method: string): Params[];
}

export function refuse(details: object): never {
  throw new Error("refused", { cause: details });
}

/** Speaks just enough of OpenClaw's protocol. `npm run test:interop` holds us to the real thing. */
export async function listenAsOpenClaw(version = "2026.9.6"): Promise<StandIn> {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const calls: { method: string; params: Params }[] = [];
  const answers: StandIn["answers"] = {
    connect({ auth }) {
      if (![TOKEN, "device-token"].includes(auth?.token ?? auth?.deviceToken)) refuse({ code: "AUTH_TOKEN_MISMATCH" });
      const granted = { deviceToken: "device-token" };
      return { type: "hello-ok", protocol: 4, server: { version }, features: { methods: [] }, auth: granted };
    },
  };
  const emit = (event: string, payload: object): void => {
    for (const client of server.clients) client.send(JSON.stringify({ type: "event", event, payload }));
  };
  server.on("connection", (socket) => {
    socket.send(JSON.stringify({ type: "event", event: "connect.challenge", payload: { nonce: "n", ts: Date.now() } }));
    socket.on("message", (data) => {
      const { id, method, params } = JSON.parse(String(data));
      calls.push({ method, params });
      try {
        socket.send(JSON.stringify({ type: "res", id, ok: true, payload: answers[method]?.(params) ?? {} }));
      } catch (thrown) {
        const error = { code: "INVALID_REQUEST", message: "no", details: (thrown as Error).cause };
        socket.send(JSON.stringify({ type: "res", id, ok: false, error }));
      }
    });
  });
  const hangUp = (): void => {
    for (const client of server.clients) client.terminate();
  };
  const close = (): void => {
    hangUp();
    server.close();
  };
  const { port } = server.address() as AddressInfo;
  const paramsOf = (method: string): Params[] =>
    calls.filter((call) => call.method === method).map(({ params }) => params);
  return { port, url: `ws://127.0.0.1:${port}`, answers, emit, hangUp, close, paramsOf };
}

/** What makes it look as if a gateway ran on a home: the lock's path in that home, and its text. */
export function gatewayLock(port: number, stateDir: string): [path: string, text: string] {
  const held = { pid: process.pid, startTime: readStartTicks(process.pid), port, stateDir };
  return [`tmp/openclaw${process.getuid ? `-${process.getuid()}` : ""}/gateway.state.lock`, JSON.stringify(held)];
}
