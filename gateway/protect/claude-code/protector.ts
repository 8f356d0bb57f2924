import { claudeCode } from "../../sources/claude-code/program.ts";
import { protectByHooks } from "../hooks/protector.ts";
import type { Protector, ProtectorEnvironment } from "../protector.ts";

export function protectClaudeCode(surroundings: ProtectorEnvironment): Protector {
  return protectByHooks(
    {
      program: claudeCode,
      fileName: "settings.json",
      readsByteOrderMark: true,
      notes: ["Sessions that are running now pick it up by themselves."],
      findAction: (file, settings) =>
        settings.scalarAt(["disableAllHooks"]) === true
          ? `Claude Code runs no hooks while ${file} has "disableAllHooks": true. Remove that line.`
          : undefined,
    },
    surroundings,
  );
}
