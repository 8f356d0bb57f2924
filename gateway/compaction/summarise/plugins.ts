import { pathToFileURL } from "node:url";
import { resolveUserPath } from "../../config/paths.ts";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { realPathOf } from "../../files/paths.ts";
import type { CompactionProvider, Hooks, Intervention, Plugin, PluginApi } from "./plugin-api.ts";

const HOOK_NAMES: (keyof Hooks)[] = ["session_before_compact", "before_compaction", "after_compaction"];

interface Registered {
  providers: CompactionProvider[];
  hooks: [keyof Hooks, Hooks[keyof Hooks]][];
}

/** The plugins that `tidemark.json` names, each run once, when a compaction first needs it. */
export class Plugins {
  readonly #core: Core;
  readonly #loaded = new Map<string, Registered>();

  constructor(core: Core) {
    this.#core = core;
  }

  async provider(id: string): Promise<CompactionProvider | undefined> {
    return (await this.load()).flatMap(({ providers }) => providers).find((provider) => provider.id === id);
  }

  /** Calls a hook's handlers in order, and returns the first intervention. */
  async fire<Name extends keyof Hooks>(name: Name, event: Parameters<Hooks[Name]>[0]): Promise<Intervention> {
    let intervention: Intervention;
    for (const [hook, handler] of (await this.load()).flatMap(({ hooks }) => hooks)) {
      try {
        const answer = hook === name ? ((await handler(event as never)) as Intervention) : undefined;
        if (answer?.cancel || answer?.summary) intervention ??= answer;
      } catch (error) {
        this.#core.log.warn("a plugin's hook failed", { hook, error: error instanceof Error ? error.name : "unknown" });
      }
    }
    return intervention;
  }

  async load(): Promise<Registered[]> {
    const { config, home, trust } = this.#core;
    const all: Registered[] = [];
    for (const named of config.get().plugins.modules) {
      const path = realPathOf(resolveUserPath(home, named));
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
