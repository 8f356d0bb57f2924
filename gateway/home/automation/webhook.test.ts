import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { json, text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { KEY, openChat } from "../../testing/chat.ts";

const token = "a-token-of-some-length";

async function openWebhook(session = {}) {
  const clock = { time: Date.now() };
  const chat = await openChat({ config: { hooks: { enabled: true, token, port: 0 }, session } });
  const gateway = await chat.home.open({ resident: true, now: () => clock.time });
  await gateway.call("automation.allow", { id: "hooks:webhook" });
  const webhook = async () => (await gateway.call("automation.status", {})).webhook;
  const { url } = await webhook();
  async function post(path: string, body: unknown, headers: Record<string, string> = {}, method = "POST") {
    const sent = request(`${url}/${path}`, { method, headers: { authorization: `Bearer ${token}`, ...headers } });
    const [response] = await once(sent.end(typeof body === "string" ? body : JSON.stringify(body)), "response");
    return { code: response.statusCode, ...((await json(response)) as { key: string; error?: string }) };
  }
  return { ...chat, gateway, clock, webhook, url, post };
}

test("a request runs in a session of its own, as no person's words and never as a command", async () => {
  const { post, url, entries, row, webhook } = await openWebhook();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/hooks$/);
  const answer = await post("agent", { message: "/reset", name: "CI", wait: true });
  expect(answer).toMatchObject({
    code: 200,
    reply: "OK",
    key: expect.stringMatching(/^agent:main:hook:[\da-f-]{36}$/),
  });
  expect(entries(answer.key).find(({ type }) => type === "message")?.message).toMatchObject({
    content: [{ text: "[hook:CI] /reset" }],
    tidemark: { origin: "hook" },
  });
  expect(row(answer.key)).not.toHaveProperty("lastInteractionAt");
  expect(await post("agent", { message: "Again", sessionKey: "hook:ci" })).toMatchObject({
    code: 202,
    key: "agent:main:hook:ci",
  });
  await expect.poll(async () => (await webhook()).lastRun).toMatchObject({ status: "ok", key: "agent:main:hook:ci" });
});

test("a person's message is routed by its origin", async () => {
  const { post, row } = await openWebhook({ dmScope: "per-channel-peer" });
  const { key } = await post("message", { text: "Hello", origin: { channel: "irc", peer: "ana" }, wait: true });
  expect(key).toBe("agent:main:irc:direct:ana");
  expect(row(key)).toHaveProperty("lastInteractionAt");
});

test("a notice waits for the next turn, unless the session rolls over first", async () => {
  const { post, gateway, server, clock } = await openWebhook();
  const say = () => gateway.call("chat.send", { key: KEY, text: "Hello", wait: true });
  await post("wake", { text: "The parcel came.", mode: "next-heartbeat" });
  await say();
  expect(server.requests.map(({ text }) => text)).toEqual([expect.stringContaining("The parcel came.")]);
  await post("wake", { text: "Stale news.", mode: "next-heartbeat" });
  clock.time += 2 * 86_400_000;
  await say();
  expect(server.requests[1]?.text).not.toContain("Stale news.");
});

test("bad requests are refused, and reach neither the model nor the store", async () => {
  const { post, server, home } = await openWebhook();
  const body = { message: "Hello" };
  const large = { message: "x".repeat(300_000) };
  const answers = [
    await post("agent", body, { authorization: "" }),
    await post("agent", body, { authorization: `Bearer ${token}x` }),
    await post(`agent?token=${token}`, body, { authorization: "" }),
    await post("agent", body, { host: "rebound.example" }),
    await post("agent", body, { origin: "https://page.example" }),
    await post("agent", body, {}, "PUT"),
    await post("other", body),
    await post("agent", "{"),
    await post("agent", { message: " " }),
    await post("agent", { ...body, agentId: "../other" }),
    await post("agent", large),
    await post("agent", large, { "transfer-encoding": "chunked" }),
  ];
  expect(answers.map(({ code }) => code)).toEqual([401, 401, 401, 403, 403, 405, 404, 400, 400, 400, 413, 413]);
  expect([server.requests, home.rows()]).toEqual([[], {}]);
});

test("a caller that reads only once it has sent everything still learns why it was refused", async () => {
  const { url } = await openWebhook();
  const body = Buffer.alloc(20_000_000);
  const socket = connect(Number(new URL(url).port), "127.0.0.1").pause();
  const headers = `Host: localhost\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${body.length}`;
  socket.write(`POST /hooks/wake HTTP/1.1\r\n${headers}\r\n\r\n`);
  if (!socket.write(body)) await once(socket, "drain");
  expect(await text(socket)).toContain("256 KB at most");
});

test("no more than 32 requests are unfinished at once", async () => {
  const { post, server } = await openWebhook();
  server.respond({ hang: true });
  for (let count = 0; count < 32; count++) expect((await post("wake", { text: "News" })).code).toBe(202);
  expect(await post("wake", { text: "News" })).toMatchObject({ code: 429, error: expect.stringContaining("32") });
});

test("requests are limited by the minute, and those without the token use up only their own allowance", async () => {
  const { post, clock } = await openWebhook();
  const notice = { text: "News", mode: "next-heartbeat" };
  for (const [headers, code] of [
    [{ authorization: "" }, 401],
    [{}, 202],
  ] as const) {
    for (let count = 0; count < 120; count++) expect((await post("wake", notice, headers)).code).toBe(code);
    expect((await post("wake", notice, headers)).code).toBe(429);
  }
  clock.time += 60_000;
  expect((await post("wake", notice)).code).toBe(202);
});

test("it stops listening when it is turned off, or its token is too short", async () => {
  const { gateway, webhook } = await openWebhook();
  const set = (name: string, value: unknown) =>
    gateway.call("settings.set", { changes: [{ path: ["hooks", name], value }] });
  await set("token", "short");
  expect(await webhook()).toEqual(expect.objectContaining({ problem: expect.stringContaining("16 characters") }));
  expect((await webhook()).url).toBeUndefined();
  await set("token", token);
  expect((await webhook()).url).toBeDefined();
  await set("enabled", false);
  expect((await webhook()).url).toBeUndefined();
});

test("a request that was answered with 202 is not lost when the gateway stops before its turn", async () => {
  const { post, server, gateway, home } = await openWebhook();
  server.script({ hang: true });
  for (const text of ["one", "two"]) expect((await post("wake", { text })).code).toBe(202);
  await server.waitForRequest(1);
  await gateway.close();
  await (await home.open()).call("chat.resume", { key: KEY, wait: true });
  expect(server.requests.at(-1)?.last).toBe("[hook:wake] one\n[hook:wake] two");
});
