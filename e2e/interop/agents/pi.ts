import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Reply, SentRequest } from "../../support/model-server.ts";
import { ensureAgent, ensurePeerNode } from "../install.ts";
import { Agent, type AgentOptions, type ToolCall } from "./agent.ts";
import type { Conversation, Json } from "./conversation.ts";

/** pi's own protocol cannot move in the tree, which its terminal's /tree does. */
const REWIND_EXTENSION = `export default (pi) => pi.registerCommand("rewind", {
  async handler(args, ctx) {
    const prompt = ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user");
    await ctx.navigateTree(prompt.id, { summarize: args === "summarize" });
  },
});`;

export class Pi extends Agent {
  readonly id = "pi";
  readonly home = join(this.userDir, ".pi", "agent");
  readonly command: [string, string] = [ensurePeerNode(), join(ensureAgent(this.id), "dist", "bundle", "cli.js")];
  protected readonly fullTokens = 190_000;
  protected readonly overflowError = { message: "prompt is too long: 210000 tokens > 200000 maximum" };
  #file: string | undefined;

  constructor(options: AgentOptions) {
    super(options);
    this.env.PI_OFFLINE = "1";
    const scripted = this.model.provider({ format: "anthropic", ids: ["scripted-1", "scripted-2"], window: 200_000 });
    this.writeSettings("models.json", { providers: { scripted } });
    const compaction = { keepRecentTokens: 12 };
    this.writeSettings("settings.json", { defaultProvider: "scripted", defaultModel: "scripted-1", compaction });
    this.writeSettings("rewind.js", REWIND_EXTENSION);
  }

  async call(type: string, fields: object = {}): Promise<Json> {
    const program = await this.start();
    const id = randomUUID();
    program.write({ id, type, ...fields });
    const { success, error, data } = await program.next((answer) => answer.id === id && answer.type === "response");
    if (!success) throw new Error(`${type}: ${error}`);
    return data;
  }

  async compact(): Promise<void> {
    await this.call("compact");
  }

  async fork(): Promise<void> {
    await this.call("clone");
  }

  async rewind(summarize = false): Promise<void> {
    await this.call("prompt", { message: summarize ? "/rewind summarize" : "/rewind" });
  }

  async steer(message: string): Promise<void> {
    await this.call("steer", { message });
  }

  async interrupt(): Promise<void> {
    await this.call("abort");
  }

  switchTo(sessionId: string): void {
    this.#file = sessionId;
  }

  async sessionFile(): Promise<string> {
    const file: string = (await this.call("get_state")).sessionFile;
    this.#file = file;
    return file;
  }

  shell(command: string): ToolCall {
    return { name: "bash", arguments: { command } };
  }

  createFile(path: string, content: string): ToolCall {
    return { name: "write", arguments: { path, content } };
  }

  protected async open(): Promise<Conversation> {
    const session = this.#file ? ["--session", this.#file] : [];
    return this.converse("--mode", "rpc", "--extension", join(this.home, "rewind.js"), ...session);
  }

  protected async runTurn(program: Conversation, message: string): Promise<void> {
    await this.sessionFile();
    await Promise.all([program.next(({ type }) => type === "agent_settled"), this.call("prompt", { message })]);
  }

  protected asksForSummary({ system }: SentRequest): boolean {
    return system.includes("context summarization assistant");
  }

  protected summarise(text: string): Reply {
    return { text };
  }
}
