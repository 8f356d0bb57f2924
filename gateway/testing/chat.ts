import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import {
  type ModelServer,
  type ModelServerOptions,
  type ProviderOptions,
  startModelServer,
} from "../../e2e/support/model-server.ts";
import { merge, type RawConfig } from "../config/config-file.ts";
import type { TurnOutcome } from "../contract/chat.ts";
import type { GatewayEvent, Params } from "../contract/gateway.ts";
import type { Gateway } from "../gateway.ts";
import type { SessionRow } from "../home/store/row.ts";
import type { StoredEntry } from "../sources/session-format/stored-entry.ts";
import { TestHome } from "./home.ts";

export const KEY = "agent:main:main";

export interface ChatOptions {
  server?: ModelServerOptions;
  provider?: ProviderOptions;
  /** Laid over `agents.defaults`. */
  defaults?: RawConfig;
  config?: RawConfig;
  now?: () => number;
}

export interface TestChat {
  server: ModelServer;
  home: TestHome;
  gateway: Gateway;
  events: GatewayEvent[];
  /** Sends to the main session, and waits for the turn to end. */
  say(text: string, params?: Partial<Params<"chat.send">>): Promise<TurnOutcome>;
  /** All the text that was streamed to listeners. */
  streamed(): string;
  row(key?: string): SessionRow;
  /** The transcript as it is on disk, without its header. */
  entries(key?: string): StoredEntry[];
}

/** A gateway on a fresh home, talking to a scripted model that demands strict turn order. */
export async function openChat(options: ChatOptions = {}): Promise<TestChat> {
  const server = await startModelServer({ alternate: true, ...options.server });
  onTestFinished(() => server.close());
  const home = new TestHome(
    merge(server.config(options.provider), { agents: { defaults: options.defaults ?? {} }, ...options.config }),
  );
  const gateway = await home.open({ now: options.now });
  const events: GatewayEvent[] = [];
  gateway.subscribe((event) => events.push(event));
  const row = (key = KEY): SessionRow => home.rows()[key] as SessionRow;
  return {
    server,
    home,
    gateway,
    events,
    row,
    say: async (text, params) =>
      (await gateway.call("chat.send", { key: KEY, text, wait: true, ...params })).outcome as TurnOutcome,
    streamed: () =>
      events.map((event) => (event.type === "chat.delta" && event.part === "text" ? event.delta : "")).join(""),
    entries: (key) =>
      readFileSync(String(row(key).sessionFile), "utf8")
        .trim()
        .split("\n")
        .slice(1)
        .map((line) => JSON.parse(line)),
  };
}
