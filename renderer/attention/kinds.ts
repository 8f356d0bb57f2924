import { CalendarX, CircleAlert, Gauge, ListX, type LucideIcon, ShieldOff } from "lucide-react";
import type { AttentionKind } from "../../gateway/contract/attention.ts";

interface KindDisplay {
  heading: string;
  /** On a session's row. */
  mark: string;
  icon: LucideIcon;
  colour: string;
}

export const KINDS: Record<AttentionKind, KindDisplay> = {
  protection: { heading: "Protection has stopped", mark: "Not protected", icon: ShieldOff, colour: "text-danger" },
  rules: { heading: "Rules missing", mark: "Rules missing", icon: ListX, colour: "text-warning" },
  turn: { heading: "Failed turns", mark: "The last turn failed", icon: CircleAlert, colour: "text-danger" },
  job: { heading: "Failed jobs", mark: "The last run failed", icon: CalendarX, colour: "text-danger" },
  full: { heading: "Nearly full", mark: "Nearly full", icon: Gauge, colour: "text-warning" },
};
