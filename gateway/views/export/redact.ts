import { findKeys, maskSpans, mergeSpans, type SecretRange } from "../../secrets.ts";
import { createIssuedKeyFinder } from "./issued-keys.ts";
import { findNamedSecrets } from "./named-secrets.ts";

/** A secret outside these lengths is masked only where it is recognised. */
const PREFIX_CHARS = 8;
const MAX_REPEAT_CHARS = 500;
const WORD_START = /(?<![A-Za-z\d])\S/g;

/**
 * Masks one document that is to leave the machine, and errs towards masking. A secret that it has met is also masked
 * wherever it is repeated, so give it all of the text once before using any of what it returns.
 */
export class Redactor {
  readonly #findIssuedKeys = createIssuedKeyFinder();
  readonly #counted = new Set<string>();
  readonly #secrets = new Set<string>();
  /** The lengths of the secrets that are looked for everywhere, by how they begin. */
  readonly #lengths = new Map<string, Set<number>>();

  /** How many different secrets it has met. */
  get count(): number {
    return this.#counted.size;
  }

  mask(text: string): string {
    const found = [...findKeys(text), ...this.#findIssuedKeys(text), ...findNamedSecrets(text)];
    for (const span of found) this.#remember(text.slice(...span));
    for (const span of mergeSpans(found)) this.#counted.add(text.slice(...span));
    return maskSpans(text, mergeSpans([...found, ...this.#findRepeats(text)]));
  }

  #remember(secret: string): void {
    // An ordinary word would be masked in every sentence that has it.
    if (secret.length < PREFIX_CHARS || secret.length > MAX_REPEAT_CHARS || /^\p{L}+$/u.test(secret)) return;
    this.#secrets.add(secret);
    const prefix = secret.slice(0, PREFIX_CHARS);
    this.#lengths.set(prefix, (this.#lengths.get(prefix) ?? new Set<number>()).add(secret.length));
  }

  #findRepeats(text: string): SecretRange[] {
    const spans: SecretRange[] = [];
    if (this.#lengths.size === 0) return spans;
    for (const { index } of text.matchAll(WORD_START)) {
      for (const length of this.#lengths.get(text.slice(index, index + PREFIX_CHARS)) ?? []) {
        if (this.#secrets.has(text.slice(index, index + length))) spans.push([index, index + length]);
      }
    }
    return spans;
  }
}
