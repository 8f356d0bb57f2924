import { z } from "zod";
import type { ATTENTION_KINDS } from "./constants.ts";
import { identifier, method, returns } from "./method.ts";

export type AttentionKind = (typeof ATTENTION_KINDS)[number];

/**
 * - "keep": keeping the rules gives them to the model.
 * - "protect": only protection, or the user in that program, can give them to it.
 */
type AttentionRemedy = "keep" | "protect" | "compact" | "handoff" | "open" | "run-job" | "repair-protection";

export interface AttentionItem {
  /** The same for as long as its subject has this kind of trouble. */
  id: string;
  kind: AttentionKind;
  /** Of the session, the job or the agent. */
  title: string;
  /** In a sentence or two. */
  reason: string;
  remedy: AttentionRemedy;
  /** When its subject was last at work. */
  time?: number;
  key?: string;
  source?: string;
  entryId?: string;
  jobId?: string;
  /** Those that the model lacks. */
  rules?: { id: string; text: string }[];
}

export interface Attention {
  items: AttentionItem[];
  /** How many more there are, which the user has dismissed. */
  dismissedCount: number;
  /** Until the sessions have been looked at once, `items` may lack some. */
  checking: boolean;
  /** The sessions that could not be checked, and why. */
  problems: string[];
  /** Whether the window opens on them. */
  opensFirst: boolean;
}

export const attentionMethods = {
  /** Answers with what is known, and goes on looking. With `wait`, it first takes in all that has been written. */
  "attention.list": method(() => z.strictObject({ wait: z.boolean().optional() }), returns<Attention>()),
  /** Hides an item until it has a new cause, such as another lost rule. */
  "attention.dismiss": method(() => z.strictObject({ id: identifier }), returns<void>()),
  /** Shows a dismissed item again, or with no id, all. */
  "attention.restore": method(() => z.strictObject({ id: identifier.optional() }), returns<void>()),
  /** It holds for every home. */
  "attention.set": method(() => z.strictObject({ opensFirst: z.boolean() }), returns<void>()),
};

/** A session has just lost rules. Each loss is announced once. */
export type RulesLost = { type: "attention.rulesLost"; key: string; title: string; reason: string };

export type AttentionEvent = { type: "attention.changed" } | RulesLost;
