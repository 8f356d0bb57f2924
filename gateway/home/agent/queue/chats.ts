import { LRUCache } from "lru-cache";
import type { ChatState, LiveTurn, TurnOutcome } from "../../../contract/chat.ts";
import type { Core } from "../../../core.ts";
import type { Events } from "../../../host/events.ts";
import { maskSecrets } from "../../../secrets.ts";
import type { Session } from "../../../sessions/sources.ts";
import { excerptOf } from "../../../text.ts";
import { findChosenModel, thinkingLevelOf } from "../session-settings.ts";
import { LiveView } from "../stream/live-view.ts";

const QUEUED_PREVIEW_CHARS = 2000;
const REMEMBERED_CHATS = 200;

/** The part of a chat's state that is read from its row and transcript. */
export type ChatStatus = Pick<ChatState, "model" | "thinkingLevel" | "resumable">;

interface Chat extends ChatStatus {
  running: LiveTurn | null;
  /** Every turn that has been accepted and has not ended, the running one included. */
  turns: Map<string, { text: string; stop: AbortController }>;
  last: TurnOutcome | null;
}

/** What is going on in each session, as state that can be asked for and as events. */
export class Chats {
  readonly #events: Events;
  readonly #busy = new Map<string, Chat>();
  readonly #idle = new LRUCache<string, Chat>({ max: REMEMBERED_CHATS });
  #revision = 0;

  constructor(events: Events) {
    this.#events = events;
  }

  state(key: string, status?: ChatStatus): ChatState {
    const { model, thinkingLevel, resumable, running, turns, last } = { ...this.#chat(key), ...status };
    const queued = [...turns].flatMap(([turnId, { text }]) => (turnId === running?.turnId ? [] : { turnId, text }));
    return {
      revision: this.#revision,
      model,
      thinkingLevel,
      running: running && { ...running },
      queued,
      resumable: turns.size > 0 ? null : resumable,
      last,
    };
  }

  has(key: string, turnId: string): boolean {
    return this.#chat(key).turns.has(turnId);
  }

  /** Returns the signal that Stop aborts. */
  accept(key: string, turnId: string, text: string, status: ChatStatus): AbortSignal {
    const stop = new AbortController();
    const preview = excerptOf(text, QUEUED_PREVIEW_CHARS).text;
    this.#change(key, status, ({ turns }) => turns.set(turnId, { text: preview, stop }));
    return stop.signal;
  }

  begin(key: string, turnId: string): LiveView {
    const live = new LiveView(turnId, {
      changed: () => this.#change(key, {}),
      added: (part, delta) =>
        this.#events.emit({ type: "chat.delta", key, revision: ++this.#revision, turnId, part, delta }),
    });
    this.#change(key, { running: live.turn, last: null });
    return live;
  }

  /** Returns the outcome as it is shown. */
  end(outcome: TurnOutcome, status: ChatStatus): TurnOutcome {
    const { key, turnId, reply, error, unsent } = outcome;
    const last = {
      ...outcome,
      reply: maskSecrets(reply),
      error: error && { ...error, message: maskSecrets(error.message) },
      unsent: unsent && maskSecrets(unsent),
    };
    const { running } = this.#chat(key);
    const change = { ...status, last, running: running?.turnId === turnId ? null : running };
    this.#change(key, change, ({ turns }) => turns.delete(turnId));
    return last;
  }

  /** With no id: the running turn, or else the one that is about to run. */
  stop(key: string, turnId?: string): boolean {
    const { turns } = this.#chat(key);
    const turn = turnId ? turns.get(turnId) : [...turns.values()][0];
    turn?.stop.abort();
    return turn !== undefined;
  }

  #chat(key: string): Chat {
    return (
      this.#busy.get(key) ??
      this.#idle.get(key) ?? {
        model: null,
        thinkingLevel: "off",
        resumable: null,
        running: null,
        turns: new Map(),
        last: null,
      }
    );
  }

  #change(key: string, fields: Partial<Chat>, change?: (chat: Chat) => unknown): void {
    const chat = Object.assign(this.#chat(key), fields);
    change?.(chat);
    const [from, to] = chat.turns.size > 0 ? [this.#idle, this.#busy] : [this.#busy, this.#idle];
    from.delete(key);
    to.set(key, chat);
    this.#revision++;
    this.#events.emit({ type: "chat.state", key, state: this.state(key) });
  }
}

/** Whether the session's branch ends where the model has yet to answer, and why. */
export async function findUnfinishedTurn(
  { sessions, ownership }: Pick<Core, "sessions" | "ownership">,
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

export async function readChatStatus(
  core: Pick<Core, "sessions" | "ownership" | "models">,
  key: string,
): Promise<ChatStatus> {
  const session = await core.sessions.find(key);
  return {
    model: findChosenModel(core, key, session),
    thinkingLevel: thinkingLevelOf(session?.row ?? {}),
    resumable: await findUnfinishedTurn(core, session),
  };
}
