const [OPENING, CLOSING] = ["<tidemark>", "</tidemark>"];

/** Marks text as ours, so that it is known again wherever a host stores it. */
export function wrapText(parts: readonly string[]): string {
  return `${OPENING}\n${parts.join("\n\n")}\n${CLOSING}`;
}

/** Our text, out of whatever a host has put around it. */
export function findOurText(text: string): string | undefined {
  const [start, end] = [text.indexOf(`${OPENING}\n`), text.lastIndexOf(`\n${CLOSING}`)];
  return start >= 0 && end > start ? text.slice(start, end + 1 + CLOSING.length) : undefined;
}
