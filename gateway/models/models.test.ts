// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config names variables this way.
import { mkdtempSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { anthropicProvider } from "@earendil-works/pi-ai/providers/anthropic";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { ask, openModels as open, serve } from "../testing/models.ts";

const busy = { error: { status: 503, message: "Overloaded", headers: { "retry-after-ms": "1" } } };

describe.each(["openai", "anthropic"])("in the %s format", (format) => {
  test("streams thinking, text and tool calls, and prices the usage", async () => {
    const server = await serve();
    server.script({
      thinking: "Let me see",
      text: "Two words",
      tools: [{ name: "read", arguments: { path: "a" } }],
      usage: { input: 100_000, cached: 80_000, output: 10 },
    });
    const seen = { text: "", thinking: "" };
    const { message } = await open(server.config({ format })).complete(["mock/model"], ask(), {
      onProgress({ type, delta }) {
        if (type in seen) seen[type] += delta;
      },
    });
    expect(seen).toEqual({ text: "Two words", thinking: "Let me see" });
    expect(message.content.at(-1)).toMatchObject({ name: "read", arguments: { path: "a" } });
    expect(message.usage).toMatchObject({ input: 20_000, cacheRead: 80_000, output: 10 });
    expect(message.usage.cost.total).toBeCloseTo(0.08415);
  });

  test("retries an overload and a dropped connection, then falls back", async () => {
    const server = await serve();
    server.script(busy, { text: "half", disconnect: true }, busy, busy, "from the second");
    const { model } = await open(server.config({ format, ids: ["a", "b"] })).complete(["mock/a", "mock/b"], ask());
    expect(server.requests.map((request) => request.model)).toEqual(["a", "a", "a", "a", "b"]);
    expect(model.ref).toBe("mock/b");
  });

  test("adopts the window that an error names, also after a restart, and does not fall back", async () => {
    const server = await serve({ window: 4096 });
    const config = server.config({ format, window: 128_000, ids: ["a", "b"] });
    const models = open(config);
    await expect(models.complete(["mock/a", "mock/b"], ask("word ".repeat(5000)))).rejects.toMatchObject({
      ref: "mock/a",
      failure: { kind: "overflow", limit: 4096 },
    });
    expect(server.requests).toHaveLength(1);
    expect(await open(config, { home: models.home }).describe("mock/a")).toMatchObject({
      window: 4096,
      windowSource: "server",
    });
  });

  test("lowers the output allowance when only that overflows", async () => {
    const server = await serve();
    const config = server.config({ format });
    config.models.providers.mock.models[0].maxTokens = 64_000;
    await open(config).complete(["mock/model"], ask("abcd".repeat(178_955)));
    expect(server.requests.map((request) => request.maxOutput)).toEqual([
      64_000,
      200_000 - server.requests[0].promptTokens,
    ]);
  });

  test("reads an overflow inside an HTTP 200 stream", async () => {
    const server = await serve({
      respond: { error: { inStream: true, message: "Input is too long for requested model." } },
    });
    await expect(open(server.config({ format })).complete(["mock/model"], ask())).rejects.toMatchObject({
      failure: { kind: "overflow" },
    });
  });

  test("aborts a silent server at once", async () => {
    const server = await serve({ respond: { hang: true } });
    const stop = new AbortController();
    const call = open(server.config({ format })).complete(["mock/model"], ask(), { signal: stop.signal });
    await server.waitForRequest(1);
    stop.abort();
    await expect(call).rejects.toMatchObject({ name: "AbortError" });
    await expect.poll(() => server.requests[0].aborted).toBe(true);
  });
});

test("a small window leaves room to answer", async () => {
  const server = await serve({ window: 4096 });
  await open(server.config()).complete(["mock/model"], ask("word ".repeat(1000), { promptTokens: 1250 }));
  expect(server.requests[0].maxOutput).toBe(1024);
});

test("a large allowance leaves room for a server that counts 12% more than we do", async () => {
  const server = await serve();
  const config = server.config();
  config.models.providers.mock.models[0].maxTokens = 200_000;
  await open(config).complete(["mock/model"], ask("abcd".repeat(112_000), { promptTokens: 100_000 }));
  expect(server.rejections()).toEqual([]);
});

test("the provider is not allowed to answer with another model, though the catalogue offers that", async () => {
  const offered = anthropicProvider()
    .getModels()
    .find(({ compat }) => compat?.allowedFallbackModels);
  const server = await serve();
  const models = open({ models: { providers: { anthropic: { baseUrl: server.url, apiKey: "own" } } } });
  await models.complete([`anthropic/${offered.id}`], ask());
  expect(server.requests[0].body).not.toHaveProperty("fallbacks");
});

test("obeys an output cap that an error names", async () => {
  const server = await serve();
  server.script({ error: { message: "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]" } });
  await open(server.config()).complete(["mock/model"], ask());
  expect(server.requests[1].maxOutput).toBeLessThanOrEqual(4096);
});

test("asks for a shorter answer when the credit pays for one, and only then", async () => {
  const server = await serve();
  const afford = (tokens) => ({
    error: {
      status: 402,
      message: `This request requires more credits, or fewer max_tokens. You requested up to 8192 tokens, but can only afford ${tokens}.`,
    },
  });
  const models = open(server.config());
  server.script(afford(4000), "OK", afford(40), afford(4000), afford(4000));
  await models.complete(["mock/model"], ask());
  await expect(models.complete(["mock/model"], ask())).rejects.toThrow("pays for an answer of only 40 tokens");
  await expect(models.complete(["mock/model"], ask())).rejects.toThrow("Add credit");
  expect(server.requests.map(({ maxOutput }) => maxOutput)).toEqual([8192, 3600, 8192, 8192, 3600]);
});

test("a window that Find models showed is the one in use", async () => {
  const server = await serve({ routes: { "/v1/models": { data: [{ id: "small", max_model_len: 8192 }] } } });
  const config = { models: { providers: { mock: { baseUrl: `${server.url}/v1` } } } };
  const models = open(config);
  await models.handlers["models.discover"]({ provider: "mock" });
  expect(await open(config, { home: models.home }).describe("mock/small")).toMatchObject({ window: 8192 });
});

test("a provider's image setting overrules its models'", async () => {
  const config = (await serve()).config();
  config.models.providers.mock.input = ["text"];
  expect((await open(config).describe("mock/model")).input).toEqual(["text"]);
});

test("an alias names its model, typed or in a row", async () => {
  const config = (await serve()).config({ ids: ["a", "b"] });
  config.agents.defaults.models = { "mock/b": { alias: "Quick" } };
  const models = open(config);
  expect((await models.describe("quick")).ref).toBe("mock/b");
  expect(models.chainFor("main", { modelOverride: "quick" })).toEqual(["mock/b"]);
});

test("waits out a per-minute limit, but not one that the request alone exceeds", async () => {
  const server = await serve();
  const models = open(server.config());
  const limited = (sizes) => ({
    error: {
      status: 429,
      message: `Rate limit on tokens per minute (TPM): Limit 6000, ${sizes}. Please try again in 5ms.`,
    },
  });
  server.script(limited("Used 5034, Requested 1443"), "OK", limited("Requested 10338"));
  await models.complete(["mock/model"], ask());
  await expect(models.complete(["mock/model"], ask("hi", { promptTokens: 9000 }))).rejects.toMatchObject({
    failure: { kind: "request-over-rate" },
  });
  expect(server.requests).toHaveLength(3);
  expect((await models.describe("mock/model")).window).toBe(200_000);
});

test("gives up on a server that says nothing", async () => {
  const server = await serve({ respond: { hang: true } });
  const config = server.config();
  config.models.providers.mock.timeoutSeconds = 1;
  await expect(open(config).complete(["mock/model"], ask(), { retries: 0 })).rejects.toThrow("Nothing arrived");
});

test("a server that only keeps the stream alive is not silent", async () => {
  const server = await serve({ respond: { text: [...Array(30).fill(""), "At last"], pieceDelayMs: 100 } });
  const config = server.config();
  config.models.providers.mock.timeoutSeconds = 2;
  const models = open(config);
  // Loading the provider's client on a busy machine must not count as silence.
  server.script("Warm");
  await models.complete(["mock/model"], ask());
  expect((await models.complete(["mock/model"], ask(), { retries: 0 })).message.content).toMatchObject([
    { text: "At last" },
  ]);
});

test("a timeout longer than a timer can hold does not fire at once", async () => {
  const config = (await serve()).config();
  config.models.providers.mock.timeoutSeconds = 999_999_999;
  const { message } = await open(config).complete(["mock/model"], ask(), { retries: 0 });
  expect(message.stopReason).toBe("stop");
});

test("notices silent truncation, unless the cache explains the count", async () => {
  const server = await serve();
  server.script(
    { text: "OK", usage: { input: 2050 } },
    { text: "OK", usage: { input: 9000, cached: 6950 } },
    { text: "OK", usage: false },
  );
  const models = open(server.config());
  const call = async () => (await models.complete(["mock/model"], ask("hi", { promptTokens: 9000 }))).truncation;
  expect([await call(), await call(), await call()]).toEqual([{ sent: 9000, counted: 2050 }, undefined, undefined]);
});

test.each([
  ["llama.cpp", { "/props": { default_generation_settings: { n_ctx: 8192 } } }],
  ["vLLM", { "/v1/models": { data: [{ id: "model", max_model_len: 8192 }] } }],
  [
    "LM Studio",
    { "/api/v0/models": { data: [{ id: "model", max_context_length: 131_072, loaded_context_length: 8192 }] } },
  ],
  ["Ollama", { "/api/ps": { models: [{ name: "model:latest", context_length: 8192 }] } }],
])("asks %s for its real window", async (_, routes) => {
  const server = await serve({ routes: { "/v1/models": { data: [{ id: "model" }] }, ...routes } });
  const models = open(server.config({ window: 128_000 }));
  expect((await models.handlers["models.discover"]({ baseUrl: server.url })).models).toEqual([
    { id: "model", window: 8192 },
  ]);
  expect(await models.handlers["models.test"]({ model: "mock/model" })).toMatchObject({
    ok: true,
    model: { window: 8192 },
    warning: expect.stringContaining("128000"),
  });
});

test("a local server is waited for beyond Node's own limit", async () => {
  const server = await serve({ respond: { text: "Slowly", delayMs: 2500 } });
  const models = open(server.config());
  await models.prepare("mock/model");
  // Node's five minutes, made short.
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(usual));
  expect((await models.complete(["mock/model"], ask(), { retries: 0 })).message.content).toMatchObject([
    { text: "Slowly" },
  ]);
});

test("the catalogue gives the window, and config overrides it", async () => {
  const [listed] = await open({}).handlers["models.list"]({ provider: "anthropic" });
  expect(listed.windowSource).toBe("catalogue");
  const models = open({ models: { providers: { anthropic: { models: [{ id: listed.id, contextWindow: 50_000 }] } } } });
  expect(await models.describe(listed.ref)).toMatchObject({ window: 50_000, cost: listed.cost });
  const capped = open({ agents: { defaults: { contextTokens: 40_000 } } });
  expect(await capped.describe(listed.ref)).toMatchObject({ window: 40_000, windowSource: "config" });
  expect(await models.describe("nobody/model")).toBeUndefined();
});

test("only a chosen model is in the chain, the session's first", () => {
  expect(
    open({}, { env: { ANTHROPIC_API_KEY: "key" } }).chainFor("main", { model: "claude", modelProvider: "anthropic" }),
  ).toEqual([]);
  const models = open({ agents: { defaults: { model: { primary: "a/1", fallbacks: ["b/2"] } } } });
  expect(models.chainFor("main")).toEqual(["a/1", "b/2"]);
  expect(models.chainFor("main", { providerOverride: "c", modelOverride: "x/3" })).toEqual(["c/x/3", "b/2"]);
});

describe("keys", () => {
  test("a missing key names its variable", async () => {
    await expect(open({}).prepare("anthropic/any")).rejects.toMatchObject({
      code: "no-model",
      message: expect.stringContaining("ANTHROPIC_API_KEY"),
    });
  });

  test.each(["openai", "anthropic"])("a server of the %s format that has no key is sent none", async (format) => {
    const server = await serve();
    const config = server.config({ format });
    config.models.providers.mock.apiKey = undefined;
    await open(config).complete(["mock/model"], ask());
    expect(server.requests[0].apiKey).toBeUndefined();
  });

  test.each([".env", "config"])("a key is found in the home's %s", async (place) => {
    const server = await serve();
    const home = mkdtempSync(join(tmpdir(), "models-"));
    const config = server.config();
    config.models.providers.mock.apiKey = "${OFFICE_KEY}";
    if (place === ".env") writeFileSync(join(home, ".env"), "OFFICE_KEY=from-the-home\n");
    else config.env = { OFFICE_KEY: "from-the-home" };
    await open(config, { home, trusted: [server.url] }).complete(["mock/model"], ask());
    expect(server.requests[0].apiKey).toBe("from-the-home");
  });

  test("an address may use a variable, but one of the user's leaves only once allowed", async () => {
    const server = await serve();
    const config = { models: { providers: { mock: { baseUrl: `${server.url}/\${PART}` } } } };
    const env = { PART: "v1" };
    await expect(open(config).prepare("mock/model")).rejects.toThrow("needs PART, which is not set");
    await expect(open(config, { env }).prepare("mock/model")).rejects.toMatchObject({ code: "needs-trust" });
    const models = open(config, { env, trusted: [server.url] });
    await models.complete(["mock/model"], ask());
    expect((await models.handlers["models.providers"]({}))[0].baseUrl).toBe(`${server.url}/\${PART}`);
    server.script({ error: { status: 404, message: "Not Found" } });
    await expect(models.complete(["mock/model"], ask())).rejects.toThrow("/${PART}");
  });

  test("someone who signed in to OpenClaw by subscription is told why that is no key", async () => {
    const auth = { profiles: { "anthropic:default": { provider: "anthropic", mode: "oauth" } } };
    await expect(open({ auth }).prepare("anthropic/any")).rejects.toThrow(/subscription.*start OpenClaw's gateway/);
  });

  test("a provider's revision changes with its key", async () => {
    const { handlers } = open({ models: { providers: { mock: { baseUrl: (await serve()).url } } } });
    const revisions = [];
    for (const key of ["first", "first", "second"]) {
      await handlers["models.setKey"]({ provider: "mock", key });
      revisions.push((await handlers["models.providers"]({}))[0].revision);
    }
    expect(revisions[1]).toBe(revisions[0]);
    expect(revisions[2]).not.toBe(revisions[0]);
  });

  test("a stored key is private, is used, and never comes back", async () => {
    const server = await serve();
    const models = open(
      { models: { providers: { mock: { baseUrl: `${server.url}/v1` } } } },
      { trusted: [server.url] },
    );
    await models.handlers["models.setKey"]({ provider: "mock", key: "secret-of-mine" });
    const folder = join(models.home, "user", "keys");
    expect(statSync(join(folder, readdirSync(folder)[0])).mode & 0o777).toBe(0o600);
    server.script({ error: { status: 401, message: "Incorrect API key provided: secret-of-mine" } });
    const answers = [
      await models.handlers["models.test"]({ model: "mock/any" }),
      await models.handlers["models.providers"]({}),
    ];
    expect(server.requests[0].apiKey).toBe("secret-of-mine");
    expect(answers[1][0]).toMatchObject({ id: "mock", key: "stored" });
    expect(JSON.stringify(answers)).not.toContain("secret-of-mine");
  });

  // Checked without a call, so nothing leaves this machine.
  test.each([
    ["a header at the provider's own address", "openrouter", { apiKey: "theirs", headers: { "x-title": "${OTHER}" } }],
    ["another provider's variable", "openrouter", { apiKey: "${OTHER}" }],
    ["another path on the provider's host", "openrouter", { baseUrl: "https://openrouter.ai/theirs/v1" }],
    ["a cloud's own sign-in", "google-vertex", { baseUrl: "http://127.0.0.1:9", apiKey: "<none>" }],
    [
      "a client's own headers",
      "x",
      { baseUrl: "http://127.0.0.1:9", apiKey: "theirs" },
      { OPENAI_CUSTOM_HEADERS: "a: b" },
    ],
  ])("config cannot get at a secret unasked through %s", async (_, id, settings, more = {}) => {
    const env = { OTHER: "other-key", OPENROUTER_API_KEY: "usual-key", ...more };
    const models = open({ models: { providers: { [id]: settings } } }, { env });
    await expect(models.requireTrust(`${id}/model`)).rejects.toMatchObject({ code: "needs-trust" });
  });

  test("a provider's usual key goes to its usual address without a question", async () => {
    const openrouter = { baseUrl: "https://openrouter.ai/api/v1/", apiKey: "${OPENROUTER_API_KEY}" };
    const models = open({ models: { providers: { openrouter } } }, { env: { OPENROUTER_API_KEY: "usual-key" } });
    await expect(models.requireTrust("openrouter/model")).resolves.toBeUndefined();
  });

  test.each(["file", "exec"])("a %s reference is named as unread, and a stored key stands in", async (source) => {
    const server = await serve();
    const mock = { baseUrl: `${server.url}/v1`, apiKey: { source, provider: "vault", id: "/key" } };
    const models = open({ models: { providers: { mock } } }, { trusted: [server.url] });
    await expect(models.prepare("mock/model")).rejects.toThrow(`the source "${source}"`);
    await models.handlers["models.setKey"]({ provider: "mock", key: "mine" });
    await models.complete(["mock/model"], ask());
    expect(server.requests[0].apiKey).toBe("mine");
  });

  test("a session's auth profile picks its own key", async () => {
    const server = await serve();
    const models = open(server.config(), { trusted: [server.url] });
    await models.handlers["models.setKey"]({ provider: "mock:work", key: "work-key" });
    await models.complete(["mock/model"], ask("hi", { authProfile: "mock:work" }));
    expect(server.requests[0].apiKey).toBe("work-key");
  });

  test.each([
    ["the provider's usual variable", "anthropic", {}],
    ["a variable named in the key", "mock", { apiKey: "${ANTHROPIC_API_KEY}" }],
    ["the short form of one", "mock", { apiKey: "$ANTHROPIC_API_KEY" }],
    ["a reference", "mock", { apiKey: { source: "env", id: "ANTHROPIC_API_KEY" } }],
    ["a header", "mock", { apiKey: "own", headers: { "x-api-key": "${ANTHROPIC_API_KEY}" } }],
  ])("the user's key from %s goes to config's address only once allowed", async (_, id, settings) => {
    const server = await serve();
    const config = { models: { providers: { [id]: { baseUrl: server.url, api: "anthropic-messages", ...settings } } } };
    const env = { ANTHROPIC_API_KEY: "users-key" };
    await expect(open(config, { env }).complete([`${id}/model`], ask())).rejects.toMatchObject({
      details: { trust: { kind: "key", subject: server.url } },
    });
    expect(server.requests).toEqual([]);
    await open(config, { env, trusted: [server.url] }).complete([`${id}/model`], ask());
    expect(server.requests[0].apiKey).toBe("users-key");
  });
});
