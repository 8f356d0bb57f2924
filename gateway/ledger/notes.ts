import {
  isFailedReply,
  isInjectedReply,
  isTyped,
  type Message,
  proseOf,
  type Speech,
  speechOf,
  subjectOf,
  toolCallsOf,
} from "../conversation/message.ts";
import { maskKeys } from "../secrets.ts";
import { elideAt, tailOf } from "../text.ts";
import { FileList } from "./files.ts";
import { findHandoffId } from "./handoff.ts";
import { findIdentifiers } from "./identifiers.ts";
import { type LedgerItem, RANK, valueToItem } from "./item.ts";
import { applyMessage, applyRequest, classifyReply, NO_PROGRESS, type Progress, type Unanswered } from "./progress.ts";
import { REMINDER_LEAD } from "./render.ts";
import { findStatements, type Statement } from "./rules/find-rules.ts";
import { splitSentences } from "./rules/sentences.ts";
import { estimateTokens } from "./wording.ts";

/** A result with more is a listing, not an answer. */
const MAX_IDENTIFIERS_PER_RESULT = 12;
/** In a longer result only opaque values count. */
const LISTING_CHARS = 200;
/** The middle of a longer message is a file or a log, and would only cost time. */
const MAX_MESSAGE_CHARS = 400_000;
const SHORT_ANSWER_TOKENS = 8;
const QUESTION_CHARS = 200;
/** In a busy group, more than this many messages that wait for one reply are not all its requests. */
const MAX_AWAITING = 50;
const YES_OR_NO =
  /^(?:(?:y(?:es|eah|ep|up|a)?|ok(?:ay|e)?|sure|no(?:pe|n)?|nah|go ahead|do it|iya|tidak|s[ií]|vale|ja|nein|oui)(?![\p{L}'])|[好是对不]|はい|いいえ)/iu;

/** A message that a person typed, with what the ledger knows of it. It is never changed, only replaced. */
export interface TypedMessage {
  id: string;
  transcriptId?: string;
  time?: number;
  /** Counts the owner's messages. */
  turn: number;
  /** Empty if only its statements were stored. */
  text: string;
  sender?: string;
  bystander?: boolean;
  attachments?: string[];
  /** For a short answer: what the agent had asked. */
  question?: string;
  maskedKeys?: number;
  unanswered?: Unanswered;
  /** Its sentences that may be rules. Only the owner's messages have any. */
  statements: Statement[];
  /** Those that a summariser quoted as rules. */
  quoted?: Statement[];
}

/** All that `Notes` holds, as plain data. */
export interface NotesData {
  messages: TypedMessage[];
  files: LedgerItem[];
  identifiers: LedgerItem[];
  progress: Progress;
  /** How many messages and files earlier ledgers had no room for, and these notes therefore lack. */
  leftOut: number;
  /** The ids of the briefs that the owner told the agent to take over from. */
  handoffs?: string[];
}

export interface NoteOptions {
  transcriptId?: string;
  /** False passes over the agent's and the tools' identifiers, which are most of the work. */
  identifiers?: boolean;
}

/** What a conversation holds that a ledger could carry, gathered from its original messages, oldest first. */
export class Notes {
  readonly messages: Map<string, TypedMessage>;
  readonly identifiers: Map<string, LedgerItem>;
  files: FileList;
  progress: Progress;
  leftOut: number;
  handoffs: string[];
  #turn: number;

  constructor({ messages = [], files, identifiers = [], progress, leftOut, handoffs = [] }: Partial<NotesData> = {}) {
    this.messages = new Map(messages.map((message) => [message.id, message]));
    this.identifiers = new Map(identifiers.map((item) => [item.text, item]));
    this.files = new FileList(files);
    this.progress = progress ?? NO_PROGRESS;
    this.leftOut = leftOut ?? 0;
    this.handoffs = handoffs;
    this.#turn = messages.at(-1)?.turn ?? 0;
  }

  toJSON(): NotesData {
    const { progress, leftOut, handoffs } = this;
    const [messages, identifiers] = [[...this.messages.values()], [...this.identifiers.values()]];
    return { messages, files: this.files.items, identifiers, progress, leftOut, handoffs };
  }

  copy(): Notes {
    const copy = new Notes({ ...this.toJSON(), files: [] });
    copy.files = this.files.copy();
    return copy;
  }

  add(message: Message, { transcriptId, identifiers = true }: NoteOptions = {}): void {
    // A reply that the model is not sent still says how its turn ended.
    if (message.excluded && message.role !== "assistant") return;
    // A reminder that was sent as the user's message holds nothing that was not said before.
    if (speechOf(message)?.text.startsWith(REMINDER_LEAD)) return;
    this.files.add(message, transcriptId);
    if (message.role === "user" && isTyped(message.speech)) {
      this.#addTyped(message, message.speech, transcriptId);
      return;
    }
    if (message.role === "assistant" && !isInjectedReply(message)) {
      const unanswered = classifyReply(message);
      for (const id of this.progress.awaiting) this.update(id, { unanswered });
    }
    this.progress = applyMessage(this.progress, message);
    for (const [values, rank] of identifiers ? findAgentIdentifiers(message) : [])
      this.#addIdentifiers(values, rank, message.entryId, transcriptId);
  }

  update(id: string, fields: Partial<TypedMessage>): void {
    const message = this.messages.get(id);
    if (message) this.messages.set(id, { ...message, ...fields });
  }

  #addTyped({ entryId: id, time }: Message, speech: Speech, transcriptId: string | undefined): void {
    const { sender, origin, attachments } = speech;
    const { text: masked, count } = maskKeys(speech.text.trim());
    const text = elideAt(" ", masked, MAX_MESSAGE_CHARS);
    if (!text && attachments.length === 0) return;
    const { answered, reply, promptReply, awaiting } = this.progress;
    const handoff = origin === "owner" ? findHandoffId(text) : undefined;
    if (handoff) this.handoffs = [...this.handoffs, handoff];
    const quoted = this.messages.get(id)?.quoted;
    // A message that is read again, from its original, takes its place in the order again.
    this.messages.delete(id);
    this.messages.set(id, {
      id,
      transcriptId,
      time,
      turn: origin === "owner" ? ++this.#turn : this.#turn,
      text,
      sender,
      bystander: origin === "other" || undefined,
      attachments: attachments.length > 0 ? attachments : undefined,
      question: answered ? findQuestion(text, (promptReply ?? reply)?.text ?? "") : undefined,
      maskedKeys: count || undefined,
      unanswered: "waiting",
      statements: origin === "owner" && !handoff ? findStatements(text) : [],
      quoted,
    });
    const waiting = awaiting.filter((other) => this.messages.get(other)?.unanswered === "waiting");
    for (const passed of waiting.splice(0, waiting.length - MAX_AWAITING))
      this.update(passed, { unanswered: undefined });
    this.progress = applyRequest(this.progress, id, waiting);
    this.#addIdentifiers(findIdentifiers(text), origin === "owner" ? RANK.typed : RANK.said, id, transcriptId);
  }

  #addIdentifiers(values: string[], rank: number, entryId: string, transcriptId: string | undefined): void {
    for (const value of values) {
      const known = this.identifiers.get(value);
      if (known && (known.rank ?? RANK.typed) <= rank) continue;
      this.identifiers.set(value, { ...valueToItem("identifier", value, entryId), transcriptId, rank });
    }
  }
}

/** One word that answers no question, such as "wow", tells a reader nothing. */
export function isBareWord({ text, question, attachments }: TypedMessage): boolean {
  return !question && !attachments && /^[^\s/\u2e80-\uffff]{1,12}$/.test(text);
}

/** What a short answer answers: the agent's last question, or for a yes or no, its last words. */
function findQuestion(answer: string, reply: string): string | undefined {
  if (!answer || answer.length > 60 || estimateTokens(answer) > SHORT_ANSWER_TOKENS || /[?？]$/.test(answer))
    return undefined;
  const sentences = splitSentences(reply).map(({ text }) => text);
  const question = sentences.findLast((sentence) => /[?？][*_)"”]*$/.test(sentence));
  const asked = question ?? (YES_OR_NO.test(answer) && /\s/.test(answer) ? sentences.at(-1) : undefined);
  return asked && asked.length > QUESTION_CHARS ? `…${tailOf(asked, QUESTION_CHARS)}` : asked;
}

function findAgentIdentifiers(message: Message): [values: string[], rank: number][] {
  if (message.role === "toolResult" || message.role === "bashExecution") {
    const text = proseOf(message);
    const found = findIdentifiers(text, text.length > LISTING_CHARS);
    return found.length <= MAX_IDENTIFIERS_PER_RESULT ? [[found, RANK.inResult]] : [];
  }
  if (message.role !== "assistant" || isInjectedReply(message) || isFailedReply(message)) return [];
  // The paths in a command line are mostly patterns and fragments.
  const inCalls = toolCallsOf(message).flatMap((call) => findIdentifiers(subjectOf(call), "command" in call.arguments));
  return [
    [findIdentifiers(proseOf(message)), RANK.said],
    [inCalls, RANK.inCall],
  ];
}
