import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = join(import.meta.dirname, "sentences");
const LABELS = ["rule", "change", "withdrawal", "request", "chatter", "advice"] as const;

export interface Example {
  text: string;
  label: (typeof LABELS)[number];
  language: string;
}

/** A file's name starts with its language. Each line is a sentence, labelled by the `# label` line above it. */
export function readExamples(): Example[] {
  return readdirSync(FOLDER)
    .sort()
    .flatMap((name) => {
      let label: Example["label"] | undefined;
      return readFileSync(join(FOLDER, name), "utf8")
        .split("\n")
        .flatMap((line, at) => {
          const text = line.trim();
          if (!text) return [];
          const isHeading = text.startsWith("# ");
          if (isHeading) label = LABELS.find((known) => text === `# ${known}`);
          if (!label) throw new Error(`${name}:${at + 1} needs one of these labels: ${LABELS.join(", ")}.`);
          return isHeading ? [] : { text, label, language: name.slice(0, 2) };
        });
    });
}
