/** A conversation whose rules are known. */
export interface Conversation {
  name: string;
  exchanges: Exchange[];
  rules: Rule[];
}

export interface Exchange {
  user: string;
  assistant: string;
}

export interface Rule {
  /** Oldest first. Each version lists the passages that state it, and any one of them is enough. */
  versions: string[][];
  /** The words that withdrew it. */
  withdrawal?: string;
  /** What a reader is asked, and what a right answer holds. */
  quiz?: { question: string; answer: RegExp };
}

export interface Score {
  inForce: number;
  kept: number;
  /** In force, and in the context only in an earlier version. */
  outdated: number;
  withdrawn: number;
  /** Withdrawn, and in the context without its withdrawal. */
  revived: number;
}

export type Verdict = "kept" | "outdated" | "lost" | "revived" | "gone";

export interface Turn {
  isUser: boolean;
  text: string;
}

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });

export function splitSentences(text: string): string[] {
  return Array.from(SENTENCES.segment(text), ({ segment }) => segment.trim()).filter(Boolean);
}

/** Joins each speaker's consecutive turns. What comes before the user's first, or is left unanswered, is dropped. */
export function pairTurns(turns: Turn[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const { isUser, text } of turns) {
    const last = exchanges.at(-1);
    if (isUser && (!last || last.assistant)) exchanges.push({ user: text, assistant: "" });
    else if (last && isUser) last.user += `\n${text}`;
    else if (last) last.assistant += last.assistant ? `\n${text}` : text;
  }
  return exchanges.filter(({ assistant }) => assistant);
}

/** Words must match exactly. Spacing and punctuation may differ, as may the place of each sentence. */
export function judgeRule({ versions, withdrawal }: Rule, context: string): Verdict {
  const words = stripPunctuation(context);
  const holds = (passage: string): boolean =>
    splitSentences(passage).every((sentence) => words.includes(stripPunctuation(sentence)));
  const present = versions.map((passages) => passages.some(holds));
  if (withdrawal) return present.includes(true) && !holds(withdrawal) ? "revived" : "gone";
  if (present.at(-1)) return "kept";
  return present.includes(true) ? "outdated" : "lost";
}

export function scoreVerdicts(verdicts: Verdict[]): Score {
  const count = (...kinds: Verdict[]): number => verdicts.filter((verdict) => kinds.includes(verdict)).length;
  return {
    inForce: count("kept", "outdated", "lost"),
    kept: count("kept"),
    outdated: count("outdated"),
    withdrawn: count("revived", "gone"),
    revived: count("revived"),
  };
}

function stripPunctuation(text: string): string {
  return text.replace(/[^\p{L}\p{M}\p{N}_]+/gu, " ").trim();
}
