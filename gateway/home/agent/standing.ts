import type { Core } from "../../core.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import type { ChatStatus } from "./chats.ts";
import { thinkingLevelOf } from "./toggles.ts";

/** Whether the session's branch ends where the model has yet to answer, and why. */
export async function unfinishedTurn(
  { sessions, ownership }: Core,
  session: Session | undefined,
): Promise<ChatStatus["resumable"]> {
  // While OpenClaw's gateway has the home, "running" is simply true.
  if (!session?.agent.capabilities.ofHome || ownership.findOpenClaw()) return null;
  const transcript = sessions.transcriptOf(session);
  const lastId = await transcript.query((tree) => {
    for (const node of tree.ancestry(tree.leafId)) if (node.type === "message") return node.id;
    return undefined;
  });
  const last = lastId === undefined ? undefined : (await transcript.get(lastId)).message;
  const outcome = last?.role === "assistant" ? last.outcome : undefined;
  if (!last || outcome === "finished" || outcome === "length" || outcome === "injected") return null;
  const { status } = session.row;
  if (status === "running") return "interrupted";
  if (status === "failed") return "failed";
  // A fork, a branch or an import can end anywhere.
  return last.role === "user" || last.role === "toolResult" || outcome === "toolUse" ? "unanswered" : null;
}

export function chosenModel({ models, sessions }: Core, key: string, session: Session | undefined): string | null {
  return models.chainFor(parseKey(key).agentId ?? sessions.defaultAgentId(), session?.row)[0] ?? null;
}

export async function readChatStatus(core: Core, key: string): Promise<ChatStatus> {
  const session = await core.sessions.find(key);
  return {
    model: chosenModel(core, key, session),
    thinkingLevel: thinkingLevelOf(session?.row ?? {}),
    resumable: await unfinishedTurn(core, session),
  };
}
