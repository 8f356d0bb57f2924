import { z } from "zod";
import { identifier, method, noParams, returns, sessionParams } from "./method.ts";

/**
 * - "waiting": installed, but not yet seen to run.
 * - "needs-action": installed, but the program will not run it until the user does what `detail` says.
 * - "protected": its last run went well.
 * - "failing": its last run did not.
 */
export type ProtectionState = "off" | "waiting" | "needs-action" | "protected" | "failing";

/** Why it ran. "start" is a new or resumed session, and "turn" any other request. */
export type Occasion = "compaction" | "reset" | "start" | "edit" | "turn";

/** One run of our code inside an agent, as that code recorded it. */
export interface ProtectionRun {
  time: number;
  /** The session's key. */
  key: string;
  occasion: Occasion;
  /** The compaction that its text follows, where that was known. */
  compactionId?: string;
  /** What it gave the model. Empty if there was nothing to give. */
  text: string;
  /** The rules and kept messages in that text. */
  rules: { id: string; text: string }[];
  /** How many more found no room. */
  leftOut: number;
  /** Why the agent went on without it. */
  error?: string;
}

export interface AgentProtection {
  /** The id of its source. */
  id: string;
  name: string;
  /** Whether the program has been used on this machine. */
  found: boolean;
  state: ProtectionState;
  /** In sentences: what the user must do, what failed, or why it cannot be switched on. */
  detail?: string;
  lastRun?: ProtectionRun;
  /** The last run that gave the model something. */
  lastDelivery?: ProtectionRun;
  /** The last run that failed, even if others have gone well since. */
  lastFailure?: ProtectionRun;
}

export interface PlannedChange {
  action: "create" | "edit" | "delete" | "run";
  /** A path, or for "run" the whole command. */
  target: string;
  /** What it is for, in a sentence. */
  purpose: string;
  /** The exact text that is added or removed. Never the rest of the file, which may hold secrets. */
  added?: string;
  removed?: string;
}

export interface ProtectionPlan {
  id: string;
  name: string;
  on: boolean;
  /** Empty if all is already so. */
  changes: PlannedChange[];
  /** What else the user should know, or must do afterwards. */
  notes: string[];
  /** Why it cannot be done. `protect.set` then fails with this. */
  obstacle?: string;
}

export interface SessionProtection {
  /** Absent if the session's program cannot be protected, as when Tidemark itself holds the conversation. */
  agent?: AgentProtection;
  /** In this session, oldest first. Only the latest are kept. */
  runs: ProtectionRun[];
}

const switchParams = z.strictObject({ id: identifier, on: z.boolean() });

export const protectMethods = {
  "protect.list": method(() => noParams, returns<AgentProtection[]>()),
  "protect.session": method(() => sessionParams, returns<SessionProtection>()),
  /** Exactly what `protect.set` would change. It changes nothing. */
  "protect.plan": method(() => switchParams, returns<ProtectionPlan>()),
  /** Stands for the user's consent to the plan. It can be repeated. */
  "protect.set": method(() => switchParams, returns<AgentProtection>()),
};

export type ProtectEvent = { type: "protect.changed" };
