import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isOnPath } from "../../../gateway/runtime/programs.ts";
import { findFreePort } from "../../interop/peers.ts";

const WINDOW = 8192;

export interface ChatMessage {
  role: string;
  content: string;
}

export interface Llama {
  /** Always takes the likeliest token, so that a run can be repeated. */
  complete(messages: ChatMessage[], maxTokens: number): Promise<{ text: string; isCutOff: boolean }>;
  dispose(): Promise<void>;
}

interface Completion {
  choices?: { message: { content: string }; finish_reason: string }[];
  error?: { message: string };
}

/** Starts llama.cpp's server on loopback, on one core. */
export async function startLlama(gguf: string): Promise<Llama> {
  assert.ok(isOnPath("llama-server"), "llama.cpp's llama-server is not on PATH.");
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  const args = ["-m", gguf, "-c", WINDOW, "-np", 1, "-t", 1, "--host", "127.0.0.1", "--port", port];
  const server = spawn("llama-server", args.map(String), { stdio: "ignore" });
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    assert.equal(server.exitCode, null, `llama-server could not load ${gguf}.`);
    await sleep(200);
  }
  return {
    async complete(messages, maxTokens) {
      // fetch gives up after five minutes, and one core can take longer.
      const asking = request(`${url}/v1/chat/completions`, { method: "POST", agent: false });
      asking.end(JSON.stringify({ messages, max_tokens: maxTokens, temperature: 0 }));
      const [response] = await once(asking, "response");
      const { choices: [choice] = [], error } = (await json(response)) as Completion;
      assert.ok(choice, error?.message);
      return { text: choice.message.content, isCutOff: choice.finish_reason === "length" };
    },
    async dispose() {
      if (server.kill()) await once(server, "exit");
    },
  };
}
