import type { StoredRecord } from "../conversation/format.ts";
import { asArray, asRecord, textIn } from "../shared/json.ts";

/** The parts of a system prompt that a transcript has recorded so far: the text of each, by its name. */
export interface PromptParts {
  sections: Map<string, string>;
  tools: Map<string, string>;
}

/** How a program records its system prompt and tools. */
export interface PromptLog {
  /** Every line that says something of them holds this. */
  marker: string;
  /** Records come in order. */
  apply(record: StoredRecord, parts: PromptParts): void;
}

export function addTools(parts: PromptParts, tools: unknown): void {
  for (const tool of asArray(tools)) parts.tools.set(textIn(asRecord(tool).name), JSON.stringify(tool));
}

/** pi stores the whole, and later the changes by name. A compaction holds the whole again. */
export const SESSION_PROMPT_LOG: PromptLog = {
  marker: '"system"',
  apply(record, parts) {
    const { role, content, sections, toolsAdded, toolsRemoved } = asRecord(record.systemMessage ?? record.message);
    if (role !== "system") return;
    if (record.systemMessage) for (const named of [parts.sections, parts.tools]) named.clear();
    if (typeof content === "string" && content) parts.sections.set("instructions", content);
    for (const [name, text] of Object.entries(asRecord(sections))) parts.sections.set(name, textIn(text));
    for (const tool of asArray(toolsRemoved)) parts.tools.delete(textIn(asRecord(tool).name ?? tool));
    addTools(parts, toolsAdded);
  },
};
