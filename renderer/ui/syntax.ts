import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

// Some grammars take quadratic time on text that is not code.
const MOST_CHARACTERS = 6000;
const LONGEST_LINE = 300;

const lowlight = createLowlight(common);

/** The same text in coloured spans, or as it came if the language is unknown or the text too long. */
export function colourCode(code: string, language: string): ReactNode {
  const affordable = code.length <= MOST_CHARACTERS && code.split("\n").every((line) => line.length <= LONGEST_LINE);
  if (!affordable || !lowlight.registered(language)) return code;
  return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs });
}
