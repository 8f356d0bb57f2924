import { micromark, parse, postprocess, preprocess } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { isCheapToParse } from "../../shared/markdown-cost.ts";

/** A tag, an image, a link definition, or a link that is not to the web. */
const MAY_ACT = /<[^\s=]|!\[|\]:|\]\((?!https?:\/\/)/;
const CODE = ["codeText", "codeFenced", "codeIndented"];
const END = "\n\n# end";

/** Markdown as HTML in which raw HTML is text. Undefined for text that would take too long to parse. */
export function renderProse(text: string, trusting = false): string | undefined {
  if (!isCheapToParse(text)) return undefined;
  const danger = { allowDangerousHtml: trusting, allowDangerousProtocol: trusting };
  return micromark(text, { extensions: [gfm()], htmlExtensions: [gfmHtml()], ...danger });
}

/** The same Markdown with whatever could act escaped. Undefined if that fails, as it does with a fence left open. */
export function makeInert(text: string): string | undefined {
  if (isInert(text)) return text;
  if (!isCheapToParse(text)) return undefined;
  const parser = parse({ extensions: [gfm(), { disable: { null: ["htmlFlow", "htmlText", "definition"] } }] });
  const events = postprocess(parser.document().write(preprocess()(text, undefined, true)));
  let [escaped, from] = ["", 0];
  for (const [side, { type, start, end }] of events) {
    if (side !== "enter" || !CODE.includes(type)) continue;
    escaped += escapeActs(text.slice(from, start.offset)) + text.slice(start.offset, end.offset);
    from = end.offset;
  }
  escaped += escapeActs(text.slice(from));
  return rendersInert(escaped) ? escaped : undefined;
}

/** An escape that is there already is passed over, so that its backslash is not taken for ours. */
function escapeActs(text: string): string {
  return text.replace(/\\[^\n]|(<(?=[^\s=])|(?<=!)\[|(?<=\]):|(?<=\])\((?!https?:\/\/))/g, (found, act) =>
    act ? `\\${found}` : found,
  );
}

/** Whether Markdown can be passed on as it is: no raw HTML, image, script link or definition, and no fence left open. */
function isInert(text: string): boolean {
  const loose = outsideFences(text);
  if (loose !== undefined && !MAY_ACT.test(loose)) return true;
  if (loose !== undefined && MAY_ACT.test(loose.replace(/`[^`]*`/g, " "))) return false;
  // Only the parser, which is slow, can say whether all of it lies in code.
  return !text.includes("]:") && rendersInert(text);
}

function rendersInert(text: string): boolean {
  const rendered = renderProse(text + END);
  if (!rendered?.endsWith("<h1>end</h1>") || rendered.includes("<img")) return false;
  return !MAY_ACT.test(text) || rendered === renderProse(text + END, true);
}

/** The text without its code blocks. Undefined unless every fence plainly opens at the margin, and closes. */
function outsideFences(text: string): string | undefined {
  let [loose, fence] = ["", ""];
  for (const line of text.split(/\r\n?|\n/)) {
    if (fence) {
      if (/^ {0,3}(`+|~+)[ \t]*$/.exec(line)?.[1]?.startsWith(fence)) fence = "";
    } else if (/```|~~~/.test(line)) {
      fence = /^(?:`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[0] ?? "";
      if (!fence) return undefined;
    } else loose += `${line}\n`;
  }
  return fence ? undefined : loose;
}
