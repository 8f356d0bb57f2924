import { isSilentText, SILENT_TOKEN } from "../../../conversation/message.ts";

const couldBeToken = (word: string): boolean => SILENT_TOKEN.startsWith(word.toUpperCase());

/** "no_reply." may still go on as "no_reply.txt". */
const AWAITS_WORD_END = /^NO_REPLY[.,:;!?]{1,8}$/i;
const SENTENCE_END = /[.!?…。\p{Extended_Pictographic}]\uFE0F?$/u;

/** Passes one streamed reply on, holding back whatever could still turn out to be the silent token. */
export class ReplyFilter {
  #state: "undecided" | "speaking" | "silent" = "undecided";
  #held = "";
  /** The last characters that were passed on. */
  #passed = "";

  /** Returns the text that is now safe to deliver. */
  push(delta: string): string {
    if (this.#state === "silent") return "";
    this.#held += delta;
    if (this.#state === "undecided") {
      this.#held = this.#held.trimStart();
      if (couldBeToken(this.#held) || AWAITS_WORD_END.test(this.#held)) return "";
      this.#state = isSilentText(this.#held) ? "silent" : "speaking";
      if (this.#state === "silent") return "";
    }
    const body = this.#held.trimEnd();
    const lastWord = /\s(\S+)$/.exec(body.slice(-SILENT_TOKEN.length - 1))?.[1];
    const before = lastWord && couldBeToken(lastWord) ? body.slice(0, -lastWord.length) : undefined;
    const safe = before !== undefined && this.#endsSentence(before) ? before.trimEnd() : body;
    this.#held = this.#held.slice(safe.length);
    this.#passed = (this.#passed + safe).slice(-3);
    return safe;
  }

  /** Returns the rest, once the reply is complete. */
  end(): string {
    return this.#state === "silent" || isSilentText(this.#held) ? "" : this.#held.trimEnd();
  }

  /** A token that stands apart was tacked on. One that ends a sentence is part of what the sentence says. */
  #endsSentence(text: string): boolean {
    const words = text.trimEnd();
    return text.includes("\n", words.length) || SENTENCE_END.test(this.#passed + words.slice(-3));
  }
}

/** What is delivered of a whole reply: nothing if it begins with the token, and no token at its end. */
export function deliverableText(text: string): string {
  const filter = new ReplyFilter();
  return filter.push(text) + filter.end();
}
