import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import type { ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import type { SyntaxTree } from "./syntax.worker.ts";

// Some grammars take quadratic time on text that is not code.
const MOST_CHARACTERS = 6000;
const LONGEST_LINE = 300;
// Twice as many take 50 ms to draw.
const MOST_PIECES = 3000;

const worker = new Worker(new URL("./syntax.worker.ts", import.meta.url), { type: "module" });

function countPieces(node: SyntaxTree | SyntaxTree["children"][number]): number {
  return "children" in node ? node.children.reduce((sum, child) => sum + countPieces(child), 0) : 1;
}

/** The same text in coloured spans, or as it came if the language is unknown or the text too long. */
export async function colourCode(code: string, language: string): Promise<ReactNode> {
  if (code.length > MOST_CHARACTERS || code.split("\n").some((line) => line.length > LONGEST_LINE)) return code;
  const { port1, port2 } = new MessageChannel();
  const tree = await new Promise<SyntaxTree | undefined>((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    worker.postMessage({ code, language }, [port2]);
  });
  port1.close();
  return tree && countPieces(tree) <= MOST_PIECES ? toJsxRuntime(tree, { Fragment, jsx, jsxs }) : code;
}
