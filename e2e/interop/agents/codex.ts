import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Reply, SentRequest } from "../../support/model-server.ts";
import { ensureAgent, ensurePeerNode } from "../install.ts";
import { Agent, type AgentOptions, type ToolCall } from "./agent.ts";
import type { Conversation, Json } from "./conversation.ts";

const asksToEncrypt = ({ body }: SentRequest): boolean => body.input.at(-1)?.type === "compaction_trigger";

export class Codex extends Agent {
  readonly id = "codex";
  readonly home = join(this.userDir, ".codex");
  readonly command: [string, string] = [ensurePeerNode(), join(ensureAgent(this.id), "bin", "codex.js")];
  protected readonly fullTokens = 490_000;
  protected readonly overflowError = { message: "Too long.", code: "context_length_exceeded", inStream: true };
  threadId: string | undefined;
  readonly #threadOptions: object | undefined;
  readonly #turnIds: Promise<string>[] = [];

  constructor(options: AgentOptions) {
    super(options);
    this.env.SCRIPTED_KEY = "dummy";
    this.#threadOptions = options.thread;
    this.writeSettings(
      "config.toml",
      `model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false
apps = false

[model_providers.scripted]
name = "${options.encrypted ? "OpenAI" : "Scripted"}"
base_url = "${this.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
    );
  }

  /** Calls its app-server about the current thread. */
  async call(method: string, params: object = {}): Promise<Json> {
    const program = await this.start();
    return ask(program, method, { threadId: this.threadId, ...params });
  }

  /** Calls an app-server that has no thread open, and keeps it running until `isDone` resolves. */
  async callAlone(method: string, params?: object, isDone?: () => Promise<void>): Promise<Json> {
    const program = await this.#startAppServer();
    try {
      const result = await ask(program, method, params);
      await isDone?.();
      return result;
    } finally {
      await program.end();
    }
  }

  /** Makes a call that starts a turn, and waits for the turn's end. */
  async callForTurn(method: string, params: object = {}): Promise<void> {
    const program = await this.start();
    const nextOfThread = (name: string): Promise<Json> =>
      program.next((event) => event.method === name && event.params.threadId === this.threadId);
    const started = nextOfThread("turn/started").then((event) => event.params.turn.id);
    this.#turnIds.push(started);
    await Promise.all([started, nextOfThread("turn/completed"), this.call(method, params)]);
  }

  compact(): Promise<void> {
    return this.callForTurn("thread/compact/start");
  }

  async fork(): Promise<void> {
    this.threadId = (await this.call("thread/fork")).thread.id;
  }

  async rewind(): Promise<void> {
    await this.call("thread/revert", { beforeTurnId: await this.#turnIds.pop() });
  }

  async steer(text: string): Promise<void> {
    await this.call("turn/steer", { input: [{ type: "text", text }], expectedTurnId: await this.#turnIds.at(-1) });
  }

  async interrupt(): Promise<void> {
    await this.call("turn/interrupt", { turnId: await this.#turnIds.at(-1) });
  }

  switchTo(sessionId: string): void {
    this.threadId = sessionId;
  }

  async sessionFile(): Promise<string> {
    return (await this.call("thread/read")).thread.path;
  }

  shell(cmd: string): ToolCall {
    if (this.#callsDirectly()) return { name: "exec_command", arguments: { cmd } };
    return { name: "exec", arguments: `text((await tools.exec_command(${JSON.stringify({ cmd })})).output)` };
  }

  createFile(name: string, text: string): ToolCall {
    const patch = `*** Begin Patch\n*** Add File: ${name}\n${text.replace(/^/gm, "+")}\n*** End Patch\n`;
    if (this.#callsDirectly()) return { name: "apply_patch", arguments: patch };
    return { name: "exec", arguments: `text(await tools.apply_patch(${JSON.stringify(patch)}))` };
  }

  /** Newer models call their tools from a script. */
  #callsDirectly(): boolean {
    return this.requests.at(-1)?.tools.includes("exec_command") === true;
  }

  async #startAppServer(): Promise<Conversation> {
    const program = this.converse("app-server");
    const clientInfo = { name: "interop", version: "1" };
    await ask(program, "initialize", { clientInfo, capabilities: { experimentalApi: true } });
    program.write({ method: "initialized" });
    return program;
  }

  protected async open(): Promise<Conversation> {
    const program = await this.#startAppServer();
    const { thread } = this.threadId
      ? await ask(program, "thread/resume", { threadId: this.threadId })
      : await ask(program, "thread/start", { cwd: this.project, ...this.#threadOptions });
    this.threadId = thread.id;
    return program;
  }

  protected runTurn(_program: Conversation, text: string): Promise<void> {
    return this.callForTurn("turn/start", { input: [{ type: "text", text }] });
  }

  protected asksForSummary(request: SentRequest): boolean {
    return asksToEncrypt(request) || request.last.includes("CONTEXT CHECKPOINT COMPACTION");
  }

  protected summarise(summary: string, request: SentRequest): Reply {
    return asksToEncrypt(request) ? { compaction: summary } : { text: summary };
  }
}

async function ask(program: Conversation, method: string, params?: object): Promise<Json> {
  const id = randomUUID();
  program.write({ id, method, params });
  const { result, error } = await program.next((answer) => answer.id === id);
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}
