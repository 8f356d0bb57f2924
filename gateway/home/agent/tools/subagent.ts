import { randomUUID } from "node:crypto";
import { z } from "zod";
import { parseKey } from "../../../sessions/keys.ts";
import { elide, previewOf } from "../../../text.ts";
import type { AgentParts } from "../turn/turn.ts";
import { type AgentTool, defineTool } from "./tool.ts";

export function subagentTool({ core, runTurn }: AgentParts, parentKey: string): AgentTool {
  const description = "Hand a task to a sub-agent that knows this conversation, and get its report.";
  return defineTool(
    "subagent",
    description,
    z.object({ task: z.string().min(1) }),
    async ({ task }, { signal, maxChars }) => {
      const { agentId, row } = await core.sessions.get(parentKey);
      const { providerOverride, modelOverride, authProfileOverride, thinkingLevel } = row;
      const chatType = parseKey(parentKey).chatType ?? row.chatType;
      const key = `agent:${agentId}:subagent:${randomUUID()}`;
      const fields = {
        providerOverride,
        modelOverride,
        authProfileOverride,
        thinkingLevel,
        chatType,
        spawnedBy: parentKey,
        spawnDepth: 1,
        displayName: previewOf(task, 60),
      };
      const text = `You are now the sub-agent. Do this task alone, then report the result.\n\n${task}`;
      const { status, reply, error } = await runTurn({
        key,
        text,
        source: "subagent",
        signal,
        fork: { parentKey, fields },
      });
      if (error || status === "stopped")
        throw new Error(`The sub-agent ${key} did not finish. ${error?.message ?? "It was stopped."}`);
      return elide(reply, maxChars) || "The sub-agent had nothing to report.";
    },
  );
}
