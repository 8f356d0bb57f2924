import { z } from "zod";
import { HANDOFF_TOKENS } from "./constants.ts";
import { identifier, method, returns, sessionParams } from "./method.ts";

const MAX_BRIEF_CHARS = 1_000_000;

/** A brief from which a fresh session can take over. */
export interface Handoff {
  /** Markdown, with secrets masked. */
  text: string;
  /** An estimate. It is above the size asked for only if what the user keeps does not fit. */
  tokens: number;
  /** Some rules in force found no room. */
  lacksRules: boolean;
  fileName: string;
  /** The folder that the session worked in. */
  project?: string;
  /** The programs that can be started from it. */
  programs: { id: string; name: string }[];
}

export interface HandoffCommand {
  /** Where the brief was saved, on the gateway's host. */
  file: string;
  /** For a shell. It names the file, and holds none of its text. */
  command: string;
}

const tokens = z.int().min(HANDOFF_TOKENS.least).max(HANDOFF_TOKENS.most).default(HANDOFF_TOKENS.usual);
const text = z.string().max(MAX_BRIEF_CHARS).regex(/\S/, "The brief is empty.");
const project = z.string().max(4096).optional();

export const handoffMethods = {
  /** It changes nothing, and calls no model. */
  "handoff.write": method(() => sessionParams.extend({ tokens }), returns<Handoff>()),
  /** The same for a transcript file outside any home. */
  "handoff.file": method(() => z.strictObject({ file: z.string().min(1), tokens }), returns<Handoff>()),
  /** Saves a brief in the user's own folder, and gives the command that starts a program with it. */
  "handoff.command": method(() => z.strictObject({ program: identifier, text, project }), returns<HandoffCommand>()),
  /** Starts a session that has the brief and keeps its rules: in the open home, or if we cannot write that, in our own. */
  "handoff.start": method(
    () => z.strictObject({ text, title: z.string().trim().min(1).max(500) }),
    returns<{ home: string; key: string }>(),
  ),
};
