import { pathToFileURL } from "node:url";
import { resolveUserPath } from "../../config/paths.ts";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import { textOf } from "../../conversation/message.ts";
import type { Core } from "../../core.ts";
import { resolveRealPath } from "../../files/paths.ts";
import { maskSecrets } from "../../secrets.ts";
import { listSent, type Plan } from "../plan.ts";
import type {
  CompactionEvent,
  CompactionProvider,
  Hooks,
  Intervention,
  Plugin,
  PluginApi,
  SummaryInput,
} from "./plugin-api.ts";
import type { Narrative } from "./stages.ts";

const HOOK_NAMES: (keyof Hooks)[] = ["session_before_compact", "before_compaction", "after_compaction"];

type PluginCore = Pick<Core, "home" | "config" | "trust" | "log">;

interface Registered {
  providers: CompactionProvider[];
  hooks: [keyof Hooks, Hooks[keyof Hooks]][];
}

/** The plugins that `tidemark.json` names, each run once, when a compaction first needs it. */
export class Plugins {
  readonly #core: PluginCore;
  readonly #loaded = new Map<string, Registered>();

  constructor(core: PluginCore) {
    this.#core = core;
  }

  /** The narrative that a hook or the configured provider gives, if one does. Throws if a hook cancels. */
  async summarise(
    plan: Plan,
    given: Pick<SummaryInput, "previousSummary" | "instructions" | "maxTokens" | "signal">,
  ): Promise<Narrative | undefined> {
    const { provider: id, identifierPolicy, identifierInstructions } = plan.settings;
    if ((await this.#load()).length === 0 && !id) return undefined;
    const input: SummaryInput = {
      ...given,
      messages: listSent(plan.summarised).map((message) => ({
        entryId: message.entryId,
        role: message.role,
        text: maskSecrets(textOf(message)),
      })),
      previousSummary: given.previousSummary && maskSecrets(given.previousSummary),
      identifierPolicy,
      identifierInstructions,
    };
    const intervention = await this.fire("session_before_compact", { ...toPluginEvent(plan), ...input });
    if (intervention?.cancel) throw new GatewayError("cancelled", "A plugin cancelled the compaction.");
    await this.fire("before_compaction", toPluginEvent(plan));
    const supplied = toNarrative(intervention?.summary, "plugin");
    return supplied || !id || !plan.request.useModel ? supplied : this.#askProvider(id, input);
  }

  /** Calls a hook's handlers in order, and returns the first intervention. */
  async fire<Name extends keyof Hooks>(name: Name, event: Parameters<Hooks[Name]>[0]): Promise<Intervention> {
    let intervention: Intervention;
    for (const [hook, handler] of (await this.#load()).flatMap(({ hooks }) => hooks)) {
      try {
        const answer = hook === name ? ((await handler(event as never)) as Intervention) : undefined;
        if (answer?.cancel || answer?.summary) intervention ??= answer;
      } catch (error) {
        this.#core.log.warn("a plugin's hook failed", { hook, error: error instanceof Error ? error.name : "unknown" });
      }
    }
    return intervention;
  }

  async #askProvider(id: string, input: SummaryInput): Promise<Narrative | undefined> {
    const { log } = this.#core;
    try {
      const provider = (await this.#load()).flatMap(({ providers }) => providers).find((each) => each.id === id);
      const narrative = toNarrative(await provider?.summarize(input), `plugin/${id}`);
      if (!narrative)
        log.warn(
          provider ? "the compaction provider returned nothing" : "no plugin registers the compaction provider",
          { id },
        );
      return narrative;
    } catch (error) {
      const name = error instanceof Error ? error.name : "unknown";
      if (name === "TimeoutError") throw new GatewayError("model", `The compaction provider ${id} timed out.`);
      if (input.signal.aborted || name === "AbortError") throw error;
      log.warn("the compaction provider failed", { id, error: name });
      return undefined;
    }
  }

  async #load(): Promise<Registered[]> {
    const { config, home, trust } = this.#core;
    const all: Registered[] = [];
    for (const named of config.get().plugins.modules) {
      const path = resolveRealPath(resolveUserPath(home, named));
      trust.require({ kind: "plugin", subject: path });
      const registered = this.#loaded.get(path) ?? (await run(path));
      this.#loaded.set(path, registered);
      all.push(registered);
    }
    return all;
  }
}

async function run(path: string): Promise<Registered> {
  const registered: Registered = { providers: [], hooks: [] };
  const api: PluginApi = {
    registerCompactionProvider(provider) {
      if (typeof provider?.id !== "string" || typeof provider.summarize !== "function") {
        throw new Error("a compaction provider needs an id and a summarize function");
      }
      registered.providers.push(provider);
    },
    on(name, handler) {
      if (!HOOK_NAMES.includes(name)) throw new Error(`there is no hook "${name}"; there are ${HOOK_NAMES.join(", ")}`);
      registered.hooks.push([name, handler]);
    },
  };
  try {
    const module: { default?: Plugin } = await import(/* @vite-ignore */ pathToFileURL(path).href);
    if (typeof module.default !== "function") throw new Error("its default export should be a function");
    await module.default(api);
    return registered;
  } catch (error) {
    throw new GatewayError(
      "config",
      `The plugin ${path} could not be loaded: ${messageOf(error)}\nCorrect it, or take it out of plugins.modules in tidemark.json.`,
      { remedies: [{ kind: "show-file", path }] },
    );
  }
}

export function toPluginEvent({ session, request, summarised, tokensBefore }: Plan): CompactionEvent {
  return { sessionKey: session.key, trigger: request.trigger, messageCount: summarised.length, tokensBefore };
}

function toNarrative(text: unknown, model: string): Narrative | undefined {
  return typeof text === "string" && text.trim() ? { text: text.trim(), answers: [text], model, cost: 0 } : undefined;
}
