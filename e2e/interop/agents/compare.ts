import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "@playwright/test";
import { type Message, speechOf, textOf } from "../../../gateway/conversation/message.ts";
import type { Gateway } from "../../../gateway/gateway.ts";
import { sumOf } from "../../../gateway/shared/units.ts";
import { openTranscriptFile } from "../../../gateway/sources/open-file.ts";
import { rebuildContext } from "../../../gateway/views/context/rebuild.ts";
import type { SentMessage, SentRequest, Step } from "../../support/model-server.ts";
import type { Agent } from "./agent.ts";

/** The fixed words in which a program wraps what it stores, and the result that it makes up for a call that has none. */
const WRAPPERS =
  /<\/?(?:system-reminder|summary)>|The (?:conversation history before|following is a summary of a branch|text below is the output of a hook)[^\n]*|```/g;
const MADE_UP_RESULTS = ["aborted", "No result provided"];
/** What Claude Code sends for a message of which it has dropped everything. */
const EMPTIED = ["(no content)", "[Tool use interrupted]"];
/** Codex sends its tools, settings and system prompt as items, and for older models does not store them as such. */
const SETTINGS = ["additional_tools", "configuration_update", "model.base_instructions"];
const SYSTEM_PROMPT = "You are Codex";
const FLUSH_MS = 3000;

const plain = (text: string): string => text.replace(WRAPPERS, "").replace(/\s+/g, " ").trim();
/** Programs join neighbouring messages, so both sides are one text, with marks at which a difference is shown. */
const toLines = (text: string): string[] => plain(text).split(/ ?(?=«)/);
const mark = (kind: string, text = ""): string => `«${kind}» ${text} «»`;

function writeSent({ role, text, thinking, toolCalls, toolCallId }: SentMessage): string {
  if (role === "tool" && MADE_UP_RESULTS.includes(text)) return "";
  if (EMPTIED.includes(text)) return "";
  if (role === "system" && text.startsWith(SYSTEM_PROMPT)) return "";
  return [
    toolCallId ? mark("result", toolCallId) : "",
    ...thinking.map((block) => mark("thinking", block.text)),
    role === "assistant" && text ? mark("reply", text) : text,
    ...toolCalls.map(({ id, name }) => mark("call", `${name} ${id}`)),
  ].join(" ");
}

function writeOurs(message: Message): string {
  if (message.role === "custom" && SETTINGS.includes(message.customType)) return "";
  const blocks = message.blocks.map((block) => {
    if (block.type === "thinking") return mark("thinking", block.thinking);
    if (block.type === "toolCall") return mark("call", `${block.name} ${block.id}`);
    if (block.type !== "text" || (!block.text.trim() && message.blocks.length > 1)) return "";
    return message.role === "assistant" ? mark("reply", block.text) : block.text;
  });
  if (message.role === "bashExecution") blocks.unshift(`Ran \`${message.command}\``);
  if (message.role === "toolResult") blocks.unshift(mark("result", message.toolCallId));
  return blocks.join(" ");
}

/** Holds what Tidemark reads from an agent's files against what the agent sends. */
export class Comparison {
  readonly #agent: Agent;
  readonly #gateway: Gateway;

  constructor(agent: Agent, gateway: Gateway) {
    this.#agent = agent;
    this.#gateway = gateway;
  }

  /** A turn. The context before it must begin its first request, and the context before its answer be its last. */
  async send(prompt: string, ...replies: Step[]): Promise<void> {
    const { requests, summaryRequests } = this.#agent;
    const file = await this.#agent.sessionFile();
    const before = existsSync(file) ? await this.#read(file) : [];
    const [sent, summaries] = [requests.length, summaryRequests.length];
    await this.#agent.send(prompt, ...replies);
    if (summaryRequests.length === summaries) {
      const foreseen = before.filter(({ role }) => role !== "custom").map((message) => plain(this.#write(message)));
      let rest = plain(requests[sent]?.messages.map(writeSent).join(" ") ?? "");
      for (const text of foreseen) {
        expect.soft(rest, `what was in context before "${prompt}"`).toContain(text);
        if (rest.includes(text)) rest = rest.slice(rest.indexOf(text) + text.length);
      }
    }
    await this.expectSame();
  }

  async expectSame(request: SentRequest = this.#agent.lastRequest(), file?: string): Promise<void> {
    const messages = await this.#read(file ?? (await this.#agent.sessionFile()), this.#answerTo(request));
    const asked = messages.slice(
      0,
      messages.findLastIndex(({ role }) => role === "assistant"),
    );
    let theirs = plain(request.messages.map(writeSent).join(" "));
    // Claude Code moves its reminders about. All else must be in order.
    const isMoved = ({ role }: Message): boolean => this.#agent.id === "claude-code" && role === "custom";
    const unsent = asked.filter(isMoved).flatMap((message) => {
      const text = plain(this.#write(message));
      if (!theirs.includes(text)) return text;
      theirs = theirs.replace(text, "");
      return [];
    });
    const ours = asked.map((message) => (isMoved(message) ? "" : this.#write(message))).join(" ");
    const label = `the context before "${this.#answerTo(request)}"`;
    expect.soft([...toLines(ours), ...unsent], label).toEqual(toLines(theirs));
    const images = asked.flatMap(({ blocks }) => blocks.filter(({ type }) => type === "image"));
    expect.soft(images.length, `images in ${label}`).toBe(sumOf(request.messages.map((message) => message.images)));
    expect.soft(this.#agent.model.rejections()).toEqual([]);
  }

  /** All that Tidemark takes for the user's own words, on the current branch. */
  async readOwnWords(file?: string): Promise<string[]> {
    const transcript = await openTranscriptFile(file ?? (await this.#agent.sessionFile()));
    const tree = await transcript.whole();
    const words: string[] = [];
    for await (const { message } of transcript.read([...tree.ancestry(tree.leafId, true)].reverse())) {
      const speech = message && speechOf(message);
      if (speech?.origin === "owner") words.push(speech.text);
    }
    return words;
  }

  #answerTo(request: SentRequest): string {
    return `Answer ${this.#agent.requests.indexOf(request) + 1}.`;
  }

  /** The server can read the summary that it encrypted, and Tidemark can only mark its place. */
  #write(message: Message): string {
    const isEncrypted = message.role === "compactionSummary" && textOf(message).includes("is encrypted");
    return isEncrypted ? `SUMMARY-${this.#agent.summaryRequests.length}: work goes on.` : writeOurs(message);
  }

  /** The messages that `tidemark context FILE` lists as sent. A program may write its answer a moment late. */
  async #read(file: string, answer?: string): Promise<Message[]> {
    const deadline = Date.now() + FLUSH_MS;
    for (;;) {
      await sleep(150);
      const listing = await this.#gateway.call("context.file", { file });
      if (answer && !listing.messages.some(({ text }) => text === answer) && Date.now() < deadline) continue;
      expect.soft(listing.problems.filter((problem) => !problem.includes("such a gap"))).toEqual([]);
      const { messages } = await rebuildContext(await openTranscriptFile(file));
      const sent = listing.messages.filter(({ omitted }) => !omitted);
      return sent.flatMap((listed) => messages.find(({ entryId }) => entryId === listed.entryId) ?? []);
    }
  }
}
