import type { Core } from "../core.ts";
import { asRecord, textIn } from "../json.ts";
import { parseKey } from "../sessions/keys.ts";
import type { Session } from "../sessions/sources.ts";
import type { Standing } from "./chats.ts";
import { thinkingLevelOf } from "./toggles.ts";

/** Whether the session's last turn was cut off or failed, and its branch still ends where it did. */
export async function unfinishedTurn(
  { sessions, ownership }: Core,
  session: Session | undefined,
): Promise<Standing["resumable"]> {
  const status = session?.row.status;
  // While OpenClaw's gateway has the home, "running" is simply true.
  if (!session || (status !== "running" && status !== "failed") || ownership.findOpenClaw()) return null;
  const transcript = sessions.transcriptOf(session);
  const tail = await transcript.query((tree) => {
    for (const node of tree.ancestry(tree.leafId)) if (node.type === "message") return [node];
    return [];
  });
  const [last] = await transcript.entries(tail);
  if (!last || ["stop", "length"].includes(textIn(asRecord(last.message).stopReason))) return null;
  return status === "running" ? "interrupted" : "failed";
}

export function chosenModel({ models, sessions }: Core, key: string, session: Session | undefined): string | null {
  return models.chainFor(parseKey(key).agentId ?? sessions.defaultAgentId(), session?.row)[0] ?? null;
}

export async function standingOf(core: Core, key: string): Promise<Standing> {
  const session = await core.sessions.find(key);
  return {
    model: chosenModel(core, key, session),
    thinkingLevel: thinkingLevelOf(session?.row ?? {}),
    resumable: await unfinishedTurn(core, session),
  };
}
