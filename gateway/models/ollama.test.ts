import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { ask, listen, openModels } from "../testing/models.ts";

const DONE = { done: true, done_reason: "stop", prompt_eval_count: 12, eval_count: 3 };

/** Like Ollama, it loads a model at 4,096 tokens unless a request to one of its own routes asks for more. */
async function startOllama({ capabilities = ["completion"], lines = [{ message: { content: "OK" } }, DONE] } = {}) {
  const state = { chats: [], loadedWindows: [] };
  const server = createServer(async (incoming, response) => {
    const body = incoming.method === "POST" ? await json(incoming) : {};
    const send = (value, status = 200) => response.writeHead(status).end(JSON.stringify(value));
    if (body.model && body.model !== "qwen") return send({ error: `model '${body.model}' not found` }, 404);
    if (["/api/chat", "/api/generate"].includes(incoming.url)) state.loadedWindows.push(body.options?.num_ctx ?? 4096);
    switch (incoming.url) {
      case "/v1/models":
        return send({ data: [{ id: "qwen" }] });
      case "/api/ps":
        return send({
          models: state.loadedWindows.slice(-1).map((size) => ({ name: "qwen:latest", context_length: size })),
        });
      case "/api/show":
        return send({ capabilities, model_info: { "general.architecture": "qwen3", "qwen3.context_length": 40_960 } });
      case "/api/generate":
        return send({ done: true });
      case "/api/chat":
        state.chats.push(body);
        for (const line of lines) {
          if (line === "hang") return response.on("close", () => Object.assign(state, { aborted: true }));
          if (line === "drop") return response.write("", () => response.destroy());
          response.write(`${JSON.stringify(line)}\n`);
        }
        return response.end();
      default:
        return response.writeHead(404).end("404 page not found");
    }
  });
  const baseUrl = `http://127.0.0.1:${await listen(server)}`;
  const open = (model = {}, defaults = {}) =>
    openModels({
      models: { providers: { ollama: { baseUrl, models: [{ id: "qwen", ...model }] } } },
      agents: { defaults },
    });
  return Object.assign(state, { baseUrl, open });
}

test.each([
  ["config's window", { contextWindow: 32_768 }, {}, [32_768]],
  ["OpenClaw's num_ctx", { contextWindow: 32_768, params: { num_ctx: 16_384 } }, {}, [16_384]],
  ["no more than the model was trained for", { contextWindow: 131_072 }, {}, [40_960]],
  ["no more than the largest context", { contextWindow: 32_768 }, { contextTokens: 8192 }, [8192]],
  ["its own choice when config has none", {}, {}, [4096, 4096]],
])("Ollama runs at %s, which is the window that we count with", async (_, model, defaults, loaded) => {
  const ollama = await startOllama();
  const { model: used } = await ollama.open(model, defaults).complete(["ollama/qwen"], ask());
  expect(ollama.loadedWindows).toEqual(loaded);
  expect(used.window).toBe(loaded[0]);
  expect(ollama.chats[0]).toMatchObject({ truncate: false, options: { num_predict: used.maxOutput } });
});

test("it is asked whether a model sees and thinks, and both cross in its own format with the tools", async () => {
  const call = { function: { name: "read", arguments: { path: "a.txt" } } };
  const ollama = await startOllama({
    capabilities: ["completion", "vision", "thinking", "tools"],
    lines: [
      { message: { thinking: "Hm" } },
      { message: { content: "Voilà" } },
      { message: { tool_calls: [call, call] } },
      DONE,
    ],
  });
  const models = ollama.open();
  const content = [
    { type: "text", text: "Look" },
    { type: "image", mimeType: "image/png", data: "AAAA" },
  ];
  const tools = [{ name: "read", description: "Reads", parameters: { type: "object", properties: {} } }];
  const request = ask(content, { systemPrompt: "Be brief", tools, thinking: "high", maxOutput: 2048 });
  const { message } = await ollama.open({ contextWindow: 16_384 }).complete(["ollama/qwen"], request);
  expect(message).toMatchObject({
    stopReason: "toolUse",
    content: [{ thinking: "Hm" }, { text: "Voilà" }, call.function, call.function],
    usage: { input: 12, output: 3 },
  });
  expect(ollama.chats[0]).toMatchObject({ think: true, tools: [{ function: { name: "read" } }] });

  const results = message.content.slice(2).map(({ id }) => ({
    role: "toolResult",
    toolCallId: id,
    toolName: "read",
    content: [{ type: "text", text: "Hello" }],
  }));
  await models.complete(["ollama/qwen"], {
    ...request,
    thinking: "off",
    messages: [...request.messages, message, ...results],
  });
  const result = { role: "tool", tool_name: "read", content: "Hello" };
  expect(ollama.chats[1]).toMatchObject({
    think: false,
    messages: [
      { role: "system", content: "Be brief" },
      { role: "user", content: "Look", images: ["AAAA"] },
      { role: "assistant", content: "Voilà", thinking: "Hm", tool_calls: [call, call] },
      result,
      result,
    ],
  });
});

test("a model that cannot think is not asked to, whatever config says", async () => {
  const ollama = await startOllama();
  await ollama
    .open({ reasoning: true, contextWindow: 16_384 })
    .complete(["ollama/qwen"], ask("hi", { thinking: "high" }));
  expect(ollama.chats[0].think).toBe(false);
});

test.each([
  [[{ error: "the input length exceeds the context length" }], "overflow"],
  [[{ message: { content: "Half" } }], "unavailable"],
  [[{ message: { content: "Half" } }, "drop"], "unavailable"],
])("a stream that fails is no answer: %j", async (lines, kind) => {
  const models = (await startOllama({ lines })).open();
  await expect(models.complete(["ollama/qwen"], ask(), { retries: 0 })).rejects.toMatchObject({ failure: { kind } });
});

test("stopping closes the request", async () => {
  const ollama = await startOllama({ lines: [{ message: { content: "Half" } }, "hang"] });
  const stop = new AbortController();
  const onProgress = ({ type }) => type === "text" && stop.abort();
  await expect(
    ollama.open().complete(["ollama/qwen"], ask(), { signal: stop.signal, onProgress }),
  ).rejects.toMatchObject({ name: "AbortError" });
  await expect.poll(() => ollama.aborted).toBe(true);
});

test("a model that is not there is to be pulled", async () => {
  await expect((await startOllama()).open().complete(["ollama/other"], ask())).rejects.toThrow("ollama pull other");
});

test("it is recognised under any name, without loading a model", async () => {
  const ollama = await startOllama();
  expect(await openModels({}).handlers["models.discover"]({ baseUrl: ollama.baseUrl })).toMatchObject({
    api: "ollama",
  });
  expect(ollama.loadedWindows).toEqual([]);
});
