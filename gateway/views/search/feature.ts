import { join } from "node:path";
import type { searchMethods } from "../../contract/search.ts";
import type { Feature, ReadOnlyCore } from "../../core.ts";
import type { AgentTool } from "../../home/agent/tools/tool.ts";
import { homeId } from "../../host/user-folders.ts";
import { exportHandlers } from "../export/handlers.ts";
import { historyTool } from "./history-tool.ts";
import type { SearchService } from "./service.ts";
import { SearchThread } from "./thread.ts";

/** Raise it with any change to the tables, or to how text becomes words. */
const INDEX_VERSION = 4;

type SearchCore = Pick<ReadOnlyCore, "home" | "folders" | "closing" | "events" | "activities" | "sessions" | "listing">;

export interface Search extends Feature<keyof typeof searchMethods> {
  historyTool(key: string): AgentTool;
}

/** A `store` opened in place of the home's has an index of its own, and so has a home that is opened alone. */
export function createSearch(core: SearchCore, store = ""): Search {
  const thread = new SearchThread(
    join(
      core.folders.cache,
      "search",
      `${homeId(core.home + store + (core.sessions.programs.length > 0 ? "+" : ""))}-${INDEX_VERSION}.sqlite`,
    ),
  );
  let loading: Promise<SearchService> | undefined;
  const service = (): Promise<SearchService> => {
    loading ??= import("./service.ts").then(({ SearchService }) => new SearchService(core, thread));
    return loading;
  };
  return {
    historyTool: (key) => historyTool(core.sessions, thread, key),
    handlers: {
      "search.query": async ({ text, limit, wait, source }) => (await service()).query(text, limit, wait, source),
      "search.find": async ({ key, text, seeker }) => (await service()).find(key, text, seeker),
      ...exportHandlers(core),
    },
    close: () => thread.close(),
  };
}
