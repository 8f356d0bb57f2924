import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { defaultAgentId } from "../../config/agents.ts";
import type { HomeConfig } from "../../config/config.ts";
import { resolveUserPath } from "../../config/paths.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { SessionStore, type StoreOptions } from "../../home/store/session-store.ts";
import { isAgentId } from "../../sessions/keys.ts";
import type { SessionSources } from "../../sessions/sources.ts";
import { FileSessions } from "./file-sessions.ts";

const USUAL_STORE = /[\\/]agents[\\/]([^\\/]+)[\\/]sessions[\\/]sessions\.json$/;

export interface FileSourcesOptions extends Omit<StoreOptions, "path" | "agentId"> {
  home: string;
  config: HomeConfig;
  /** One store to work on, in place of the home's. */
  store?: string;
}

/** The stores of a home's agents, each opened once. */
export class FileSources implements SessionSources {
  readonly #options: FileSourcesOptions;
  readonly #byPath = new Map<string, FileSessions>();

  constructor(options: FileSourcesOptions) {
    this.#options = options;
  }

  /** The default agent first. Agents that share a store appear as one. */
  async agents(): Promise<FileSessions[]> {
    return [...new Set(this.agentIds().map((id) => this.agent(id)))];
  }

  agentIds(): string[] {
    const { home, config, store } = this.#options;
    const settings = config.forBrowsing();
    if (store) return [USUAL_STORE.exec(resolve(store))?.[1] ?? defaultAgentId(settings)];
    const folder = join(home, "agents");
    const onDisk = statIfPresent(folder)?.isDirectory() ? readdirSync(folder).sort() : [];
    const configured = settings.agents.list.map((agent) => agent.id.toLowerCase());
    const present = onDisk.filter((name) => statIfPresent(join(folder, name))?.isDirectory());
    return [...new Set([defaultAgentId(settings), ...configured, ...present])].filter((id) =>
      isAgentId(id.toLowerCase()),
    );
  }

  /** Also for an agent that has no folder yet. */
  agent(agentId: string): FileSessions {
    const path = this.#storePath(agentId);
    let agent = this.#byPath.get(path);
    if (!agent) {
      const id = agentId.toLowerCase();
      agent = new FileSessions(this.#options.home, id, new SessionStore({ ...this.#options, path, agentId: id }));
      this.#byPath.set(path, agent);
    }
    return agent;
  }

  #storePath(agentId: string): string {
    const { home, config, store } = this.#options;
    if (store) return resolve(store);
    const template = config.forBrowsing().session.store;
    const configured = template && resolveUserPath(home, template.replaceAll("{agentId}", agentId));
    // The usual layout under another root is a copied home's config, still naming its original.
    const folderName = configured ? USUAL_STORE.exec(configured)?.[1] : agentId;
    return configured && !folderName
      ? configured
      : join(home, "agents", folderName ?? agentId, "sessions", "sessions.json");
  }
}
