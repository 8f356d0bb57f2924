import type { SessionRow } from "../../../gateway/home/store/row.ts";
import { times, type Writer } from "./writer.ts";

export type RowSize = "small" | "6 KB";

const WORKSPACE_FILES = ["AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "BOOTSTRAP"];

/** A row after one turn. The large form adds what OpenClaw records of routing, skills and the system prompt. */
export function makeRow(writer: Writer, size: RowSize, base: SessionRow & { updatedAt: number }): SessionRow {
  const totalTokens = writer.between(3000, 150_000);
  const row = {
    ...base,
    chatType: "direct",
    modelProvider: "mock",
    model: "model",
    inputTokens: totalTokens,
    outputTokens: writer.between(10, 900),
    totalTokens,
    totalTokensFresh: true,
    contextTokens: 200_000,
    compactionCount: 0,
  };
  if (size === "small") return row;
  const { sessionId, updatedAt } = base;
  const chars = (): number => writer.between(70, 1200);
  const skills = times(3, () => ({ name: writer.term() }));
  return {
    ...row,
    sessionStartedAt: updatedAt - 3000,
    lastInteractionAt: updatedAt,
    status: "done",
    systemSent: true,
    abortedLastRun: false,
    deliveryContext: { channel: "webchat" },
    lastChannel: "webchat",
    origin: { provider: "webchat", surface: "webchat", chatType: "direct" },
    skillsSnapshot: { prompt: writer.words(60), skills, version: updatedAt },
    systemPromptReport: {
      source: "run",
      generatedAt: updatedAt,
      sessionId,
      workspaceDir: "/workspace",
      sandbox: { mode: "off", sandboxed: false },
      systemPrompt: { chars: chars(), hash: writer.hex(64), projectContextChars: chars() },
      injectedWorkspaceFiles: WORKSPACE_FILES.map((name) => ({
        name: `${name}.md`,
        path: `/workspace/${name}.md`,
        missing: false,
        rawChars: chars(),
        injectedChars: chars(),
        truncated: false,
      })),
      skills: { promptChars: chars(), entries: skills.map((skill) => ({ ...skill, blockChars: chars() })) },
      tools: {
        schemaChars: chars(),
        entries: times(6, () => ({
          name: writer.term(),
          summaryChars: chars(),
          summaryHash: writer.hex(64),
          schemaChars: chars(),
          schemaHash: writer.hex(64),
          propertiesCount: writer.between(1, 15),
        })),
      },
    },
  };
}
