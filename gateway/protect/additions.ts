import type { ProtectionRun } from "../contract/protect.ts";
import { HOOK_CONTEXT } from "../conversation/entry.ts";
import { type Message, proseOf } from "../conversation/message.ts";
import type { Tree, TreeNode } from "../conversation/tree.ts";
import type { Session } from "../sessions/sources.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import type { Protector } from "./protector.ts";
import { readRuns } from "./runtime/evidence.ts";
import { findOurText } from "./runtime/marks.ts";

/** Stands for the entry of a text that no transcript holds. */
export const ADDED_ID = "tidemark:added";

interface Boundary {
  id: string;
  time?: number;
}

export interface Addition {
  message: Message;
  /** What stood in its place before the compaction. */
  replaced: string;
}

export function isAddition(message: Message): boolean {
  return (
    message.role === "custom" && message.customType === HOOK_CONTEXT && findOurText(proseOf(message)) !== undefined
  );
}

/** What our code inside the agents has added to their requests, so that the views can count it. */
export class Additions {
  /** Set once the features are loaded. */
  protectors: readonly Protector[] = [];

  /** Whether a session's program is set to run our code. */
  async isOn(session: Session): Promise<boolean> {
    const installation = await this.#findProtector(session)
      ?.inspect()
      .catch(() => undefined);
    return installation?.installed === true && !installation.action;
  }

  /** What the next request has beyond the transcript, given the context's last compaction. */
  async findStanding(session: Session, compaction: Boundary | undefined): Promise<Addition | undefined> {
    const runs = this.#readUnstored(session);
    const run = runs.at(-1);
    if (!run?.text || run.time < (session.row.sessionStartedAt ?? 0) || !follows(run, compaction)) return undefined;
    if (!(await this.isOn(session))) return undefined;
    const replaced = runs.findLast(({ time }) => time < (compaction?.time ?? 0))?.text ?? "";
    return { message: messageOfRun(run), replaced };
  }

  /** What the first request after a compaction was given. */
  async listAfter(session: Session, transcript: Transcript, compaction: Boundary): Promise<Message[]> {
    const { hooked, next } = await transcript.query((tree) => lookAhead(tree, compaction.id));
    const nextTime = (next && (await transcript.get(next.id)).time) ?? Number.POSITIVE_INFINITY;
    const run = this.#readUnstored(session).find((each) => follows(each, compaction) && each.time < nextTime);
    const messages = run?.text ? [messageOfRun(run)] : [];
    for await (const { message } of transcript.read(hooked)) if (message && isAddition(message)) messages.push(message);
    return messages;
  }

  #findProtector({ agent }: Session): Protector | undefined {
    return this.protectors.find(({ id }) => id === agent.source.id);
  }

  #readUnstored(session: Session): ProtectionRun[] {
    const protector = this.#findProtector(session);
    return protector && !protector.isStoredByHost ? readRuns(protector.folder, session.key) : [];
  }
}

function follows({ time, compactionId }: ProtectionRun, compaction: Boundary | undefined): boolean {
  return compactionId === undefined ? time >= (compaction?.time ?? 0) : compactionId === compaction?.id;
}

function messageOfRun({ text, time }: ProtectionRun): Message {
  const blocks = [{ type: "text" as const, text }];
  return { entryId: ADDED_ID, time, role: "custom", customType: HOOK_CONTEXT, hidden: false, blocks };
}

/** What hooks added between a compaction and the next reply, and the next compaction. */
function lookAhead(tree: Tree, id: string): { hooked: TreeNode[]; next: TreeNode | undefined } {
  const later = tree.nodes.slice((tree.find(id)?.index ?? tree.nodes.length) + 1);
  const end = later.findIndex(({ type, detail }) => type === "compaction" || detail === "assistant");
  const hooked = (end < 0 ? later : later.slice(0, end)).filter(({ detail }) => detail === HOOK_CONTEXT);
  return { hooked, next: later.find(({ type }) => type === "compaction") };
}
