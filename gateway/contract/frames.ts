import type { WireError } from "./errors.ts";
import type { GatewayEvent } from "./gateway.ts";

/** What a transport must offer. Frames are JSON text, so a relay passes them on without parsing. */
export interface Channel {
  send(text: string): void;
  onMessage(listener: (text: string) => void): void;
  onClose(listener: () => void): void;
}

/** Holds the largest real request, which is a message with all its images. Replies have no limit. */
export const MAX_REQUEST_BYTES = 16 * 1024 * 1024;
/** In base64 this fits one request. */
export const UPLOAD_PIECE_BYTES = 3 * 2 ** 20;

export interface RequestFrame {
  id: number;
  method: string;
  params: unknown;
}

export type ServerFrame =
  | { type: "result"; id: number; result?: unknown }
  /** `id` is null when the request could not be read. */
  | { type: "error"; id: number | null; error: WireError }
  | { type: "event"; event: GatewayEvent }
  /** The client has been let in. Over WebSocket it is repeated, so that silence means a dead link. */
  | { type: "ready" }
  /** The gateway is leaving. Whatever it has not answered, it never started. */
  | { type: "leaving" };

/** In the query of a served page's address, and of its socket's: the sample home in place of the served one. */
export const SAMPLE_QUERY = "?sample";
export const WEBSOCKET_PATH = "gateway";
export const WEBSOCKET_PROTOCOL = "tidemark.1";
export const HEARTBEAT_MS = 15_000;
/** A page cannot see why an upgrade was refused, so a wrong token is told with a close code. */
export const CLOSE_UNAUTHORISED = 4401;
export const CLOSE_FULL = 1013;

/** The token travels as a subprotocol: the one header that a page can set, and unlike a query it is not logged. */
export function tokenProtocol(token: string): string {
  return `token.${Array.from(new TextEncoder().encode(token), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
