import { basename, join } from "node:path";
import { readJsonFile } from "../../files/json-file.ts";
import { asString } from "../../shared/json.ts";
import type { Program } from "../program.ts";
import { claudeCodeBilling } from "./billing.ts";
import { ForkableSource } from "./fork.ts";
import { claudeCodeFormat } from "./format.ts";
import { claudeCodePromptLog } from "./prompt-log.ts";

export const claudeCode: Program = {
  id: "claude-code",
  name: "Claude Code",
  format: claudeCodeFormat,
  billing: claudeCodeBilling,
  promptLog: claudeCodePromptLog,
  deletesOldSessions: true,
  locate: (env, userHome) => env.CLAUDE_CONFIG_DIR || join(userHome, ".claude"),
  listRoots: (folder) => [join(folder, "projects")],
  // A project's folder, a session's, and its sub-agents'.
  mayHoldSessions: (names) => (names.length < 3 ? names[1] !== "memory" : names[2] === "subagents" && names.length < 6),
  identify(path) {
    const [, id] = /^([\da-f]{8}-[\da-f-]{27}|agent-[\w-]+)\.jsonl$/i.exec(basename(path)) ?? [];
    return id ? { id } : undefined;
  },
  recognises: (record) => typeof record.uuid === "string" && "parentUuid" in record,
  open: (path) => new ForkableSource(path),
  describe(record, description, path) {
    description.cwd ??= asString(record.cwd);
    if (record.type === "custom-title") description.name = asString(record.customTitle);
    else if (record.type === "ai-title") description.title = asString(record.aiTitle);
    else if (record.type === "summary") description.title ??= asString(record.summary);
    else if (record.isSidechain === true && record.agentId !== undefined && !description.parentId) {
      description.parentId = asString(record.sessionId);
      description.title = asString(readJsonFile(path.replace(/\.jsonl$/, ".meta.json"))?.description);
    }
  },
  resumeCommand: ({ id, parentId }) => ["claude", "--resume", parentId ?? id],
  // It attaches a file that a prompt mentions. As a system prompt, a record of tool output would outrank the user.
  handoffCommand: (file, remark) => ["claude", `The file @"${file}" ${remark}`],
};
