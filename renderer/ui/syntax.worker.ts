import { common, createLowlight } from "lowlight";

const lowlight = createLowlight(common);

export type SyntaxTree = ReturnType<typeof lowlight.highlight>;

// An unknown language gets no tree.
addEventListener("message", ({ data: { code, language }, ports }) => {
  ports[0]?.postMessage(lowlight.registered(language) ? lowlight.highlight(language, code) : undefined);
});
