import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { isCheapToParse } from "../contract/markdown-cost.ts";

/** What can load something, run something, or reach beyond its own message. */
const MAY_ACT = /<|\]\(|\]:|!\[|```|~~~/;
const END = "\n\n# end";

/** Markdown as HTML in which raw HTML is text. Undefined for text that would take too long to parse. */
export function renderProse(text: string, trusting = false): string | undefined {
  if (!isCheapToParse(text)) return undefined;
  const danger = { allowDangerousHtml: trusting, allowDangerousProtocol: trusting };
  return micromark(text, { extensions: [gfm()], htmlExtensions: [gfmHtml()], ...danger });
}

/** Whether Markdown can be passed on as it is: no raw HTML, image, script link or definition, and no fence left open. */
export function isInert(text: string): boolean {
  if (!MAY_ACT.test(text)) return true;
  const rendered = text.includes("]:") ? undefined : renderProse(text + END);
  if (!rendered?.endsWith("<h1>end</h1>") || rendered.includes("<img")) return false;
  return !/<|\]\(/.test(text) || rendered === renderProse(text + END, true);
}
