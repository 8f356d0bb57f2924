import { GatewayError } from "../contract/errors.ts";
import {
  CLOSE_FULL,
  CLOSE_UNAUTHORISED,
  HEARTBEAT_MS,
  SAMPLE_QUERY,
  tokenProtocol,
  WEBSOCKET_PATH,
  WEBSOCKET_PROTOCOL,
} from "../contract/frames.ts";
import type { GatewayClient, GatewayEvent } from "../contract/gateway.ts";
import { type ChannelClient, createChannelClient, NotStartedError } from "./channel-client.ts";
import { createListeners } from "./listeners.ts";

/** "unauthorised" and "closed" are final. Events are missed while "reconnecting": read everything again after it. */
type ConnectionState = "connected" | "reconnecting" | "unauthorised" | "closed";

export interface RemoteGateway extends GatewayClient {
  state(): ConnectionState;
  /** Returns the function that unsubscribes. */
  onState(listener: (state: ConnectionState) => void): () => void;
  close(): void;
}

export interface RemoteOptions {
  /** The address that `tidemark serve` prints, or the same with ws(s)://. */
  url: string;
  /** Without one, the token in the address's fragment. */
  token?: string;
  /** For a Node with no WebSocket of its own. */
  WebSocket?: typeof WebSocket;
}

interface Link {
  client: ChannelClient;
  close(): void;
}

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 5000;

export function tokenInAddress(url: string): string | undefined {
  return new URLSearchParams(new URL(url).hash.slice(1)).get("token") ?? undefined;
}

/** Rejects if the first attempt fails; after that it reconnects by itself. A call is never repeated. */
export async function connectWebSocket(options: RemoteOptions): Promise<RemoteGateway> {
  const events = createListeners<GatewayEvent>();
  const states = createListeners<ConnectionState>();
  let state: ConnectionState = "connected";
  let link: Link | undefined;
  let retryTimer: ReturnType<typeof setTimeout> | undefined;

  function become(next: ConnectionState): void {
    state = next;
    states.emit(next);
  }

  function adopt(next: Link): void {
    link = next;
    next.client.subscribe(events.emit);
    become("connected");
    void next.client.closed.then(() => {
      link = undefined;
      if (state === "closed") return;
      retryAfter(FIRST_RETRY_MS);
      become("reconnecting");
    });
  }

  function retryAfter(delay: number): void {
    retryTimer = setTimeout(() => {
      openLink(options).then(
        (next) => (state === "closed" ? next.close() : adopt(next)),
        (error: GatewayError) => {
          if (state === "closed") return;
          if (error.code === "unauthorised") become("unauthorised");
          else retryAfter(Math.min(delay * 2, SLOWEST_RETRY_MS));
        },
      );
    }, delay);
  }

  adopt(await openLink(options));
  return {
    call: (method, params) => link?.client.call(method, params) ?? Promise.reject(new NotStartedError()),
    subscribe: events.subscribe,
    state: () => state,
    onState: states.subscribe,
    close() {
      become("closed");
      clearTimeout(retryTimer);
      link?.close();
    },
  };
}

async function openLink({ url, token, WebSocket: Socket = WebSocket }: RemoteOptions): Promise<Link> {
  const address = new URL(WEBSOCKET_PATH, url);
  if (new URL(url).search === SAMPLE_QUERY) address.search = SAMPLE_QUERY;
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new Socket(address, [WEBSOCKET_PROTOCOL, tokenProtocol(token || (tokenInAddress(url) ?? ""))]);
  const ended = createListeners<void>();
  let closeCode: number | undefined;
  let silence = setTimeout(close, HEARTBEAT_MS);

  // On a dead link the closing handshake never ends, so this does not wait for it.
  function close(): void {
    clearTimeout(silence);
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
    ended.emit();
  }

  socket.onerror = close;
  socket.onclose = ({ code }) => {
    closeCode = code;
    close();
  };
  const client = createChannelClient({
    send: (text) => socket.send(text),
    onClose: ended.subscribe,
    onMessage(listener) {
      socket.onmessage = ({ data }) => {
        clearTimeout(silence);
        silence = setTimeout(close, 3 * HEARTBEAT_MS);
        listener(String(data));
      };
    },
  });
  if (await client.ready) return { client, close };

  close();
  if (closeCode === CLOSE_FULL) throw new GatewayError("busy", `${address.host} has too many connections. Close one.`);
  if (closeCode === CLOSE_UNAUTHORISED) {
    throw new GatewayError(
      "unauthorised",
      `${address.host} refused the token. Use the one that tidemark serve printed.`,
    );
  }
  throw new GatewayError(
    "disconnected",
    `No Tidemark server answered at ${address.host}. Check that tidemark serve is running and allows this address.`,
  );
}
