import type { Occasion, ProtectionRun, ProtectionState } from "../../gateway/contract/protect.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import type { Tone } from "../ui/badge.tsx";
import { formatTime } from "../ui/format.ts";

export const STATES: Record<ProtectionState, { title: string; tone: Tone }> = {
  off: { title: "Off", tone: "neutral" },
  waiting: { title: "Not run yet", tone: "neutral" },
  "needs-action": { title: "Needs you", tone: "warning" },
  protected: { title: "Protected", tone: "success" },
  failing: { title: "Failing", tone: "danger" },
};

const OCCASIONS: Record<Occasion, string> = {
  compaction: ", after a compaction",
  reset: ", after a reset",
  edit: ", after your edit",
  start: "",
  turn: "",
};

/** When it ran, and what it gave the model. */
export function describeRun({ time, occasion, text, rules, leftOut, error }: ProtectionRun): string {
  const when = `${formatTime(time)}${OCCASIONS[occasion]}`;
  if (error) return `${when}: the agent went on without it. ${error}`;
  if (!text) return `${when}: there was nothing to add.`;
  const given = rules.length > 0 ? `gave the model ${formatCount(rules.length, "rule")}` : "gave the model its notes";
  return `${when}: ${given}.${leftOut > 0 ? ` No room for ${formatCount(leftOut, "more rule")}.` : ""}`;
}
