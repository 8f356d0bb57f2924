import { basename, dirname, join } from "node:path";
import { resolveUserPath } from "../../config/paths.ts";
import { readJsonFile } from "../../files/json-file.ts";
import { asString } from "../../shared/json.ts";
import type { Program } from "../program.ts";
import { piFormat } from "./format.ts";

export const pi: Program = {
  id: "pi",
  name: "pi",
  format: piFormat,
  locate: (env, userHome) => env.PI_CODING_AGENT_DIR || join(userHome, ".pi", "agent"),
  listRoots(folder, env) {
    const moved = env.PI_CODING_AGENT_SESSION_DIR || asString(readJsonFile(join(folder, "settings.json"))?.sessionDir);
    return [join(folder, "sessions"), ...(moved ? [resolveUserPath(folder, moved)] : [])];
  },
  mayHoldSessions: (names) => names.length === 1,
  identify(path) {
    const [, id] = /^\d{4}-[\dTZ-]+_([\w.-]+)\.jsonl$/.exec(basename(path)) ?? [];
    return id ? { id } : undefined;
  },
  // Its header is also OpenClaw's, but its folders are named after their projects.
  recognises: (record, path) => record.type === "session" && /^--.*--$/.test(basename(dirname(path))),
  describe(record, description) {
    if (record.type === "session_info") description.name = asString(record.name);
  },
  resumeCommand: ({ path }) => ["pi", "--session", path],
  handoffCommand: (file, remark) => ["pi", `@${file}`, `This file ${remark}`],
};
