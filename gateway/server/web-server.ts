import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { type ServerOptions, type WebSocket, WebSocketServer } from "ws";
import { GatewayError, messageOf } from "../contract/errors.ts";
import {
  CLOSE_FULL,
  CLOSE_UNAUTHORISED,
  MAX_REQUEST_BYTES,
  SAMPLE_QUERY,
  WEBSOCKET_PATH,
  WEBSOCKET_PROTOCOL,
} from "../contract/frames.ts";
import type { GatewayClient } from "../contract/gateway.ts";
import { hasCode } from "../files/errors.ts";
import { contentSecurityPolicy } from "../shared/content-policy.ts";
import { MIN_TOKEN_LENGTH } from "./same-secret.ts";
import type { ServedChannel } from "./serve-channel.ts";
import { hasToken, isAllowedHost, isAllowedOrigin } from "./web-access.ts";
import { serveWebClient } from "./web-client.ts";
import { readWebFiles, type WebFile } from "./web-files.ts";

export interface WebOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  token: string;
  /** The addresses at which proxies offer this server. */
  proxies: URL[];
  /** The built renderer. */
  interfaceFolder: string;
  /** Called for each client that has the token and asks for the sample. */
  openSample?(): Promise<GatewayClient>;
}

export interface WebServer {
  url: string;
  loopback: boolean;
  /** Answers the calls that are running, then disconnects everyone. */
  close(): Promise<void>;
}

export const MAX_CLIENTS = 256;
/** Leaves room to load the page, and to tell a client that there are too many. */
const MAX_CONNECTIONS = 2 * MAX_CLIENTS;
const CLOSE_GOING_AWAY = 1001;
const FAREWELL_MS = 1000;

const HEADERS = {
  "Content-Security-Policy": contentSecurityPolicy,
  "X-Content-Type-Options": "nosniff",
  "Referrer-Policy": "no-referrer",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Cache-Control": "no-cache",
};

/** The contract over WebSocket, and the interface over HTTP. The files hold no data, so only the first needs the token. */
export async function listenOnWeb(gateway: GatewayClient, options: WebOptions): Promise<WebServer> {
  const { host, token, proxies } = options;
  if (token.length < MIN_TOKEN_LENGTH) {
    throw new GatewayError("invalid", `The token must have at least ${MIN_TOKEN_LENGTH} characters.`);
  }
  const names = [host.toLowerCase(), ...proxies.map(({ hostname }) => hostname)];
  const files = readWebFiles(options.interfaceFolder);
  const clients = new Map<WebSocket, ServedChannel>();

  const server = createServer({ requestTimeout: 30_000 }, (request, response) => {
    if (isAllowedHost(request.headers, names)) answer(request, response, files);
    else refuse(response, 403, "This host name is not allowed. Name it with: tidemark serve --public-url URL");
  });
  server.maxConnections = MAX_CONNECTIONS;

  const handshake: ServerOptions = {
    noServer: true,
    path: `/${WEBSOCKET_PATH}`,
    handleProtocols: (offered) => offered.has(WEBSOCKET_PROTOCOL) && WEBSOCKET_PROTOCOL,
    verifyClient: ({ req: { headers } }, decide) =>
      decide(isAllowedHost(headers, names) && isAllowedOrigin(headers, proxies), 403),
  };
  const known = new WebSocketServer({ ...handshake, maxPayload: MAX_REQUEST_BYTES });
  // A page can learn why it is refused only from a close code, so a stranger gets a socket too, but no memory.
  const strangers = new WebSocketServer({ ...handshake, maxPayload: 1 });
  server.on("upgrade", async (request, stream, head) => {
    const sockets = hasToken(request.headers, token) ? known : strangers;
    const wantsSample = sockets === known && request.url?.endsWith(SAMPLE_QUERY);
    // The client may leave while the sample is being made.
    stream.on("error", () => stream.destroy());
    const home = wantsSample ? await options.openSample?.().catch(() => undefined) : gateway;
    if (!home || !server.listening) return void stream.destroy();
    sockets.handleUpgrade(request, stream, head, (socket) => {
      // ws has already sent the close code that names the fault.
      socket.on("error", () => dismiss(socket));
      if (sockets === strangers) return dismiss(socket, CLOSE_UNAUTHORISED);
      if (clients.size >= MAX_CLIENTS) return dismiss(socket, CLOSE_FULL);
      clients.set(socket, serveWebClient(home, socket));
      socket.once("close", () => clients.delete(socket));
    });
  });

  const { address, port } = await listen(server, options);
  const reachable = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : address;
  return {
    url: `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}/`,
    loopback: address === "::1" || address.startsWith("127."),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      for (const [socket, served] of clients) void served.finish().then(() => dismiss(socket, CLOSE_GOING_AWAY));
      await closed;
    },
  };
}

/** A client that does not answer the closing handshake is cut off. */
function dismiss(socket: WebSocket, code?: number): void {
  socket.close(code);
  setTimeout(() => socket.terminate(), FAREWELL_MS).unref();
}

function answer(request: IncomingMessage, response: ServerResponse, files: Map<string, WebFile>): void {
  const file = files.get(URL.parse(request.url ?? "/", "http://localhost")?.pathname ?? "");
  if (request.method !== "GET" && request.method !== "HEAD") refuse(response, 405, "Only GET and HEAD are allowed.");
  else if (!file) refuse(response, 404, "Not found.");
  else response.writeHead(200, { ...HEADERS, "Content-Type": file.type }).end(file.body);
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { ...HEADERS, "Content-Type": "text/plain", Connection: "close" }).end(`${reason}\n`);
}

async function listen(server: Server, { host, port }: WebOptions): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), "listening");
    return server.address() as AddressInfo;
  } catch (error) {
    if (hasCode(error, "EADDRINUSE"))
      throw new GatewayError("busy", `Port ${port} is in use. Choose another with --port.`);
    throw new GatewayError("invalid", `Cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  }
}
