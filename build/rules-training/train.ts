import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { WEIGHT_STEP } from "../../gateway/ledger/rules/classifier.ts";
import { readExamples } from "./examples.ts";
import { findCommonWords, fitWeights } from "./fit.ts";

/** Smaller weights than this many steps hardly count, and would double the file. */
const LEAST_STEPS = 3;

const examples = readExamples();
const [sets, revises] = [fitWeights(examples, "sets"), fitWeights(examples, "revises")];
const bytes: number[] = [];
for (const [index, weight] of sets.entries()) {
  const steps = [weight, revises[index] ?? 0].map((value) =>
    Math.max(-127, Math.min(127, Math.round(value / WEIGHT_STEP))),
  );
  if (steps.some((count) => Math.abs(count) >= LEAST_STEPS)) bytes.push(index, index >> 8, index >> 16, ...steps);
}
writeFileSync(
  join(import.meta.dirname, "../../gateway/ledger/rules/weights.ts"),
  `// Written by build/rules-training/train.ts.
export const COMMON_WORDS =
  "${[...findCommonWords(examples)].join(" ")}";
export const WEIGHTS =
  "${Buffer.from(bytes).toString("base64")}";
`,
);
console.log(`Trained on ${examples.length} sentences; ${bytes.length} bytes of weights.`);
