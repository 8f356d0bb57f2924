import type { DocumentFormat, DocumentSection, Piece } from "./document.ts";
import { renderProse } from "./prose.ts";

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const STYLE = `
:root { color-scheme: light dark; --page: #fff; --ink: #1c2024; --muted: #5c636b; --inset: #f3f4f6; --line: #dfe2e6; --accent: #0b6e82 }
@media (prefers-color-scheme: dark) {
  :root { --page: #16181b; --ink: #e6e8eb; --muted: #a0a7b0; --inset: #212429; --line: #33373d; --accent: #5cc2d6 }
}
body { max-width: 48rem; margin: 2.5rem auto; padding: 0 1.25rem; background: var(--page); color: var(--ink);
  font: 15px/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
body > header { margin-bottom: 2rem } body > header h1 { margin: 0 }
section { margin: 1.25rem 0 } section > header { font-size: 13px }
section :is(h1, h2, h3) { font-size: 1.05em } p, ul, ol, pre, table { margin: .4rem 0 }
p, li { unicode-bidi: plaintext }
small, summary, .event { color: var(--muted); font-size: 13px } summary { cursor: pointer }
.user { padding: .6rem .9rem; border-radius: 10px; background: var(--inset) }
.summary { padding-inline-start: .9rem; border-inline-start: 3px solid var(--accent) }
.event { display: flex; gap: .75rem; align-items: center; margin: 1.25rem 0 }
.event::before, .event::after { content: ""; flex: 1; border-top: 1px solid var(--line) }
.output { margin-top: -1rem } .plain, pre { white-space: pre-wrap }
pre { padding: .6rem .8rem; border-radius: 8px; background: var(--inset) } pre, code { font: 13px/1.5 ui-monospace, monospace }
table { border-collapse: collapse } th, td { padding: .2rem .6rem; border: 1px solid var(--line) }
blockquote { margin: .4rem 0; padding-inline-start: .9rem; border-inline-start: 3px solid var(--line) }
img { display: block; max-width: 100%; margin: .4rem 0; border-radius: 8px }`;
const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export const html: DocumentFormat = {
  opening: (title, key) => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${STYLE}
</style>
</head>
<body>
<header><h1 dir="auto">${escapeHtml(title)}</h1><small>${escapeHtml(key)}</small></header>
<main>
`,
  section({ kind, title, details = "", pieces }) {
    if (kind === "event") return `<p class="event">${escapeHtml(title)}</p>\n`;
    const body = pieces.map((piece) => renderPiece(piece, kind)).join("\n");
    if (kind === "output") return `<section class="output">${folded(title, body)}</section>\n`;
    const header = `<header><b><bdi>${escapeHtml(title)}</bdi></b> <small>${escapeHtml(details)}</small></header>`;
    return `<section class="${kind}">${header}${body}</section>\n`;
  },
  closing: "</main>\n</body>\n</html>\n",
};

function renderPiece(piece: Piece, kind: DocumentSection["kind"]): string {
  if (piece.type === "image") return `<img alt="Image" src="${piece.dataUrl}">`;
  if (piece.type === "code") {
    const code = `<pre dir="auto">${escapeHtml(piece.text)}</pre>`;
    return piece.label ? folded(piece.label, code) : code;
  }
  const rendered = kind === "user" ? undefined : renderProse(piece.text);
  return rendered ? withoutLinks(rendered) : `<p class="plain">${escapeHtml(piece.text)}</p>`;
}

/** Leaves each address as text. The renderer escapes all text, so any tag here is one that it wrote. */
function withoutLinks(rendered: string): string {
  return rendered
    .replace(/<img src="([^"]*)" alt="([^"]*)"[^>]*>/g, "[image: $2] <small>$1</small>")
    .replace(/<a href="([^"]*)"[^>]*>(.*?)<\/a>/gs, (_link, address: string, text: string) =>
      address === text || /^(?:#|$)/.test(address) ? text : `${text} <small>(${address})</small>`,
    );
}

function folded(label: string, body: string): string {
  return `<details><summary>${escapeHtml(label)}</summary>${body}</details>`;
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ESCAPES[character] ?? character);
}
