import type { RuleScope } from "../../gateway/contract/rules.ts";

/** Each follows "Keep" or "Kept". */
export const SCOPE_NAMES: Record<RuleScope, string> = {
  session: "for this session",
  agent: "for this agent",
  project: "for this project",
  everywhere: "everywhere",
};

export const SCOPE_HINTS: Record<RuleScope, string> = {
  session: "In every request, until you start afresh with /new",
  agent: "In all of its sessions, group chats too",
  project: "In every session in this folder",
  everywhere: "In every session of every agent",
};
