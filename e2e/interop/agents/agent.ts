import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Finished } from "../../../gateway/testing/shell.ts";
import { finish } from "../../support/finish.ts";
import type { ModelServer, Reply, SentRequest, Step } from "../../support/model-server.ts";
import { type AgentId, ensurePeerNode } from "../install.ts";
import { Conversation } from "./conversation.ts";

export type ToolCall = NonNullable<Reply["tools"]>[number];

export interface AgentOptions {
  /** The program's HOME. Several programs may share one. */
  userDir: string;
  /** Serves this program alone. */
  model: ModelServer;
  env?: Record<string, string>;
  /** Codex only: poses as OpenAI, whose summaries are encrypted. */
  encrypted?: boolean;
  /** Codex only: laid over the parameters of `thread/start`. */
  thread?: Record<string, unknown>;
}

/**
 * A real coding agent, in a scratch user folder, with nothing of our environment and a scripted model.
 * Making one writes its settings and starts nothing. The first prompt starts it.
 */
export abstract class Agent {
  abstract readonly id: AgentId;
  /** The program's own folder, such as `~/.codex`. */
  abstract readonly home: string;
  readonly userDir: string;
  /** The git folder in which it works. */
  readonly project: string;
  readonly model: ModelServer;
  readonly env: Record<string, string>;
  /** The requests of its turns, and of its sub-agents' turns. */
  readonly requests: SentRequest[] = [];
  /** The requests for a summary. The nth is answered with "SUMMARY-n", which holds none of the user's words. */
  readonly summaryRequests: SentRequest[] = [];
  /** The program and its first arguments. */
  abstract readonly command: [string, ...string[]];
  /** Reported usage at which it compacts. */
  protected abstract readonly fullTokens: number;
  protected abstract readonly overflowError: Reply["error"];
  readonly #steps: Step[] = [];
  #running: Conversation | undefined;

  constructor({ userDir, model, env }: AgentOptions) {
    this.userDir = userDir;
    this.model = model;
    this.project = join(userDir, "project");
    const temporary = join(userDir, "tmp");
    const PATH = [dirname(ensurePeerNode()), process.env.PATH].join(delimiter);
    this.env = { PATH, HOME: userDir, USERPROFILE: userDir, TMPDIR: temporary, ...env };
    mkdirSync(temporary, { recursive: true });
    execFileSync("git", ["init", "-q", this.project], { env: this.env });
    model.respond((request) => {
      if (this.asksForSummary(request))
        return this.summarise(`SUMMARY-${this.summaryRequests.push(request)}: work goes on.`, request);
      this.requests.push(request);
      const step = this.#steps.shift() ?? `Answer ${this.requests.length}.`;
      return typeof step === "function" ? step(request) : step;
    });
  }

  /** One whole turn. The model gives `replies` in order, and after them "Answer n." */
  async send(prompt: string, ...replies: Step[]): Promise<void> {
    this.script(...replies);
    await this.runTurn(await this.start(), prompt);
  }

  /** Queues replies. Requests for a summary take none. */
  script(...replies: Step[]): void {
    this.#steps.push(...replies);
  }

  /** Two turns. The first fills the window, so that the program compacts before it sends `prompt`. */
  async sendAfterAutomaticCompaction(prompt: string): Promise<void> {
    await this.send("Fill the window.", { text: "It is full.", usage: { input: this.fullTokens } });
    await this.send(prompt);
  }

  /** A turn that fills the window with a tool call, so that the program compacts before it goes on. */
  sendWithMidTurnCompaction(prompt: string): Promise<void> {
    return this.send(prompt, { tools: [this.shell("echo full")], usage: { input: this.fullTokens } });
  }

  /** A turn whose request the provider refuses as too long. Codex gives it up. The others compact and try again. */
  sendWithOverflow(prompt: string): Promise<void> {
    return this.send(prompt, { error: this.overflowError });
  }

  lastRequest(): SentRequest {
    const request = this.requests.at(-1);
    if (!request) throw new Error(`${this.id} has sent no request. Refused: ${this.model.rejections()}`);
    return request;
  }

  /** Starts the program if it is not running, on its session if it has one. */
  async start(): Promise<Conversation> {
    this.#running ??= await this.open();
    return this.#running;
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    await this.#running?.end(signal);
    this.#running = undefined;
  }

  /** Quits, and opens the same session again. */
  async resume(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Runs the program's command line to its end. */
  cli(...args: string[]): Promise<Finished> {
    const child = this.spawn(args);
    child.stdin.end();
    return finish(child);
  }

  /** Compacts by hand. */
  abstract compact(): Promise<void>;
  /** Goes on in a copy of the session. */
  abstract fork(): Promise<void>;
  /** Takes back the last turn. */
  abstract rewind(): Promise<void>;
  /** Types during a turn. Call it from a scripted reply. */
  abstract steer(text: string): Promise<void>;
  /** Stops the turn. Call it from a scripted reply. */
  abstract interrupt(): Promise<void>;
  /** Where the current session is stored. */
  abstract sessionFile(): Promise<string>;
  /** The next start resumes this session, which was begun some other way. */
  abstract switchTo(sessionId: string): void;
  /** A call of its shell tool, for a scripted reply. */
  abstract shell(command: string): ToolCall;
  /** A call that writes a new file in the project. */
  abstract createFile(name: string, text: string): ToolCall;

  protected abstract open(): Promise<Conversation>;
  protected abstract runTurn(program: Conversation, prompt: string): Promise<void>;
  protected abstract asksForSummary(request: SentRequest): boolean;
  protected abstract summarise(summary: string, request: SentRequest): Reply;

  protected converse(...args: string[]): Conversation {
    return new Conversation(this.spawn(args));
  }

  protected writeSettings(name: string, settings: string | object): void {
    mkdirSync(this.home, { recursive: true });
    writeFileSync(join(this.home, name), typeof settings === "string" ? settings : JSON.stringify(settings, null, 2));
  }

  private spawn(args: string[]): ChildProcessWithoutNullStreams {
    const [program, ...first] = this.command;
    return spawn(program, [...first, ...args], { env: this.env, cwd: this.project });
  }
}
