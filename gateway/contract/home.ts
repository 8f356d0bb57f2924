import { z } from "zod";
import { identifier, method, noParams, returns } from "./method.ts";

/** What a home may be unable to do. */
export const ACTIONS = [
  "organise",
  "send",
  "reset",
  "compact",
  "preview",
  "undo",
  "pinMessage",
  "branch",
  "import",
  "delete",
  "maintain",
  "automate",
  "configure",
] as const;
export type Action = (typeof ACTIONS)[number];

/** The reason for each action that is not possible now. */
export type Unavailable = Partial<Record<Action, string>>;

export interface HomeProblem {
  kind: "config" | "store";
  message: string;
  /** The file to correct. */
  path?: string;
}

/** For display. What can be done is said by `unavailable`. */
export type Storage = "files" | "database" | "remote" | "program";

export interface HomeStatus {
  path: string;
  host: string;
  pid: number;
  /** Whether Tidemark made this home. Nothing is pruned or scheduled unasked in another's. */
  created: boolean;
  /** Who makes the changes: we do, OpenClaw's gateway does for us, or nobody can. */
  writer: "tidemark" | "openclaw" | "none";
  unavailable: Unavailable;
  defaultAgentId: string;
  agents: { id: string; storePath: string; storage: Storage; sessionCount: number }[];
  problems: HomeProblem[];
}

/** Work in progress. It can be asked for at any time, so a missed event leaves nothing stuck. */
export interface Activity {
  id: string;
  kind: "turn" | "compaction" | "flush" | "indexing" | "cleanup";
  key?: string;
  /** In words for the user, such as "Summarising". */
  phase: string;
  done?: number;
  total?: number;
  startedAt: number;
}

export interface SettingsView {
  /** The settings in effect by dotted path, defaults included. Secrets appear only as `true`. */
  values: Record<string, unknown>;
  /** The file that sets each path; a path not here has its default. */
  origins: Record<string, "openclaw.json" | "tidemark.json">;
}

export const homeMethods = {
  "home.status": method(() => noParams, returns<HomeStatus>()),
  "home.trust": method(
    () =>
      z.strictObject({ kind: z.enum(["key", "workspace", "plugin", "store"]), subject: z.string().min(1).max(4096) }),
    returns<void>(),
  ),
  "activity.list": method(() => noParams, returns<Activity[]>()),
  "settings.get": method(() => noParams, returns<SettingsView>()),
  /** Writes `tidemark.json`, all changes or none. A null value removes the key. */
  "settings.set": method(
    () =>
      z.strictObject({
        changes: z.array(z.strictObject({ path: z.array(identifier).min(1).max(8), value: z.unknown() })).max(100),
      }),
    returns<SettingsView>(),
  ),
};

export const watchMethods = {
  /** Says that a session is on screen: for `WATCH_LASTS_MS`, other programs' writes to its transcript are announced. */
  "home.watch": method(() => z.strictObject({ key: identifier }), returns<null>()),
};

export type HomeEvent = { type: "home.changed" } | { type: "activity"; activities: Activity[] };
