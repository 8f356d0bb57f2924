/** Blocks keep their other stored fields, such as signatures. */
export type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string; thinkingSignature?: string; redacted?: boolean }
  | { type: "toolCall"; id: string; name: string; arguments: Record<string, unknown> }
  | { type: "image"; data: string; mimeType: string }
  | { type: "unknown"; value: unknown };

export type ToolCall = Extract<Block, { type: "toolCall" }>;

/** Who is behind a message in the user's role, and what they typed. */
export interface Speech {
  /** The person whose agent this is, a bystander, only a slash command, or no person's words at all. */
  origin: "owner" | "other" | "command" | "system";
  /** Only the part that was typed: no envelope, directive, document or injected block. For "system", the whole prompt. */
  text: string;
  sender?: string;
  /** What came with it, such as "image" or a document's name. */
  attachments: string[];
  /** For a message that we wrote: what started its turn, such as "person", "cron" or "heartbeat". */
  trigger?: string;
}

/** How a reply ended. "injected": written by the program in the model's place. */
export type Outcome = "finished" | "toolUse" | "length" | "aborted" | "error" | "injected";

export interface FileChange {
  path: string;
  deleted?: boolean;
  /** The call whose success makes it so. Absent: it has already happened. */
  callId?: string;
}

/** What a provider counted for one call. */
export interface Usage {
  /** Everything that was sent, cached or not. */
  prompt: number;
  output: number;
  /** Parts of `prompt`. */
  cacheRead: number;
  cacheWrite: number;
  cost?: number;
  /** The same in every copy of the reply, so that a call is counted once. */
  callId?: string;
  /** The model's window, where the program stores it. */
  window?: number;
  /** Where the counts are summed over several calls: those of the last one, or null if they are not known. */
  lastCall?: CallSize | null;
}

export type CallSize = Pick<Usage, "prompt" | "output">;

/** What tells a provider that a reply, and so the signatures in its blocks, are its own. */
interface Replay {
  api: string;
  provider: string;
  model: string;
  providerThinkingLevel?: string;
}

interface Base {
  entryId: string;
  time?: number;
  blocks: Block[];
  /** Its writer marked it as not for the model. */
  excluded?: boolean;
  /** Its program sends it as it stands, where ours would leave it out: a silent reply, or a part that only thinks. */
  sentAsIs?: boolean;
}

interface UserMessage extends Base {
  role: "user";
  speech: Speech;
}

export interface Reply extends Base {
  role: "assistant";
  outcome: Outcome;
  error?: string;
  /** As "provider/id". */
  model?: string;
  /** Absent where the call failed, or nothing was reported. */
  usage?: Usage;
  changes: FileChange[];
  replay?: Replay;
}

export interface ToolResult extends Base {
  role: "toolResult";
  toolCallId: string;
  toolName: string;
  isError: boolean;
  changes: FileChange[];
}

/** What an entry gives the model, in one shape whichever program stored it. */
export type Message =
  | UserMessage
  | Reply
  | ToolResult
  | (Base & { role: "bashExecution"; command: string; exitCode?: number })
  /** `aboutProgram`: it tells the model of its program's own tools and ways, so it would mislead in any other. */
  | (Base & { role: "custom"; customType: string; hidden: boolean; aboutProgram?: boolean })
  | (Base & { role: "branchSummary" })
  /** `changes` are the files that a program lists beside its summary. */
  | (Base & { role: "compactionSummary"; changes: FileChange[] })
  | (Base & { role: "unknown" });

/** Text for one request, which no transcript holds. */
export function passingNote(text: string): Message {
  return { entryId: "", role: "custom", customType: "note", hidden: true, blocks: [{ type: "text", text }] };
}

export function speechOf(message: Message): Speech | undefined {
  return message.role === "user" ? message.speech : undefined;
}

/** Whether these are a person's words, whoever that is. */
export function isTyped(speech: Speech | undefined): speech is Speech & { origin: "owner" | "other" } {
  return speech?.origin === "owner" || speech?.origin === "other";
}

export function usageOf(message: Message): Usage | undefined {
  return message.role === "assistant" ? message.usage : undefined;
}

/** What a reply's usage says of the size of the context, which a sum over calls does not. */
export function lastCallOf(usage: Usage | undefined): CallSize | undefined {
  return usage?.lastCall === undefined ? usage : (usage.lastCall ?? undefined);
}

export function modelOfReply(message: Message): string | undefined {
  return message.role === "assistant" ? message.model : undefined;
}

export function isFailedReply(message: Message): boolean {
  return message.role === "assistant" && (message.outcome === "error" || message.outcome === "aborted");
}

/** A reply, or a part of one, that only thinks. */
export function isThought({ role, blocks }: Message): boolean {
  return role === "assistant" && blocks.length > 0 && blocks.every(({ type }) => type === "thinking");
}

export function isBlank(blocks: readonly Block[]): boolean {
  return blocks.every((block) => block.type === "text" && !/\S/.test(block.text));
}

export function isInjectedReply(message: Message): boolean {
  return message.role === "assistant" && message.outcome === "injected";
}

/** What was said: the text blocks alone. */
export function proseOf({ blocks }: Message): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** Everything in a message that is text to a model: prose, thinking, tool calls and a shell command. */
export function textOf(message: Message): string {
  const command = message.role === "bashExecution" ? [`$ ${message.command}`] : [];
  return [...command, ...message.blocks.map(textOfBlock)].filter(Boolean).join("\n");
}

function textOfBlock(block: Block): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "thinking":
      return block.thinking;
    case "toolCall":
      return `${block.name} ${JSON.stringify(block.arguments)}`;
    case "image":
      return "[image]";
    case "unknown":
      return "";
  }
}

export function toolCallsOf({ blocks }: Message): ToolCall[] {
  return blocks.filter((block) => block.type === "toolCall");
}

/** The argument that says most about a call: its file, command or query. */
export function subjectOf(call: ToolCall): string {
  const { path, file_path, command, query, pattern, url } = call.arguments;
  const candidates = [command, query, pattern, path, file_path, url, ...Object.values(call.arguments)];
  return candidates.find((value) => typeof value === "string") ?? "";
}

export const SILENT_TOKEN = "NO_REPLY";

/** The token must be a whole word: "no_reply@example.com" and "no_reply.txt" only begin like it. */
export function isSilentText(text: string): boolean {
  return /^\s*NO_REPLY(?:[.,:;!?]{0,8}(?:\s|$)|[—–…。，：！])/iu.test(text);
}

/** A person's own words and attachments, if the message holds other text too, such as an envelope or a reminder. */
export function findTypedPart(message: Message): { text: string; attached: Block[] } | undefined {
  const speech = speechOf(message);
  if (!speech || speech.origin === "system") return undefined;
  // Programs join a message's blocks in different ways.
  if (isSameButForSpaces(speech.text, proseOf(message))) return undefined;
  return { text: speech.text, attached: message.blocks.filter(({ type }) => type !== "text") };
}

/** Copies neither text: removing the spaces from a very long one takes seconds. */
function isSameButForSpaces(one: string, other: string): boolean {
  for (let [here, there] = [0, 0]; here < one.length || there < other.length; ) {
    const isSame = one.charCodeAt(here) === other.charCodeAt(there);
    if (isSame) there++;
    if (isSame || /\s/.test(one.charAt(here))) here++;
    else if (/\s/.test(other.charAt(there))) there++;
    else return false;
  }
  return true;
}
