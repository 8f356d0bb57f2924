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
// An object, since a minifier would move a bare string into the function that uses it, where it is parsed again.
export const MODEL = {
  commonWords:
    "${model.commonWords}",
  weights:
    "${model.weights}",
};
`,
);
console.log(`Trained on ${lines.length} sentences and messages. The weights take ${model.weights.length} bytes.`);
