import { join } from "node:path";
import type { AgentTool } from "../agent/tools/tool.ts";
import type { Core, Feature } from "../core.ts";
import { exportHandlers } from "../export/handlers.ts";
import { homeId } from "../home/user-folders.ts";
import { historyTool } from "./history-tool.ts";
import type { SearchService } from "./service.ts";
import { SearchThread } from "./thread.ts";

/** Raise it with any change to the tables, or to how text becomes words. */
const INDEX_VERSION = 2;

export interface Search extends Feature {
  historyTool(key: string): AgentTool;
}

/** A `store` opened in place of the home's has an index of its own. */
export function createSearch(core: Core, store = ""): Search {
  const thread = new SearchThread(
    join(core.folders.cache, "search", `${homeId(core.home + store)}-${INDEX_VERSION}.sqlite`),
  );
  let loading: Promise<SearchService> | undefined;
  const service = (): Promise<SearchService> => {
    loading ??= import("./service.ts").then(({ SearchService }) => new SearchService(core, thread));
    return loading;
  };
  return {
    historyTool: (key) => historyTool(core.sessions, thread, key),
    handlers: {
      "search.query": async ({ text, limit, wait }) => (await service()).query(text, limit, wait),
      "search.find": async ({ key, text, seeker }) => (await service()).find(key, text, seeker),
      ...exportHandlers(core),
    },
    close: () => thread.close(),
  };
}
