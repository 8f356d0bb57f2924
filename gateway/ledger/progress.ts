import {
  isSilentText,
  type Message,
  proseOf,
  type Reply,
  subjectOf,
  type ToolResult,
  toolCallsOf,
} from "../conversation/message.ts";
import { maskedEnds, previewOf } from "../text.ts";

const MAX_REQUESTS = 5;
const MAX_STEPS = 12;
const MAX_FAILURES = 3;
const QUOTE_CHARS = 8000;
const FAILURE_CHARS = 1500;
/** A failure that this many requests have passed over is no longer what the work is about. */
const FAILURE_TURNS = 10;
/** A prompt of the system's that comes this soon after a tool's result is part of the same turn. */
const SAME_TURN_MS = 60_000;
const IDLE_HEARTBEAT = "HEARTBEAT_OK";
/** Their failure says only that something was not found. */
const READ_ONLY_COMMAND =
  /^(?:ls|cat|head|tail|grep|rg|find|fd|sed|awk|wc|which|test|stat|echo|diff|git (?:log|diff|show|grep))\b/;
/** A pipe hides a command's exit code, so what compilers and test runners print counts too. */
const FAILURE_LINE =
  /\berror(?: TS\d+|\[E\d+\])|:\d+: error\b|^(?:\w*Error(?: \[\w+\])?: |error: |npm (?:ERR!|error)|\s*FAIL(?:ED)?\b|Traceback \()|\b[1-9]\d* failed\b/m;

/** Why a request has no finished reply. */
export type Unanswered = "waiting" | "failed" | "stopped";

export interface Quote {
  entryId: string;
  text: string;
}

interface Step {
  entryId: string;
  callId: string;
  /** The tool and its file or command. */
  text: string;
  /** What counts as the same thing tried again. Absent where a failure would say nothing. */
  attempt?: string;
  isCommand?: boolean;
  result?: "done" | "failed";
}

interface Failure extends Quote {
  step: string;
  attempt: string;
  /** How many requests have come since. */
  age: number;
}

/** Where a conversation stands, as plain data. */
export interface Progress {
  /** The entries of the last request, and of those just before it that got no reply either. */
  requests: string[];
  /** Those that the next reply answers. Empty once a prompt of the system's has taken over. */
  awaiting: string[];
  answered: boolean;
  /** What the agent had said before the first of `requests`. */
  plan?: Quote;
  reply?: Quote;
  /** A prompt of the system's that is being worked on, and the last reply to one. */
  prompt?: Quote;
  promptReply?: Quote;
  steps: Step[];
  failures: Failure[];
  /** When the last message was a tool's result: its time. */
  resultTime?: number;
}

export const NO_PROGRESS: Progress = { requests: [], awaiting: [], answered: true, steps: [], failures: [] };

export function isIdleReply(text: string): boolean {
  return text.trim() === IDLE_HEARTBEAT || isSilentText(text);
}

/** What a reply makes of the requests that it answers. Undefined: it finishes them. */
export function classifyReply(reply: Reply): Unanswered | undefined {
  if (reply.outcome === "aborted") return "stopped";
  if (reply.outcome === "error" || reply.outcome === "length") return "failed";
  return toolCallsOf(reply).length > 0 ? "waiting" : undefined;
}

/** Where things stand after a person's message. `awaiting` are the earlier ones that still wait for a reply. */
export function applyRequest(before: Progress, entryId: string, awaiting: string[]): Progress {
  const failures = before.failures
    .filter(({ age }) => age < FAILURE_TURNS)
    .map((one) => ({ ...one, age: one.age + 1 }));
  const asked = { answered: false, awaiting: [...awaiting, entryId], failures };
  if (before.answered) return { ...asked, requests: [entryId], plan: before.promptReply ?? before.reply, steps: [] };
  const { plan, reply, steps, requests } = before;
  return { ...asked, plan, reply, steps, requests: [...requests, entryId].slice(-MAX_REQUESTS) };
}

/** Where things stand after any other message. */
export function applyMessage(before: Progress, message: Message): Progress {
  const { entryId, time = 0 } = message;
  switch (message.role) {
    case "user": {
      const isSameTurn = before.resultTime !== undefined && time - before.resultTime < SAME_TURN_MS;
      if (message.speech.origin !== "system" || isSameTurn) return before;
      const prompt = { entryId, text: maskedEnds(message.speech.text, QUOTE_CHARS) };
      return { ...before, prompt, awaiting: [], steps: before.answered ? [] : before.steps };
    }
    case "assistant":
      return message.outcome === "injected" ? before : applyReply(before, message);
    case "toolResult":
      return { ...applyToolResult(before, message), resultTime: time };
    case "bashExecution": {
      const step = describeCommand(message.command);
      const done = { entryId, callId: "", ...step, text: `The user ran ${step.text}` };
      return applyOutcome(before, done, message, Boolean(message.exitCode));
    }
    default:
      return before;
  }
}

function applyReply(before: Progress, reply: Reply): Progress {
  const { entryId } = reply;
  const prose = proseOf(reply).trim();
  const said = prose && !isIdleReply(prose) ? { entryId, text: maskedEnds(prose, QUOTE_CHARS) } : undefined;
  const outcome = classifyReply(reply);
  const calls = outcome === "waiting" ? toolCallsOf(reply).slice(-MAX_STEPS) : [];
  const started = calls.map((call): Step => {
    const command = call.arguments.command ?? call.arguments.cmd;
    const step = typeof command === "string" ? describeCommand(command) : { attempt: call.name };
    return { entryId, callId: call.id, ...step, text: previewOf(`${call.name} ${subjectOf(call)}`, 200) };
  });
  const after = { ...before, steps: [...before.steps, ...started].slice(-MAX_STEPS), resultTime: undefined };
  if (before.prompt) {
    const prompt = outcome === "waiting" || outcome === "failed" ? before.prompt : undefined;
    return { ...after, prompt, promptReply: said ?? before.promptReply };
  }
  const finished = !outcome && before.awaiting.length > 0 ? { answered: true, awaiting: [] } : {};
  return { ...after, ...finished, reply: said ?? before.reply };
}

function applyToolResult(before: Progress, result: ToolResult): Progress {
  const step = before.steps.findLast(({ callId }) => callId === result.toolCallId);
  return step ? applyOutcome(before, step, result, result.isError) : before;
}

function applyOutcome(before: Progress, step: Step, result: Message, isError: boolean): Progress {
  const { attempt, isCommand } = step;
  const output = attempt && (isError || isCommand) ? proseOf(result) : "";
  const failed = isError || FAILURE_LINE.test(output);
  const steps = before.steps.map(
    (each): Step => (each === step ? { ...step, result: failed ? "failed" : "done" } : each),
  );
  if (!attempt) return { ...before, steps };
  const others = before.failures.filter((failure) => failure.attempt !== attempt);
  if (!failed) return { ...before, steps, failures: others };
  // A tool's refusal is of the moment, but a broken build stays broken.
  const age = isCommand ? 0 : FAILURE_TURNS;
  const failure = { entryId: result.entryId, step: step.text, attempt, age, text: quoteFailure(output) };
  return { ...before, steps, failures: [...others, failure].slice(-MAX_FAILURES) };
}

/** The same program and task count as one attempt, whatever folder, flags and pipes surround them. */
function describeCommand(command: string): Pick<Step, "text" | "attempt" | "isCommand"> {
  const parts = command.slice(0, 2000).split(/&&|[;\n]/);
  const main = parts.map((part) => part.trim()).findLast((part) => part && !/^(?:cd|echo|sleep)\b/.test(part)) ?? "";
  const words = main.split(/\s*(?:\||\d?>)/)[0]?.split(/\s+/) ?? [];
  const task = words.filter((word) => !word.startsWith("-")).slice(0, words[1] === "run" ? 3 : 2);
  const attempt = main && !READ_ONLY_COMMAND.test(main) ? previewOf(task.join(" ")) : undefined;
  return { text: previewOf(command, 200), attempt, isCommand: true };
}

/** From the first line that tells of the failure: what comes before it is a build's small talk. */
function quoteFailure(output: string): string {
  const at = output.search(FAILURE_LINE);
  return maskedEnds(output.slice(at > 0 ? output.lastIndexOf("\n", at) + 1 : 0).trim(), FAILURE_CHARS);
}
