import { LRUCache } from "lru-cache";
import type { ChatState, LiveTurn, Notice, TurnOutcome } from "../contract/chat.ts";
import type { Events } from "../home/events.ts";
import { headOf } from "../text.ts";

const QUEUED_PREVIEW_CHARS = 2000;
const REMEMBERED_CHATS = 200;

/** The part of a chat's state that is read from its row and transcript. */
export type Standing = Pick<ChatState, "model" | "thinkingLevel" | "resumable">;

interface Chat extends Standing {
  running: LiveTurn | null;
  /** Every turn that has been accepted and has not ended, the running one included. */
  turns: Map<string, { text: string; stop: AbortController }>;
  last: TurnOutcome | null;
}

/** How a running turn shows its progress. */
export interface LiveView {
  readonly turn: Readonly<LiveTurn>;
  update(change: Partial<LiveTurn>): void;
  add(part: "text" | "thinking", delta: string): void;
  notify(level: Notice["level"], text: string): void;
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

  state(key: string, standing?: Standing): ChatState {
    const { model, thinkingLevel, resumable, running, turns, last } = { ...this.#chat(key), ...standing };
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
  accept(key: string, turnId: string, text: string, standing: Standing): AbortSignal {
    const stop = new AbortController();
    this.#change(key, standing, ({ turns }) => turns.set(turnId, { text: headOf(text, QUEUED_PREVIEW_CHARS), stop }));
    return stop.signal;
  }

  begin(key: string, turnId: string): LiveView {
    const turn: LiveTurn = { turnId, phase: "Preparing", text: "", thinking: "", typing: false, notices: [] };
    this.#change(key, { running: turn, last: null });
    const update: LiveView["update"] = (change) => this.#change(key, {}, () => Object.assign(turn, change));
    return {
      turn,
      update,
      add: (part, delta) => {
        if (!delta) return;
        if (part === "text" && !turn.typing) update({ typing: true, phase: "Replying" });
        turn[part] += delta;
        this.#events.emit({ type: "chat.delta", key, revision: ++this.#revision, turnId, part, delta });
      },
      notify(level, text) {
        if (!turn.notices.some((notice) => notice.text === text))
          update({ notices: [...turn.notices, { level, text }] });
      },
    };
  }

  end(outcome: TurnOutcome, standing: Standing): void {
    const { key, turnId } = outcome;
    const { running } = this.#chat(key);
    const change = { ...standing, last: outcome, running: running?.turnId === turnId ? null : running };
    this.#change(key, change, ({ turns }) => turns.delete(turnId));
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
