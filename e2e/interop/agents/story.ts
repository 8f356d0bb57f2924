import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test as base } from "@playwright/test";
import { type Gateway, openGateway } from "../../../gateway/gateway.ts";
import { startModelServer } from "../../support/model-server.ts";
import { type AgentId, ensureAgent, ensurePeerNode } from "../install.ts";
import type { Agent, AgentOptions } from "./agent.ts";
import { ClaudeCode } from "./claude-code.ts";
import { Codex } from "./codex.ts";
import { Pi } from "./pi.ts";

export { expect } from "@playwright/test";

const DRIVERS = { "claude-code": ClaudeCode, codex: Codex, pi: Pi };
export const AGENT_IDS = Object.keys(DRIVERS) as AgentId[];

interface Fixtures {
  /** The scratch HOME of this story's agents. */
  userDir: string;
  /** Our gateway, in this process, as that user would have it. Codex is on its PATH. */
  gateway: Gateway;
  /** An agent with a model server of its own, configured and not yet started. */
  createAgent<Id extends AgentId>(id: Id, options?: Partial<AgentOptions>): Promise<InstanceType<(typeof DRIVERS)[Id]>>;
}

/** A story with real coding agents, and no window. Whatever it starts is stopped after it. */
export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async userDir({}, use) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "agent-user-")));
    await use(folder);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  },
  async gateway({ userDir }, use) {
    const PATH = [join(ensureAgent("codex"), "..", "..", ".bin"), dirname(ensurePeerNode())].join(delimiter);
    const env = { PATH, HOME: userDir, TIDEMARK_USER_DIR: join(userDir, "tidemark") };
    const gateway = await openGateway({ home: join(userDir, ".tidemark"), env, create: true, withPrograms: true });
    await use(gateway);
    await gateway.close();
  },
  async createAgent({ userDir }, use) {
    const agents: Agent[] = [];
    await use(async (id, options) => {
      const agent = new DRIVERS[id]({ userDir, model: await startModelServer({ window: 1_000_000 }), ...options });
      agents.push(agent);
      return agent as InstanceType<(typeof DRIVERS)[typeof id]>;
    });
    for (const agent of agents) {
      await agent.stop();
      await agent.model.close();
    }
  },
});
