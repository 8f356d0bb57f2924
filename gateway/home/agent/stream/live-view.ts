import type { LiveTurn, Notice } from "../../../contract/chat.ts";
import { maskSecrets } from "../../../secrets.ts";
import { StreamMask } from "./stream-mask.ts";

type Part = "text" | "thinking";

const PARTS: Part[] = ["thinking", "text"];

export interface LiveListener {
  changed(): void;
  added(part: Part, delta: string): void;
}

/** How a running turn shows its progress. All that it shows is masked. */
export class LiveView {
  readonly turn: LiveTurn;
  /** The answer in progress as the model gave it, for the transcript. */
  said = "";
  readonly #listener: LiveListener;
  readonly #masks = { text: new StreamMask(), thinking: new StreamMask() };

  constructor(turnId: string, listener: LiveListener) {
    this.turn = { turnId, phase: "Preparing", text: "", thinking: "", typing: false, notices: [] };
    this.#listener = listener;
  }

  /** Text and thinking can only be emptied here, for the next message. */
  update(change: Partial<LiveTurn> & Partial<Record<Part, "">>): void {
    for (const part of PARTS.filter((name) => name in change)) {
      this.#show(part, this.#masks[part].end());
      this.#masks[part] = new StreamMask();
    }
    if ("text" in change) this.said = "";
    Object.assign(this.turn, change);
    this.#listener.changed();
  }

  add(part: Part, delta: string): void {
    if (!delta) return;
    if (part === "text") {
      this.said += delta;
      if (!this.turn.typing) this.update({ typing: true, phase: "Replying" });
    }
    this.#show(part, this.#masks[part].push(delta));
  }

  /** Shows the last word, which was waiting for more. */
  finish(): void {
    for (const part of PARTS) this.#show(part, this.#masks[part].end());
  }

  notify(level: Notice["level"], words: string, stateful?: boolean): void {
    const text = maskSecrets(words);
    if (!this.turn.notices.some((notice) => notice.text === text))
      this.update({ notices: [...this.turn.notices, { level, text, stateful }] });
  }

  #show(part: Part, delta: string): void {
    if (!delta) return;
    this.turn[part] += delta;
    this.#listener.added(part, delta);
  }
}
