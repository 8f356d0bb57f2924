import { onTestFinished } from "vitest";
import { type ModelServer, type ModelServerOptions, startModelServer } from "../../e2e/support/model-server.ts";
import { merge } from "../config/config-file.ts";
import type { Gateway } from "../gateway.ts";
import type { NewEntry } from "../sources/session-format/stored-entry.ts";
import { assistant, filler, user } from "./entries.ts";
import { TestHome } from "./home.ts";

export const KEY = "agent:main:notes";

export interface Scene {
  home: TestHome;
  file: string;
  gateway: Gateway;
  server: ModelServer;
  /** All that the model would be given now. */
  contextText(): Promise<string>;
  contextIds(): Promise<string[]>;
}

export interface SceneOptions extends ModelServerOptions {
  compaction?: Record<string, unknown>;
  config?: Record<string, unknown>;
  /** The window that config claims, where it is not the server's. */
  claimedWindow?: number;
}

/** A session with these entries, whose model is a scripted server. */
export async function sceneOf(entries: NewEntry[] | string, options: SceneOptions = {}): Promise<Scene> {
  const server = await startModelServer({ respond: "The work went on.", ...options });
  onTestFinished(() => server.close());
  const { compaction = {}, config = {}, claimedWindow } = options;
  const models = server.config({ ids: ["model", "small"], window: claimedWindow });
  const home = new TestHome(merge(merge(models, { agents: { defaults: { compaction } } }), config));
  const file = home.addSession(KEY, entries);
  const gateway = await home.open();
  const messages = async (): Promise<{ entryId: string; text: string }[]> =>
    (await gateway.call("context.messages", { key: KEY })).messages;
  return {
    home,
    file,
    gateway,
    server,
    contextText: async () => (await messages()).map(({ text }) => text).join("\n"),
    contextIds: async () => (await messages()).map(({ entryId }) => entryId),
  };
}

/** Finished turns whose replies are `tokens` long. */
export function turns(count: number, tokens = 500, from = 0): NewEntry[] {
  return Array.from({ length: count }, (_, at) => [
    user(`Do step ${from + at}.`),
    assistant(`reply-${from + at}: ${filler(tokens, from + at)}`),
  ]).flat();
}
