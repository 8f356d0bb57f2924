import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Reply, SentRequest } from "../../support/model-server.ts";
import { ensureAgent } from "../install.ts";
import { Agent, type AgentOptions, type ToolCall } from "./agent.ts";
import type { Conversation, Json } from "./conversation.ts";

const HEADLESS = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

export class ClaudeCode extends Agent {
  readonly id = "claude-code";
  readonly home = join(this.userDir, ".claude");
  readonly command: [string] = [join(`${ensureAgent(this.id)}-${process.platform}-${process.arch}`, "claude")];
  protected readonly fullTokens = 190_000;
  protected readonly overflowError = { message: "prompt is too long: 210000 tokens > 200000 maximum" };
  sessionId = randomUUID();
  #openWith = ["--session-id", this.sessionId];
  /** The last line of each turn's answer. */
  readonly #answerIds: string[] = [];

  constructor(options: AgentOptions) {
    super(options);
    Object.assign(this.env, {
      ANTHROPIC_BASE_URL: this.model.url,
      ANTHROPIC_AUTH_TOKEN: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_AUTO_COMPACT_WINDOW: "200000",
      CLAUDE_CODE_TMPDIR: this.env.TMPDIR,
    });
    const allow = ["Bash", "Read", "Write", "Edit", "Agent", "Skill"];
    this.writeSettings("settings.json", { permissions: { allow, defaultMode: "default" } });
  }

  compact(): Promise<void> {
    return this.send("/compact");
  }

  async fork(): Promise<void> {
    const parent = this.sessionId;
    this.sessionId = randomUUID();
    this.#openWith = ["--resume", parent, "--fork-session", "--session-id", this.sessionId];
    await this.resume();
  }

  async rewind(): Promise<void> {
    this.#answerIds.pop();
    this.#openWith.push("--resume-session-at", this.#answerIds.at(-1) ?? "");
    await this.resume();
  }

  async steer(text: string): Promise<void> {
    const program = await this.start();
    program.write({ type: "user", message: { role: "user", content: text } });
    // Input is read in order, so this answer shows that the text is queued.
    await this.control({ subtype: "mcp_status" });
  }

  async interrupt(): Promise<void> {
    await this.control({ subtype: "interrupt" });
  }

  async control(request: Json): Promise<Json> {
    const program = await this.start();
    const id = randomUUID();
    program.write({ type: "control_request", request_id: id, request });
    return (await program.next(({ response }) => response?.request_id === id)).response;
  }

  switchTo(sessionId: string): void {
    this.#openWith = ["--resume", sessionId];
  }

  async sessionFile(): Promise<string> {
    return join(this.home, "projects", this.project.replace(/[^a-z\d]/gi, "-"), `${this.sessionId}.jsonl`);
  }

  shell(command: string): ToolCall {
    return { name: "Bash", arguments: { command } };
  }

  createFile(name: string, content: string): ToolCall {
    return { name: "Write", arguments: { file_path: join(this.project, name), content } };
  }

  protected async open(): Promise<Conversation> {
    const program = this.converse(...HEADLESS, ...this.#openWith);
    this.#openWith = ["--resume", this.sessionId];
    return program;
  }

  protected async runTurn(program: Conversation, content: string): Promise<void> {
    program.write({ type: "user", message: { role: "user", content } });
    // /clear starts another session.
    this.sessionId = (await program.next(({ type }) => type === "result")).session_id;
    this.#openWith = ["--resume", this.sessionId];
    this.#answerIds.push(program.received.findLast(({ type }) => type === "assistant")?.uuid);
  }

  protected asksForSummary({ messages }: SentRequest): boolean {
    return /create a detailed summary/.test(messages.findLast(({ role }) => role === "user")?.text ?? "");
  }

  protected summarise(summary: string): Reply {
    return { text: `<summary>${summary}</summary>` };
  }
}
