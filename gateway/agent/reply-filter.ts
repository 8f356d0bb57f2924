import { isSilentText, SILENT_TOKEN } from "../conversation/message.ts";

const couldBeToken = (word: string): boolean => SILENT_TOKEN.startsWith(word.toUpperCase());

/** Passes one streamed reply on, holding back whatever could still turn out to be the silent token. */
export class ReplyFilter {
  #state: "undecided" | "speaking" | "silent" = "undecided";
  #held = "";

  /** Returns the text that is now safe to deliver. */
  push(delta: string): string {
    if (this.#state === "silent") return "";
    this.#held += delta;
    if (this.#state === "undecided") {
      this.#held = this.#held.trimStart();
      if (couldBeToken(this.#held)) return "";
      this.#state = isSilentText(this.#held) ? "silent" : "speaking";
      if (this.#state === "silent") return "";
    }
    const body = this.#held.trimEnd();
    const lastWord = /\s(\S+)$/.exec(body.slice(-SILENT_TOKEN.length - 1))?.[1];
    const safe = lastWord && couldBeToken(lastWord) ? body.slice(0, -lastWord.length).trimEnd() : body;
    this.#held = this.#held.slice(safe.length);
    return safe;
  }

  /** Returns the rest, once the reply is complete. */
  end(): string {
    return this.#state === "silent" || isSilentText(this.#held) ? "" : this.#held.trimEnd();
  }
}

/** What is delivered of a whole reply: nothing if it begins with the token, and no token at its end. */
export function deliverableText(text: string): string {
  const filter = new ReplyFilter();
  return filter.push(text) + filter.end();
}
