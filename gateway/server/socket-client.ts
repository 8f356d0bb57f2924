import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { GatewayError } from "../contract/errors.ts";
import { hasCode } from "../files/errors.ts";
import { type ChannelClient, createChannelClient } from "../shared/channel-client.ts";
import { lineChannel } from "./line-channel.ts";
import type { SocketAddress } from "./socket-address.ts";

export interface SocketClient extends ChannelClient {
  close(): Promise<void>;
}

const GREETING_TIMEOUT_MS = 30_000;

/** Undefined when no process owns the home. */
export async function connectToSocket(address: SocketAddress): Promise<SocketClient | undefined> {
  const socket = await dial(address);
  if (!socket) return undefined;
  const channel = lineChannel(socket);
  const client = createChannelClient(channel);
  if (address.secret) channel.send(address.secret);

  let silent = false;
  socket.setTimeout(GREETING_TIMEOUT_MS, () => {
    silent = true;
    socket.destroy();
  });
  const close = (): Promise<void> => {
    socket.destroy();
    return client.closed;
  };

  if (await client.ready) {
    socket.setTimeout(0);
    return { ...client, close };
  }
  await close();
  if (silent)
    throw new GatewayError(
      "busy",
      "Another Tidemark has this data folder open and does not answer. If it is suspended, resume or close it.",
    );
  return undefined;
}

export async function isListening(address: SocketAddress): Promise<boolean> {
  const socket = await dial(address);
  socket?.destroy();
  return socket !== undefined;
}

async function dial({ path }: SocketAddress): Promise<Socket | undefined> {
  if (process.platform !== "win32" && !existsSync(path)) return undefined;
  const { connect } = await import("node:net");
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ECONNREFUSED", "ECONNRESET", "ENOTSOCK")) return undefined;
    throw error;
  }
}
