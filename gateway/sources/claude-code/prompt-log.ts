import { asArray, asRecord, textIn } from "../../shared/json.ts";
import { addTools, type PromptLog } from "../prompt-parts.ts";

export const claudeCodePromptLog: PromptLog = {
  marker: '"prompt_snapshot"',
  apply(record, parts) {
    const { type, cliPrefix, systemPrompt, tools } = asRecord(record.attachment);
    if (type !== "prompt_snapshot") return;
    parts.sections.clear();
    for (const text of [cliPrefix, ...asArray(systemPrompt)].map(textIn)) {
      // Its sections have no names, but most start with a heading.
      const name = /^\s*#+ +(.{1,80})/.exec(text)?.[1] ?? "instructions";
      parts.sections.set(name, (parts.sections.get(name) ?? "") + text);
    }
    if (tools !== undefined) parts.tools.clear();
    addTools(parts, tools);
  },
};
