import { LRUCache } from "lru-cache";
import type { Chat, Composed, HomeReader } from "./home-reader.ts";

/** The latest chats are the likeliest to go on, and each that is prepared takes some of OpenClaw's time. */
export const PREPARED_CHATS = 10;

interface Prepared {
  composed: Composed;
  stamp: string;
  terms: string;
}

/** Texts that were made before a turn asked for them, so that a long session holds up no turn. */
export class PreparedTexts {
  readonly #reader: HomeReader;
  readonly #texts = new LRUCache<string, Prepared>({ max: PREPARED_CHATS });

  constructor(reader: HomeReader) {
    this.#reader = reader;
  }

  async prepare(chat: Chat): Promise<void> {
    if (!this.#find(chat)) this.#texts.set(chat.key, await this.#compose({ ...chat, sessionId: undefined }));
  }

  /** The one that was prepared if it still holds, or else a new one. */
  async take(chat: Chat): Promise<Omit<Composed, "isCurrent"> & { stamp: string }> {
    const ready = this.#find(chat);
    this.#texts.delete(chat.key);
    const holds = ready && ready.composed.sessionId === chat.sessionId && (await ready.composed.isCurrent?.());
    const { composed, stamp } = holds ? ready : await this.#compose(chat);
    // It would keep the transcript's index in memory.
    const { isCurrent: _dropped, ...text } = composed;
    return { ...text, stamp };
  }

  #find(chat: Chat): Prepared | undefined {
    const prepared = this.#texts.get(chat.key);
    return prepared && prepared.terms === this.#reader.stampTerms(chat) ? prepared : undefined;
  }

  async #compose(chat: Chat): Promise<Prepared> {
    await this.#reader.crossResets(chat);
    const [stamp, terms] = [this.#reader.stamp(chat), this.#reader.stampTerms(chat)];
    return { stamp, terms, composed: await this.#reader.compose(chat) };
  }
}
