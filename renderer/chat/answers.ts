import { create } from "zustand";
import type { WireError } from "../../gateway/contract/errors.ts";

/** A command's answer, or why a message failed. */
export type Answer = { command: string; reply: string } | { error: WireError };

/** By the id of the composer's draft. */
export const useAnswers = create<Record<string, Answer | undefined>>(() => ({}));

export function showAnswer(draftId: string, answer: Answer | undefined): void {
  const isCancellation = answer && "error" in answer && answer.error.code === "cancelled";
  useAnswers.setState({ [draftId]: isCancellation ? undefined : answer });
}
