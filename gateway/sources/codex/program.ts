import { join } from "node:path";
import { asRecord, asString } from "../../shared/json.ts";
import type { Program } from "../program.ts";
import { codexBilling } from "./billing.ts";
import { codexFiles } from "./files.ts";
import { codexFormat } from "./format.ts";
import { codexPromptLog } from "./prompt-log.ts";

export const codex: Program = {
  ...codexFiles,
  name: "Codex",
  billing: codexBilling,
  promptLog: codexPromptLog,
  compresses: true,
  locate: (env, userHome) => env.CODEX_HOME || join(userHome, ".codex"),
  // Year, month and day.
  mayHoldSessions: (names) => names.length <= 3,
  recognises: (record) => record.type === "response_item" || codexFormat.readHeader(record) !== undefined,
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
    const { askAppServer } = await import("./app-server.ts");
    await askAppServer(archived ? "thread/archive" : "thread/unarchive", { threadId }, where);
  },
};
