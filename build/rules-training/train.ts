import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readExamples } from "./examples.ts";
import { encodeWeights, findCommonWords } from "./fit.ts";

const examples = readExamples();
writeFileSync(
  join(import.meta.dirname, "../../gateway/ledger/rules/weights.ts"),
  `// Written by build/rules-training/train.ts.
export const COMMON_WORDS =
  "${[...findCommonWords(examples)].join(" ")}";
export const WEIGHTS =
  "${encodeWeights(examples)}";
`,
);
console.log(`Trained on ${examples.length} sentences.`);
