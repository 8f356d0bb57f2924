import { z } from "zod";
import type { WireError } from "./errors.ts";
import { identifier, method, noParams, returns } from "./method.ts";

export interface ProviderView {
  id: string;
  name: string;
  /** "local": a server that people run themselves, at its usual address unless config gives one. */
  kind: "catalogue" | "local" | "custom";
  baseUrl?: string;
  /** Where its key comes from. The key itself never leaves the gateway. */
  key: "stored" | "environment" | "config" | "none";
  /** The variable that holds the key, or else the one that could. */
  keyVariable?: string;
  needsKey: boolean;
  modelCount: number;
  /** Changes with its key or settings, which puts out of date whatever it answered before. */
  revision: string;
}

export interface ModelView {
  /** "provider/id", the value for `agents.defaults.model`. */
  ref: string;
  provider: string;
  id: string;
  name: string;
  window: number;
  /** "assumed": nobody has told us, so the window is a guess until the server names one. */
  windowSource: "server" | "config" | "catalogue" | "assumed";
  maxOutput: number;
  /** US dollars per million tokens. */
  cost: { input: number; output: number; cacheRead: number; cacheWrite: number };
  input: ("text" | "image")[];
  reasoning: boolean;
}

export type ConnectionTest =
  | {
      ok: true;
      model: ModelView;
      latencyMs: number /** Such as a window smaller than config claims. */;
      warning?: string;
    }
  | ({ ok: false } & WireError);

export interface ServedModel {
  id: string;
  /** The window that the server really gives it, where the server says. */
  window?: number;
}

export interface Discovery {
  baseUrl: string;
  /** Set for a server with a protocol of its own: the value for the provider's `api`. */
  api?: "ollama";
  models: ServedModel[];
}

const apiKey = z.string().trim().min(1).max(8192);
const providerParams = z.strictObject({ provider: identifier });

export const modelMethods = {
  "models.providers": method(() => noParams, returns<ProviderView[]>()),
  /** The catalogue's and config's models, with no network call. With no provider: all of them. */
  "models.list": method(() => z.strictObject({ provider: identifier.optional() }), returns<ModelView[]>()),
  /**
   * Asks an OpenAI-compatible server what it serves: a known provider's, or one at an address not saved yet, which is
   * sent no key but the one given here. To use such an address, set `models.providers.<id>.baseUrl`; its models need not be listed.
   */
  "models.discover": method(
    () =>
      z.union([
        providerParams,
        z.strictObject({ baseUrl: z.url({ protocol: /^https?$/ }).max(2048), apiKey: apiKey.optional() }),
      ]),
    returns<Discovery>(),
  ),
  /** Sends one tiny request. Rejects only with `needs-trust` or `config`. */
  "models.test": method(() => z.strictObject({ model: identifier }), returns<ConnectionTest>()),
  /** The names of the stored keys. */
  "models.keys": method(() => noParams, returns<string[]>()),
  /** Stores a key for this user, outside every home. As "provider:name", it is a further one for `/auth` to choose. */
  "models.setKey": method(() => providerParams.extend({ key: apiKey }), returns<void>()),
  "models.removeKey": method(() => providerParams, returns<void>()),
};

/** A key changed, or a server told its real window. */
export type ModelEvent = { type: "models.changed" };
