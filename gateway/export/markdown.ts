import type { Format, Piece } from "./document.ts";
import { isInert } from "./prose.ts";

export const markdown: Format = {
  opening: (title, key) => `# ${escapeLine(title)}\n\n${escapeLine(key)}\n\n`,
  section({ kind, title, details, pieces }) {
    if (kind === "event") return `---\n\n*${escapeLine(title)}*\n\n`;
    const heading = `${kind === "output" ? "###" : "##"} ${escapeLine(title)}`;
    return [heading, details && `*${escapeLine(details)}*`, ...pieces.map(pieceOf)]
      .map((block) => (block ? `${block}\n\n` : ""))
      .join("");
  },
  closing: "",
};

function pieceOf(piece: Piece): string {
  if (piece.type === "image") return `![Image](${piece.dataUrl})`;
  if (piece.type === "prose") return isInert(piece.text) ? piece.text : fenced(piece.text);
  return `${piece.label ? `**${escapeLine(piece.label)}**\n\n` : ""}${fenced(piece.text)}`;
}

function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

function escapeLine(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&#~|]/g, "\\$&");
}
