import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ignoreMissing } from "../../files/errors.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { asRecord, asString } from "../../shared/json.ts";
import type { Program } from "../program.ts";
import { askAppServer } from "./app-server.ts";
import { codexBilling } from "./billing.ts";
import { codexFormat } from "./format.ts";
import { codexPromptLog } from "./prompt-log.ts";
import { parseRolloutName, RolloutSource } from "./rollout.ts";

const ARCHIVE = "archived_sessions";
const IN_STATE_FOLDER = /^(.*)[\\/](?:sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)[\\/][^\\/]+$/s;

const listRoots = (folder: string): string[] => [join(folder, "sessions"), join(folder, ARCHIVE)];

export const codex: Program = {
  id: "codex",
  name: "Codex",
  format: codexFormat,
  billing: codexBilling,
  promptLog: codexPromptLog,
  compresses: true,
  locate: (env, userHome) => env.CODEX_HOME || join(userHome, ".codex"),
  listRoots,
  // Year, month and day.
  mayHoldSessions: (names) => names.length <= 3,
  identify(path) {
    const id = parseRolloutName(basename(path))?.threadId;
    return id ? { id, archived: basename(dirname(path)) === ARCHIVE } : undefined;
  },
  recognises: (record) => record.type === "response_item" || codexFormat.readHeader(record) !== undefined,
  open: (path) => new RolloutSource(path, (rolloutId) => findRollout(path, rolloutId)),
  describe(record, description) {
    if (record.type !== "session_meta" || description.parentId) return;
    const { source, parent_thread_id: parentId, agent_path: task } = asRecord(record.payload);
    const spawn = asRecord(asRecord(asRecord(source).subagent).thread_spawn);
    description.parentId = asString(parentId ?? spawn.parent_thread_id);
    if (description.parentId) description.title = asString(task)?.split("/").at(-1) ?? asString(spawn.agent_nickname);
  },
  namesFile: {
    name: "session_index.jsonl",
    read: ({ id, thread_name: name }) => (typeof id === "string" && typeof name === "string" ? [id, name] : undefined),
  },
  resumeCommand: ({ id }) => ["codex", "resume", id],
  // Its terminal takes no prompt from a file, so the model reads it.
  handoffCommand: (file, remark) => ["codex", `First read all of the file ${file}. It ${remark}`],
  async setArchived(threadId, archived, where) {
    await askAppServer(archived ? "thread/archive" : "thread/unarchive", { threadId }, where);
  },
};

/** Where each rollout was last seen, by its state folder and id. */
const seen = new Map<string, string>();

/** Among the rollouts of the same state folder, or beside a file that was taken out of one. */
async function findRollout(from: string, rolloutId: string): Promise<string | undefined> {
  const folder = IN_STATE_FOLDER.exec(from)?.[1];
  const nameOf = (id: string): string => `${folder ?? dirname(from)}\n${id}`;
  const known = seen.get(nameOf(rolloutId));
  if (known && statIfPresent(known)) return known;
  for (const root of folder ? listRoots(folder) : [dirname(from)]) {
    for (const name of (await readdir(root, { recursive: folder !== undefined }).catch(ignoreMissing)) ?? []) {
      const id = parseRolloutName(basename(name))?.rolloutId;
      if (id) seen.set(nameOf(id), join(root, name));
    }
  }
  return seen.get(nameOf(rolloutId));
}
