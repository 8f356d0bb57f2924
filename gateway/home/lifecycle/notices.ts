const MAX_WAITING = 20;

/** System events that wait, in memory, for a session's next turn. A reset discards them. */
export class NoticeQueue {
  readonly #waiting = new Map<string, string[]>();

  add(key: string, text: string): void {
    this.#waiting.set(key, [...(this.#waiting.get(key) ?? []), text].slice(-MAX_WAITING));
  }

  /** Oldest first. The queue is left empty. */
  take(key: string): string[] {
    const texts = this.#waiting.get(key) ?? [];
    this.#waiting.delete(key);
    return texts;
  }
}
