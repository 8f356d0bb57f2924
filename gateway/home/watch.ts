import { LRUCache } from "lru-cache";
import { WATCH_LASTS_MS } from "../contract/constants.ts";
import { messageOf } from "../contract/errors.ts";
import type { Core, Feature } from "../core.ts";
import { statIfPresent } from "../files/stamp.ts";

/** Polling a few known files costs next to nothing, and unlike system events it follows renames and network folders. */
const POLL_MS = 200;
/** For what has no file to watch: new agents, a store that does not exist yet, an OpenClaw gateway starting. */
const SURVEY_MS = 500;
/** Watched besides those on screen, for programs that read a transcript and then listen. */
const RECENT_TRANSCRIPTS = 12;
/** One for each client that a server lets in. */
const MAX_ON_SCREEN = 256;

/** Turns other programs' changes to the home into events. It never watches a whole sessions folder, which may be huge. */
export function watchHome({
  config,
  sessions,
  ownership,
  events,
  log,
}: Pick<Core, "config" | "log" | "events" | "sessions" | "ownership">): Feature<"home.watch"> {
  let stop: (() => Promise<void>) | undefined;
  const opened = new LRUCache<string, string>({ max: RECENT_TRANSCRIPTS });
  const keysOnScreen = new LRUCache<string, true>({ max: MAX_ON_SCREEN, ttl: WATCH_LASTS_MS });
  let onScreen = new Map<string, string>();
  const warn = (error: unknown): void => log.warn("watching the data folder failed", { error: messageOf(error) });
  sessions.onOpen = (key, { location }) => opened.set(location, key);

  async function announce(path: string): Promise<void> {
    const key = onScreen.get(path) ?? opened.peek(path);
    if (key) return events.emit({ type: "transcript.changed", key });
    if (config.paths().includes(path)) return events.emit({ type: "home.changed" });
    // Reading the rows is what notices an outside edit and announces it.
    for (const agent of await sessions.agents()) if (agent.watchPaths.includes(path)) await agent.rows();
  }

  /** Their keys by path. Looked up each time, since a reset gives a session another file. */
  async function findTranscriptsOnScreen(): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    for (const key of [...keysOnScreen.keys()]) {
      const session = await sessions.find(key);
      if (!session?.agent.capabilities.ownFiles) keysOnScreen.delete(key);
      else found.set(session.agent.currentTranscript(session.storeKey, session.row).location, session.key);
    }
    return found;
  }

  return {
    handlers: {
      async "home.watch"({ key }) {
        keysOnScreen.set(key, true);
        return null;
      },
    },
    async start() {
      const { FSWatcher } = await import("chokidar");
      const watcher = new FSWatcher({ backend: "polling", pollingInterval: POLL_MS, pollingBinaryInterval: POLL_MS });
      watcher.on("all", (_event, path) => void announce(path).catch(warn)).on("error", warn);
      let watched = new Set<string>();
      let lastOutline: string | undefined;
      const survey = async (): Promise<void> => {
        const agents = await sessions.agents();
        onScreen = await findTranscriptsOnScreen();
        const wanted = [
          ...config.paths(),
          ...agents.flatMap((agent) => agent.watchPaths),
          ...opened.keys(),
          ...onScreen.keys(),
        ];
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
