import { GatewayError, messageOf } from "../../../contract/errors.ts";
import type { OpenClawConnection, OpenClawStatus } from "../../../contract/openclaw.ts";
import type { UserFolders } from "../../../host/user-folders.ts";
import { createListeners } from "../../../shared/listeners.ts";
import type { OpenClawAddress } from "./address.ts";
import { loadDevice, Pairing } from "./device.ts";
import { Refusal } from "./refusals.ts";
import { openSocket, type Payload, type Socket, type SocketCallOptions } from "./socket.ts";

const FIRST_RETRY_MS = 500;
const SLOWEST_RETRY_MS = 8000;

export interface LinkEvent {
  name: string;
  payload: Payload;
}

/** Our connection to one OpenClaw gateway, across its restarts. */
export class OpenClawLink {
  connection: OpenClawConnection = "off";
  readonly events = createListeners<LinkEvent>();
  readonly changes = createListeners<OpenClawConnection>();
  readonly pairing: Pairing;
  /** Asked anew for every attempt, with the token that the user typed, if any. */
  locate: (typed?: string) => OpenClawAddress = () => {
    throw new GatewayError("disconnected", "There is no OpenClaw gateway to connect to.");
  };
  readonly #folders: UserFolders;
  #socket: Socket | undefined;
  #attempt: Promise<Socket> | undefined;
  #stopping = new AbortController();
  #failure: unknown;
  #typed: string | undefined;
  #retry = { at: 0, afterMs: FIRST_RETRY_MS };

  constructor(folders: UserFolders, home: string) {
    this.#folders = folders;
    this.pairing = new Pairing(folders, home);
  }

  status(): Omit<OpenClawStatus, "reads" | "running"> {
    const failure = this.#failure;
    return {
      connection: this.connection,
      version: this.#socket?.version,
      problem: failure === undefined ? undefined : messageOf(failure),
      needsToken: failure instanceof Refusal && failure.about === "secret",
    };
  }

  /** The open connection, made now if there is none. */
  async connect(typed?: string): Promise<Socket> {
    // An attempt under way does not know this token.
    if (typed) await this.#attempt?.catch(() => undefined);
    if (this.#socket) return this.#socket;
    this.#attempt ??= this.#open(typed ?? this.#typed).finally(() => {
      this.#attempt = undefined;
    });
    return this.#attempt;
  }

  async call(method: string, params: Payload, options?: SocketCallOptions): Promise<Payload> {
    return (await this.connect()).call(method, params, options);
  }

  /** Connects in the background, unless it is too soon, or only the user can help. A failure shows in `status`. */
  retry(): void {
    if (Date.now() >= this.#retry.at) this.connect().catch(() => undefined);
  }

  /** The gateway has gone, so what it last said no longer holds, and its successor is tried at once. */
  forgetFailure(): void {
    this.#retry = { at: 0, afterMs: FIRST_RETRY_MS };
    if (!this.#socket && !this.#attempt) this.#become("off");
  }

  async disconnect(): Promise<void> {
    this.#stopping.abort(new GatewayError("cancelled", "Disconnected."));
    await this.#attempt?.catch(() => undefined);
    this.#stopping = new AbortController();
    const socket = this.#socket;
    this.#socket = undefined;
    this.forgetFailure();
    await socket?.close();
  }

  async #open(typed: string | undefined): Promise<Socket> {
    const { signal } = this.#stopping;
    let socket: Socket | undefined;
    try {
      const address = this.locate(typed);
      if (this.connection === "off") this.#become("connecting");
      socket = await openSocket({
        ...address,
        device: await loadDevice(this.#folders),
        deviceToken: this.pairing.deviceToken(),
        signal,
        onEvent: (name, payload) => this.events.emit({ name, payload }),
        onLost: () => {
          this.#socket = undefined;
          this.#become("reconnecting");
        },
      });
      if (socket.deviceToken) await this.pairing.save({ deviceToken: socket.deviceToken });
      await socket.call("sessions.subscribe", {}, { signal });
    } catch (error) {
      await socket?.close();
      this.#noteFailure(error);
      throw error;
    }
    this.#socket = socket;
    this.#typed = typed;
    this.#retry = { at: 0, afterMs: FIRST_RETRY_MS };
    this.#become("connected");
    return socket;
  }

  #noteFailure(error: unknown): void {
    const code = error instanceof GatewayError ? error.code : "internal";
    const isPassing = code === "disconnected" || code === "busy";
    const mayPass = isPassing || (error instanceof Refusal && error.about === "approval");
    const { afterMs } = this.#retry;
    this.#retry = {
      at: mayPass ? Date.now() + afterMs : Number.POSITIVE_INFINITY,
      afterMs: Math.min(afterMs * 2, SLOWEST_RETRY_MS),
    };
    this.#become(isPassing ? "reconnecting" : "refused", error);
  }

  #become(connection: OpenClawConnection, failure?: unknown): void {
    const isNews = connection !== this.connection || messageOf(failure) !== messageOf(this.#failure);
    this.connection = connection;
    this.#failure = failure;
    if (isNews) this.changes.emit(connection);
  }
}
