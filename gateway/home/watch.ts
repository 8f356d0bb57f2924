import { LRUCache } from "lru-cache";
import { messageOf } from "../contract/errors.ts";
import type { Core, Feature } from "../core.ts";
import { statIfPresent } from "../files/stamp.ts";

/** Polling a few known files costs next to nothing, and unlike system events it follows renames and network folders. */
const POLL_MS = 200;
/** For what has no file to watch: new agents, a store that does not exist yet, an OpenClaw gateway starting. */
const SURVEY_MS = 500;
const WATCHED_TRANSCRIPTS = 12;

/** Turns other programs' changes to the home into events. It never watches a whole sessions folder, which may be huge. */
export function watchHome({ config, sessions, ownership, events, log }: Core): Feature {
  let stop: (() => Promise<void>) | undefined;
  const opened = new LRUCache<string, string>({ max: WATCHED_TRANSCRIPTS });
  const warn = (error: unknown): void => log.warn("watching the home failed", { error: messageOf(error) });
  sessions.onOpen = (key, { location }) => opened.set(location, key);

  async function announce(path: string): Promise<void> {
    const key = opened.peek(path);
    if (key) return events.emit({ type: "transcript.changed", key });
    if (config.paths().includes(path)) return events.emit({ type: "home.changed" });
    // Reading the rows is what notices an outside edit and announces it.
    for (const agent of await sessions.agents()) if (agent.watchPaths.includes(path)) await agent.rows();
  }

  return {
    async start() {
      const { FSWatcher } = await import("chokidar");
      const watcher = new FSWatcher({ backend: "polling", pollingInterval: POLL_MS, pollingBinaryInterval: POLL_MS });
      watcher.on("all", (_event, path) => void announce(path).catch(warn)).on("error", warn);
      let watched = new Set<string>();
      let lastOutline: string | undefined;
      const survey = async (): Promise<void> => {
        const agents = await sessions.agents();
        const wanted = [...config.paths(), ...agents.flatMap((agent) => agent.watchPaths), ...opened.keys()];
        const present = new Set(wanted.filter((path) => statIfPresent(path)));
        for (const path of watched) {
          if (present.has(path)) continue;
          watcher.unwatch(path);
          await announce(path);
        }
        watcher.add([...present].filter((path) => !watched.has(path)));
        watched = present;
        const outline = JSON.stringify([ownership.obstacle(), agents.map((agent) => [agent.path, agent.problem()])]);
        if (outline !== (lastOutline ?? outline)) {
          events.emit({ type: "home.changed" });
          events.emit({ type: "sessions.changed" });
        }
        lastOutline = outline;
      };
      const timer = setInterval(() => void survey().catch(warn), SURVEY_MS).unref();
      stop = async () => {
        clearInterval(timer);
        await watcher.close();
      };
      await survey();
    },
    close: async () => stop?.(),
  };
}
