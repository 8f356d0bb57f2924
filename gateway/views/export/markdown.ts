import type { DocumentFormat, DocumentSection, Piece } from "./document.ts";
import { makeInert } from "./prose.ts";

export const markdown: DocumentFormat = {
  opening: (title, key) => `# ${escapeLine(title)}\n\n${escapeLine(key)}\n\n`,
  section({ kind, title, details, pieces }) {
    if (kind === "event") return `---\n\n*${escapeLine(title)}*\n\n`;
    const heading = `${kind === "output" ? "###" : "##"} ${escapeLine(title)}`;
    return [heading, details && `*${escapeLine(details)}*`, ...pieces.map((piece) => renderPiece(piece, kind))]
      .map((block) => (block ? `${block}\n\n` : ""))
      .join("");
  },
  closing: "",
};

function renderPiece(piece: Piece, kind: DocumentSection["kind"]): string {
  if (piece.type === "image") return `![Image](${piece.dataUrl})`;
  if (piece.type === "prose")
    return (kind === "user" ? escapeTyped(piece.text) : makeInert(piece.text)) ?? fenced(piece.text);
  return `${piece.label ? `**${escapeLine(piece.label)}**\n\n` : ""}${fenced(piece.text)}`;
}

function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** What a person typed is not Markdown. Undefined if it has indented lines, which only a code block keeps. */
function escapeTyped(text: string): string | undefined {
  if (/^[ \t]+\S/m.test(text)) return undefined;
  const lines = text
    .split(/\r\n?|\n/)
    .map((line) => escapeSigns(line.trimEnd()).replace(/^[-+=:]|(?<=^\d{1,9})[.)]/, "\\$&"));
  // Two spaces keep a line break.
  return lines.map((line, at) => (line && lines[at + 1] ? `${line}  ` : line)).join("\n");
}

function escapeLine(text: string): string {
  return escapeSigns(text.replace(/\s+/g, " "));
}

function escapeSigns(text: string): string {
  return text.replace(/[\\`*[\]<>#~|$]|&(?=#|\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}
