import manifest from "../../../../package.json" with { type: "json" };
import { asRecord } from "../../../shared/json.ts";
import type { OpenClawAddress } from "./address.ts";
import { type Device, rawPublicKey, signPayload } from "./device.ts";
import { explainFailure, explainRefusal } from "./refusals.ts";

const HANDSHAKE_PATIENCE_MS = 60_000;
const CALL_PATIENCE_MS = 120_000;

export type Payload = Record<string, unknown>;

export interface SocketCallOptions {
  /** Null waits for as long as the connection lasts. */
  timeoutMs?: number | null;
  signal?: AbortSignal;
}

/** One connection to an OpenClaw gateway, past its handshake. */
export interface Socket {
  version: string;
  methods: readonly string[];
  deviceToken?: string;
  call(method: string, params: Payload, options?: SocketCallOptions): Promise<Payload>;
  close(): Promise<void>;
}

export interface SocketOptions extends OpenClawAddress {
  device: Device;
  /** Used when there is no secret. */
  deviceToken?: string;
  signal: AbortSignal;
  onEvent(name: string, payload: Payload): void;
  /** An open connection was lost. */
  onLost(): void;
}

/** Connects once. The client's own retries are stopped, as they would offer the token to whatever took the port. */
export async function openSocket({ url, secret, signal, ...options }: SocketOptions): Promise<Socket> {
  const { GatewayClient } = await import("@openclaw/gateway-client");
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    let phase: "opening" | "open" | "closed" = "opening";
    const abandon = (): void => end(signal.reason);
    const timer = setTimeout(() => end(new Error("no answer within a minute")), HANDSHAKE_PATIENCE_MS);
    signal.addEventListener("abort", abandon);

    function settle(next: typeof phase): void {
      phase = next;
      clearTimeout(timer);
      signal.removeEventListener("abort", abandon);
    }
    function end(cause: unknown): void {
      const was = phase;
      if (was === "closed") return;
      settle("closed");
      client.stop();
      if (was === "open") options.onLost();
      else reject(explainRefusal(cause, url));
    }

    const client = new GatewayClient({
      url,
      // The gateway reads whichever its mode calls for.
      token: secret,
      password: secret,
      deviceToken: secret ? undefined : options.deviceToken,
      tlsFingerprint: options.fingerprint,
      mode: "ui",
      role: "operator",
      scopes: ["operator.read", "operator.write", "operator.admin"],
      caps: ["tool-events"],
      // No display name: OpenClaw would take it for the sender's, and name each session that we write to after it.
      clientVersion: manifest.version,
      requestTimeoutMs: CALL_PATIENCE_MS,
      deviceIdentity: options.device,
      hostDeps: { signDevicePayload: signPayload, publicKeyRawBase64UrlFromPem: rawPublicKey },
      onEvent: ({ event, payload }) => options.onEvent(event, asRecord(payload)),
      onConnectError: end,
      onClose: (code, reason) => end(new Error(reason || `it closed the connection with code ${code}`)),
      onHelloOk({ server, features, auth }) {
        settle("open");
        resolve({
          version: server.version,
          methods: features.methods,
          deviceToken: auth.deviceToken,
          async call(method, params, callOptions) {
            try {
              return asRecord(await client.request(method, params, callOptions));
            } catch (error) {
              callOptions?.signal?.throwIfAborted();
              throw explainFailure(error);
            }
          },
          async close() {
            settle("closed");
            await client.stopAndWait().catch(() => undefined);
          },
        });
      },
    });
    client.start();
  });
}
