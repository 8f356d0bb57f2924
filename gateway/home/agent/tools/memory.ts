import { z } from "zod";
import { searchFiles } from "./search-files.ts";
import { type AgentTool, defineTool } from "./tool.ts";
import type { Workspace } from "./workspace.ts";

export const LASTING_MEMORY = "MEMORY.md";

/** As YYYY-MM-DD, in the gateway's time zone. */
export function localDay(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const dailyMemory = (time: number): string => `memory/${localDay(time)}.md`;

/** Models often write the whole file back with their addition; only the addition is new. */
function additionTo(existing: string, content: string): string {
  const linesOf = (text: string): string[] => text.split("\n").map((line) => line.trimEnd());
  const known = new Set(["", ...linesOf(existing)]);
  const old = linesOf(existing.trim()).join("\n");
  const lines = linesOf(`\n${linesOf(content).join("\n")}\n`.replace(old ? `\n${old}\n` : "\n", "\n"));
  const firstNew = lines.findIndex((line) => !known.has(line));
  return firstNew < 0 ? "" : lines.slice(firstNew).join("\n").trimEnd();
}

export async function appendMemory(workspace: Workspace, path: string, content: string): Promise<string> {
  const existing = await workspace.readText(path);
  const addition = additionTo(existing, content);
  if (!addition) return `That is already in ${path}.`;
  await workspace.write(path, `${existing && !existing.endsWith("\n") ? "\n" : ""}${addition}\n`, "append");
  return `Added to ${path}.`;
}

function memoryAppendTool(workspace: Workspace, now: () => number): AgentTool {
  return defineTool(
    "memory_append",
    "Add a lasting note to today's memory.",
    z.object({ content: z.string() }),
    ({ content }) => appendMemory(workspace, dailyMemory(now()), content),
  );
}

export function memoryTools(workspace: Workspace, now: () => number): AgentTool[] {
  const search = defineTool(
    "memory_search",
    "Find notes that hold all the words.",
    z.object({ query: z.string() }),
    ({ query }, context) => searchFiles(workspace, [LASTING_MEMORY, "memory"], query, context),
  );
  return workspace.writable ? [search, memoryAppendTool(workspace, now)] : [search];
}
