import { splitSentences } from "./sentences.ts";

/** A sentence of the owner's that may set a rule or take one back. Plain data, so it can be stored. */
export interface Statement {
  /** An exact part of the message. */
  text: string;
  start: number;
  /** From 0 to 1: how surely and how specifically it is a standing rule. */
  score: number;
  /** It takes something back. */
  withdraws: boolean;
}

const STANDING =
  /\b(always|never|from now on|going forward|prefer|avoid|allergic|can't|don't|do not|must|make sure|whenever|every|selalu|jangan|siempre|nunca|immer|nie|toujours|jamais)\b|以后|不要|必ず|ないで/i;
const WITHDRAWAL = /\b(any ?more|no longer|scratch that|forget (what|that)|take that back|never mind)\b/i;

/** The statements of one message, faint ones included. They depend on no other message. */
export function findStatements(text: string): Statement[] {
  return splitSentences(text).map((sentence) => ({
    ...sentence,
    score: STANDING.test(sentence.text) ? 0.7 : 0.05,
    withdraws: WITHDRAWAL.test(sentence.text),
  }));
}
