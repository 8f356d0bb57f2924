import { maskSecrets } from "../../../secrets.ts";

/** Reaches back to the name that makes a value a secret, as in "password is". */
const CONTEXT_CHARS = 200;
const KEY_BLOCK_CHARS = 11_000;
/** Ends a word: a space, or a character of the scripts that are written without spaces. */
const WORD_END = /[\s\u0e00-\uffff]/;
const PLAIN_WORD = /^[\p{L}.,!?*']{1,40}$/u;
/** Completes a secret of any shape that a plain word can be part of. */
const PROBE = "A1".repeat(8);

/** Masks text that arrives in pieces. The last word waits for as long as it could turn out to be a secret. */
export class StreamMask {
  /** The end of what has been passed on, unmasked. */
  #context = "";
  #held = "";

  /** Returns the text that is now safe to show. */
  push(piece: string): string {
    const lastEnd = piece.split("").findLastIndex((char) => WORD_END.test(char));
    this.#held += piece;
    const whole = lastEnd < 0 ? "" : this.#release(this.#held.length - piece.length + lastEnd + 1);
    return this.#isHarmless() ? whole + this.end() : whole;
  }

  /** Returns the rest, once no more will come. */
  end(): string {
    return this.#release(this.#held.length);
  }

  #isHarmless(): boolean {
    if (this.#held.length > CONTEXT_CHARS || !PLAIN_WORD.test(this.#held)) return false;
    const grown = this.#held + PROBE + PROBE;
    return maskSecrets(this.#context + grown).endsWith(grown);
  }

  #release(length: number): string {
    if (length === 0) return "";
    const text = this.#context + this.#held.slice(0, length);
    const [before, after] = [maskSecrets(this.#context), maskSecrets(text)];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    const block = text.lastIndexOf("-----BEGIN ");
    const inBlock = block >= 0 && text.length - block < KEY_BLOCK_CHARS;
    this.#context = text.slice(Math.min(inBlock ? block : text.length, Math.max(0, text.length - CONTEXT_CHARS)));
    this.#held = this.#held.slice(length);
    return after.slice(same);
  }
}
