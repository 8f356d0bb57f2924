import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import type { RulesLost } from "../gateway/contract/attention.ts";
import type { DesktopState, RemoteAddress } from "../gateway/contract/desktop.ts";
import { messageOf, type WireError } from "../gateway/contract/errors.ts";
import type { Activity } from "../gateway/contract/home.ts";

/** What a thread is to open. */
export type Target =
  /** The home that the user would expect at start-up, if there is one. */
  | { kind: "usual" }
  /** `alone` leaves out other programs' sessions, as `--home` does. */
  | { kind: "home"; path: string; alone?: boolean }
  | { kind: "own" }
  | { kind: "sample" }
  | { kind: "remote"; remote: RemoteAddress; token?: string };

export function opensAlone(target: Target): boolean {
  if (target.kind === "usual") return Boolean(process.env.TIDEMARK_HOME);
  return target.kind === "home" ? target.alone === true : target.kind !== "own";
}

export type OpenState = Extract<DesktopState, { status: "local" | "remote" }>;
export type Opening = OpenState | { status: "no-home" } | { status: "failed"; home: string; error: WireError };

export type ToThread = { type: "connect"; port: MessagePort } | { type: "close" };
export type FromThread =
  | { type: "opened"; opening: Opening }
  | { type: "state"; state: OpenState }
  | { type: "activity"; activities: Activity[] }
  | RulesLost;

export interface GatewayThread {
  opened: Promise<Opening>;
  /** Resolves, with the cause, when the thread has ended for any reason. */
  ended: Promise<string>;
  onNews(listener: (news: FromThread) => void): void;
  /** A port that carries the contract's frames. It may be used before the gateway has opened. */
  connect(): MessagePort;
  close(): Promise<void>;
}

/** Writes are atomic, so a gateway that has not closed by then can be cut off without loss. */
const CLOSE_TIMEOUT_MS = 10_000;

/** Runs one gateway in a thread of its own, so that none of its work can stall the window. */
export function startGatewayThread(target: Target): GatewayThread {
  const worker = new Worker(new URL("./gateway.worker.ts", import.meta.url), { workerData: target });
  const ended = new Promise<string>((resolve) => {
    let cause: string | undefined;
    worker.on("error", (error) => {
      console.error("The gateway's thread failed:", error);
      cause = messageOf(error);
    });
    worker.once("exit", (code) => resolve(cause ?? `it exited with code ${code}`));
  });
  const opened = new Promise<Opening>((resolve) => {
    worker.on("message", (news: FromThread) => news.type === "opened" && resolve(news.opening));
    void ended.then((cause) => {
      const error: WireError = { code: "internal", message: `Tidemark could not start: ${cause}` };
      resolve({ status: "failed", home: target.kind === "home" ? target.path : "", error });
    });
  });

  return {
    opened,
    ended,
    onNews: (listener) => void worker.on("message", listener),
    connect() {
      const { port1, port2 } = new MessageChannel();
      worker.postMessage({ type: "connect", port: port2 } satisfies ToThread, [port2]);
      return port1;
    },
    async close() {
      worker.postMessage({ type: "close" } satisfies ToThread);
      const timer = setTimeout(() => void worker.terminate(), CLOSE_TIMEOUT_MS);
      await ended;
      clearTimeout(timer);
    },
  };
}
