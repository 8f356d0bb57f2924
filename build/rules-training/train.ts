import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readLines } from "./examples.ts";
import { takeFingerprint, trainModel } from "./fit.ts";

const lines = readLines();
const model = trainModel(lines);
writeFileSync(
  join(import.meta.dirname, "../../gateway/ledger/rules/weights.ts"),
  `// Written by build/rules-training/train.ts.
export const FINGERPRINT = "${takeFingerprint(lines, model)}";
export const COMMON_WORDS =
  "${model.commonWords}";
export const WEIGHTS =
  "${model.weights}";
`,
);
console.log(`Trained on ${lines.length} sentences and messages. The weights take ${model.weights.length} bytes.`);
