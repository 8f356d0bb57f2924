import { LRUCache } from "lru-cache";
import type { ChatState, LiveTurn, TurnOutcome } from "../../contract/chat.ts";
import type { Events } from "../../host/events.ts";
import { maskSecrets } from "../../secrets.ts";
import { excerptOf } from "../../text.ts";
import { LiveView } from "./live-view.ts";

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
