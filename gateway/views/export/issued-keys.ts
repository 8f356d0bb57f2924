import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import type { SecretRange } from "../../secrets.ts";

/** No issuer's key is shorter. */
const SHORTEST = 16;
/** The rules make no promise of linear time, so text is given in slices, which overlap by more than a key's length. */
const STEP_CHARS = 6000;
const OVERLAP_CHARS = 1500;

/**
 * Gives a function that finds keys by secretlint's rules, which follow their issuers' formats. The rules are run
 * directly: its engine keeps a timing record of every call, and lets a comment in the text switch rules off.
 */
export function createIssuedKeyFinder(): (text: string) => SecretRange[] {
  let spans: SecretRange[] = [];
  let offset = 0;
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId) => ({ message: "", messageId: String(messageId), data: undefined }),
    report: ({ range: [start, end] }) => void spans.push([offset + start, offset + end]),
    ignore: () => undefined,
  };
  const scanners = rules.filter(({ meta }) => meta.type === "scanner").map((rule) => rule.create(context, {}));
  return (text) => {
    spans = [];
    for (offset = 0; offset + SHORTEST <= text.length; offset += STEP_CHARS) {
      const content = text.slice(offset, offset + STEP_CHARS + OVERLAP_CHARS);
      // With no file name, the rules read the text alone, and at once.
      const source = { content, ext: "" } as SecretLintSourceCode;
      for (const scanner of scanners) void scanner.file?.(source);
    }
    return spans;
  };
}
