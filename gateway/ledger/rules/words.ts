/** Thai, Lao, Myanmar, Khmer, kana and Han, which are written without spaces. */
const UNSPACED = "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3005\\u3041-\\u30ff\\u3400-\\u9fff";
const SPACED = "a-z0-9\\u00df-\\u00f6\\u00f8-\\u0dff\\u10a0-\\u11ff\\u1e00-\\u1fff\\uac00-\\ud7af";
const WORD = new RegExp(`[${SPACED}]+|[${UNSPACED}?,:]`, "g");
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`);

/**
 * Words in lower case, without the accents and apostrophes that hasty typing leaves out. In a script without spaces each
 * character is a word. Question marks, commas and colons count as words.
 */
export function splitWords(text: string): string[] {
  const plain = /^[ -~]*$/.test(text)
    ? text
    : text
        .normalize("NFKD")
        .replace(/[\u0300-\u036f]/g, "")
        .replace(/、/g, ",")
        .normalize("NFC");
  return (
    plain
      .toLowerCase()
      .replace(/\b(qu|[cdjlmnst])['’](?=[aeiouhy])/g, "$1 ")
      .replace(/['’]/g, "")
      .match(WORD) ?? []
  );
}

export function isUnspaced(word: string): boolean {
  return UNSPACED_START.test(word);
}
