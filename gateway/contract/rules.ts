import { z } from "zod";
import { MAX_RULE_CHARS, RULE_SCOPES } from "./constants.ts";
import { identifier, method, returns, sessionParams } from "./method.ts";

export type RuleScope = (typeof RULE_SCOPES)[number];

/** Something that the user means to hold from now on, in their own words. */
export interface Rule {
  id: string;
  text: string;
  /** The message that it came from, where that is one of this session's. */
  entryId?: string;
  transcriptId?: string;
  time?: number;
  /** "message": a whole message or a value that the user keeps. */
  kind: "rule" | "message";
  scope: RuleScope;
  /** The user chose it, so it never gives way. Otherwise Tidemark found it. */
  kept: boolean;
  /** The model has it word for word now. */
  inContext: boolean;
  /** Where it has not: the summary's sentence that seems to say it in other words. */
  rewordedAs?: string;
  /** Later words of the user's that may change it. */
  revisions: string[];
  /** One of those seems to set the same thing anew, so it is no alarm if the model lacks this one. */
  overtaken?: boolean;
}

export interface FormerRule extends Rule {
  ended: "replaced" | "withdrawn" | "retired";
}

export interface RuleList {
  /** Those in force, oldest first. */
  rules: Rule[];
  /** The newest 200 sentences that may be rules. Keeping one makes it a rule. */
  possible: Rule[];
  /** The newest 200 that are no longer in force. */
  former: FormerRule[];
  /** The scopes that this session's rules can be kept for. */
  scopes: RuleScope[];
  /** Whether Tidemark can put a rule into this session's context. If not, its own program must be asked to. */
  delivers: boolean;
  /** The context's summary cannot be read, so it may hold a rule that is not `inContext`. */
  encrypted?: boolean;
}

const text = z.string().trim().min(1).max(MAX_RULE_CHARS);
const scope = z.enum(RULE_SCOPES);
const ruleParams = sessionParams.extend({ id: identifier });

export const ruleMethods = {
  "rules.list": method(() => sessionParams, returns<RuleList>()),
  /** The same for a transcript file outside any home. */
  "rules.file": method(() => z.strictObject({ file: z.string().min(1) }), returns<RuleList>()),
  /** Adds a rule, and keeps it. */
  "rules.add": method(() => sessionParams.extend({ text, scope: scope.default("session") }), returns<{ id: string }>()),
  /** Keeps a rule, also a former one, for exactly this scope. With `text`, that wording takes its place. */
  "rules.keep": method(
    () => ruleParams.extend({ scope: scope.optional(), text: text.optional() }),
    returns<{ id: string }>(),
  ),
  /** Stops keeping a rule. One that was found in this session stays in force, as any other. */
  "rules.release": method(() => ruleParams, returns<void>()),
  /** Ends a rule wherever it is kept, and tells the model so if it has it. */
  "rules.retire": method(() => ruleParams, returns<void>()),
};

export type RuleEvent = { type: "rules.changed" };
