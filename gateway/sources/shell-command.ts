/** For a shell. A folder's name comes from a transcript, so whatever is not plainly a word is quoted. */
export function writeCommand(cwd: string | undefined, words: string[]): string {
  const [quote, then] = process.platform === "win32" ? ["''", ";"] : ["'\\''", " &&"];
  // PowerShell gives a leading @ a meaning of its own.
  const join = (parts: string[]): string =>
    parts.map((part) => (/^(?!@)[\w@./:=-]+$/.test(part) ? part : `'${part.replaceAll("'", quote)}'`)).join(" ");
  return cwd && !/[\p{Cc}‘-‛]/u.test(cwd) ? `${join(["cd", cwd])}${then} ${join(words)}` : join(words);
}
