import { once } from "node:events";
import { rm } from "node:fs/promises";
import { createServer, type Server, type Socket } from "node:net";
import { type Channel, MAX_REQUEST_BYTES } from "../contract/frames.ts";
import type { GatewayClient } from "../contract/gateway.ts";
import { hasCode } from "../files/errors.ts";
import { acquireLock } from "../files/lock.ts";
import { lineChannel } from "./line-channel.ts";
import { isSameSecret } from "./same-secret.ts";
import { type ServedChannel, serveChannel } from "./serve-channel.ts";
import type { SocketAddress } from "./socket-address.ts";
import { isListening } from "./socket-client.ts";

export interface SocketServer {
  /** Goes on serving, and resolves once no call is running. */
  idle(): Promise<void>;
  /** Answers the calls that are running. Their senders make any later ones again elsewhere. */
  close(): Promise<void>;
}

const FAREWELL_MS = 5000;
const BINDING = { acquireTimeoutMs: 60_000, staleMs: 30_000, subject: "The data folder's socket" };

/** Undefined when another process already answers at this address. */
export async function listenOnSocket(
  gateway: GatewayClient,
  address: SocketAddress,
): Promise<SocketServer | undefined> {
  const clients = new Map<Socket, ServedChannel | undefined>();

  const server = createServer((socket) => {
    const channel = lineChannel(socket, MAX_REQUEST_BYTES);
    clients.set(socket, undefined);
    channel.onClose(() => clients.delete(socket));
    if (address.secret === undefined) return admit(socket, channel);
    let onLine = (line: string): void => {
      if (!isSameSecret(line, address.secret ?? "")) return void socket.destroy();
      admit(socket, { ...channel, onMessage: (listener) => (onLine = listener) });
    };
    channel.onMessage((line) => onLine(line));
  });

  function admit(socket: Socket, channel: Channel): void {
    const served = serveChannel(gateway, channel);
    clients.set(socket, served);
    served.send({ type: "ready" });
  }

  if (!(await bind(server, address))) return undefined;
  return {
    async idle() {
      const running = (): Promise<void>[] => [...clients.values()].flatMap((served) => served?.running() ?? []);
      while (running().length > 0) await Promise.all(running());
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      await Promise.all(
        Array.from(clients, async ([socket, served]) => {
          await served?.finish();
          // Only our half: a request still on its way must not break the pipe before the farewell is read.
          socket.end().setTimeout(FAREWELL_MS, () => socket.destroy());
        }),
      );
      await closed;
    },
  };
}

async function bind(server: Server, address: SocketAddress): Promise<boolean> {
  async function listen(): Promise<boolean> {
    try {
      await once(server.listen(address.path), "listening");
      return true;
    } catch (error) {
      if (hasCode(error, "EADDRINUSE")) return false;
      throw error;
    }
  }

  // A named pipe goes with its process; a socket file stays behind after a crash.
  if (process.platform === "win32") return listen();
  // Without the lock, two processes could each find the socket stale, and the second remove the first's new one.
  const lock = await acquireLock(`${address.path}.lock`, BINDING);
  try {
    if (await isListening(address)) return false;
    await rm(address.path, { force: true });
    return await listen();
  } finally {
    lock.release();
  }
}
