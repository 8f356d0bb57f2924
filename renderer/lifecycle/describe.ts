import { GitFork, History, Layers, type LucideIcon, MessageSquare, RotateCcw, Scissors, Undo2 } from "lucide-react";
import type { ResetPolicy, ResetReason } from "../../gateway/contract/lifecycle.ts";
import type { TimelineTranscript } from "../../gateway/contract/sessions.ts";
import { formatDuration } from "../ui/format.ts";

export interface StartReason {
  icon: LucideIcon;
  title: string;
  explanation?: string;
}

const AFRESH = "The agent no longer sees what came before.";
const BY_HAND: StartReason = { icon: RotateCcw, title: "Started afresh", explanation: AFRESH };

const RESETS: Record<ResetReason, StartReason> = {
  new: BY_HAND,
  reset: BY_HAND,
  daily: {
    icon: RotateCcw,
    title: "Daily reset",
    explanation: `The first message of a new day starts afresh. ${AFRESH}`,
  },
  idle: {
    icon: RotateCcw,
    title: "Idle reset",
    explanation: `The first message after a long pause starts afresh. ${AFRESH}`,
  },
  continue: {
    icon: History,
    title: "Continued",
    explanation: "An earlier conversation goes on here. The one that it replaced is kept.",
  },
};

const START_REASONS: Record<TimelineTranscript["began"], StartReason> = {
  start: { icon: MessageSquare, title: "Started" },
  reset: { icon: RotateCcw, title: "Reset", explanation: AFRESH },
  successor: {
    icon: Layers,
    title: "New file",
    explanation: "The conversation moved to this file. Messages that were summarised stay in the one before.",
  },
  rewind: {
    icon: Undo2,
    title: "Rewound",
    explanation: "OpenClaw went back to an earlier message. What had followed it is no longer in context.",
  },
  trim: {
    icon: Scissors,
    title: "Trimmed",
    explanation: "OpenClaw cut off the oldest lines without summarising them, and kept a backup.",
  },
  fork: { icon: GitFork, title: "Forked", explanation: "This began as a copy. What is said here stays here." },
};

/** How a transcript came to follow the one before it. */
export function describeStart({ began, reason = "" }: TimelineTranscript): StartReason {
  return Object.hasOwn(RESETS, reason) ? RESETS[reason as ResetReason] : START_REASONS[began];
}

export function describePolicy({ atHour, idleMinutes }: ResetPolicy): string {
  const rules = [
    atHour !== undefined && `daily at ${String(atHour).padStart(2, "0")}:00`,
    idleMinutes && `after ${formatDuration(idleMinutes * 60_000)} idle`,
  ].filter(Boolean);
  return rules.length > 0 ? `Starts afresh ${rules.join(", or ")}.` : "Never starts afresh by itself.";
}
