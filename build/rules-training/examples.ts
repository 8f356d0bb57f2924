import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProse } from "../../gateway/ledger/rules/prose.ts";

const FOLDER = join(import.meta.dirname, "sentences");
const LABELS = ["rule", "change", "withdrawal", "request", "chatter", "advice"] as const;
const HEADINGS = [...LABELS, "messages"] as const;
const INLINE_LABEL = /\{(rule|change|withdrawal) ([^{}]+)\}/g;

export type Label = (typeof LABELS)[number] | "unlabelled";

/** A message, or one sentence by itself. */
export type Example = { text: string; label: Label }[];

export interface Line {
  heading: (typeof HEADINGS)[number];
  text: string;
}

/** Each line of each file, with the `# heading` above it. */
export function readLines(): Line[] {
  return readdirSync(FOLDER)
    .sort()
    .flatMap((name) => {
      let heading: Line["heading"] | undefined;
      return readFileSync(join(FOLDER, name), "utf8")
        .split("\n")
        .flatMap((line, at) => {
          const text = line.trim();
          if (!text) return [];
          const isHeading = text.startsWith("# ");
          if (isHeading) heading = HEADINGS.find((known) => text === `# ${known}`);
          if (!heading) throw new Error(`${name}:${at + 1} needs one of these headings: ${HEADINGS.join(", ")}.`);
          if (heading === "messages" && /\{(?:rule|change|withdrawal)/.test(text.replace(INLINE_LABEL, "")))
            throw new Error(`${name}:${at + 1} has a label that is not closed.`);
          return isHeading ? [] : { heading, text };
        });
    });
}

/** Under `# messages` a line is a whole message, with labels such as `{rule Dogs stay outside.}`. Elsewhere it is a sentence. */
export function parseExample({ heading, text }: Line): Example {
  if (heading !== "messages") return [{ text, label: heading }];
  const labelled = [...text.matchAll(INLINE_LABEL)];
  return findProse(text.replace(INLINE_LABEL, "$2")).map(({ text: sentence, ownWords }) => {
    const match = labelled.find(([, , words = ""]) => words.includes(sentence) || sentence.includes(words));
    return { text: ownWords, label: LABELS.find((label) => label === match?.[1]) ?? "unlabelled" };
  });
}
