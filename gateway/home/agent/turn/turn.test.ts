import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { signThinking } from "../../../../e2e/support/model-server.ts";
import { KEY, openChat } from "../../../testing/chat.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../../../testing/entries.ts";
import { TestHome } from "../../../testing/home.ts";

const rolesOf = (entries) => entries.map(({ message, type }) => message?.role ?? type);
const call = (name, args) => ({ tools: [{ name, arguments: args }] });
const stateOf = (gateway, key = KEY) => gateway.call("chat.state", { key });

function gate() {
  let open = () => {};
  return Object.assign(
    new Promise((resolve) => {
      open = resolve;
    }),
    { open },
  );
}

describe.each(["openai", "anthropic"])("in the %s format", (format) => {
  test("a turn streams, runs tools, and is on disk before each call", async () => {
    const { server, home, say, entries, streamed, row } = await openChat({ provider: { format } });
    let onDisk = [];
    server.script(() => {
      onDisk = rolesOf(entries());
      return { thinking: "Plan it", text: "Writing.", ...call("write", { path: "a.txt", content: "A" }) };
    }, "Done now.");
    expect(await say("Write a file")).toMatchObject({ status: "replied", reply: "Writing.\n\nDone now." });
    expect(onDisk).toEqual(["user"]);
    expect(rolesOf(entries())).toEqual(["user", "assistant", "toolResult", "assistant"]);
    expect(readFileSync(join(home.path, "workspace/a.txt"), "utf8")).toBe("A");
    expect(streamed()).toBe("Writing.Done now.");
    expect(row()).toMatchObject({ status: "done", model: "model", modelProvider: "mock", contextTokens: 200_000 });
    expect(server.rejections()).toEqual([]);
  });

  test("a damaged history is repaired in the request only", async () => {
    const { server, home, say } = await openChat({ provider: { format } });
    const file = home.addSession(KEY, [
      toolResult("orphan", "lost"),
      assistant("I start"),
      user("go"),
      toolCalls(["a", "read"], ["b b", "read"], ["c", "read"]),
      toolResult("b b", "only one result"),
      assistant("", { stopReason: "aborted" }),
      user("again"),
      toolCalls(["a", "read"]),
    ]);
    const before = readFileSync(file, "utf8");
    expect((await say("And now?")).status).toBe("replied");
    expect(server.rejections()).toEqual([]);
    expect(server.requests[0].text).toContain("only one result");
    expect(readFileSync(file, "utf8").startsWith(before)).toBe(true);
  });

  test("the context is the last call's, cache included, and spending is summed apart", async () => {
    const { server, gateway, say, row } = await openChat({ provider: { format } });
    const usage = { input: 152_000, cached: 150_000, output: 10 };
    server.script(...Array(11).fill({ ...call("list"), usage }), { text: "Done", usage });
    await say("Look around");
    expect(row()).toMatchObject({ totalTokens: 152_010, inputTokens: 24_000, cacheRead: 1_800_000, outputTokens: 120 });
    expect(row().estimatedCostUsd).toBeCloseTo(0.6138);
    expect(await gateway.call("sessions.get", { key: KEY })).toMatchObject({
      tokens: 152_010,
      tokensSource: "reported",
      compactionCount: 0,
    });
  });
});

test("absent usage is an estimate, not zero", async () => {
  const { gateway, say } = await openChat({ server: { respond: { text: "OK", usage: false } } });
  await say(filler(500));
  const session = await gateway.call("sessions.get", { key: KEY });
  expect(session.tokensSource).toBe("estimated");
  expect(session.tokens).toBeGreaterThan(450);
});

test("messages are answered once and in order, while another session carries on", async () => {
  const { server, gateway, say, entries } = await openChat({ server: { respond: ({ last }) => `re ${last}` } });
  const hold = gate();
  server.script({ text: "re one", hold });
  const turns = ["one", "two", "three"].map((text) => say(text));
  await server.waitForRequest(1);
  expect((await say("aside", { key: "notes" })).reply).toBe("re aside");
  expect(await stateOf(gateway)).toMatchObject({
    running: { text: "re one", typing: true },
    queued: [{ text: "two" }, { text: "three" }],
  });
  hold.open();
  await Promise.all(turns);
  expect(entries().map(({ message }) => message.content[0].text)).toEqual([
    "one",
    "re one",
    "two",
    "re two",
    "three",
    "re three",
  ]);
});

test("Stop keeps what was said, withdraws only what it names, and the next turn works", async () => {
  const { server, gateway, say, entries, streamed } = await openChat();
  server.script({ text: "Half an answer", hang: true });
  const [first, second, third] = [say("one"), say("two", { turnId: "second" }), say("three")];
  await expect.poll(streamed).toBe("Half an answer");
  await gateway.call("chat.stop", { key: KEY, turnId: "second" });
  expect(await second).toMatchObject({ status: "stopped", unsent: "two" });
  expect((await say("/stop")).reply).toBe("Stopped.");
  expect(await first).toMatchObject({ status: "stopped", unsent: undefined });
  expect((await third).reply).toBe("OK");
  expect(entries()[1].message).toMatchObject({ stopReason: "aborted", content: [{ text: "Half an answer" }] });
  expect(server.requests[1].messages.map(({ text }) => text)).toEqual(["one", "Half an answer", "three"]);
});

test("a reply that begins with an address is delivered, and stays in the context", async () => {
  const { server, say, streamed } = await openChat();
  server.script({ text: ["no_reply", "@example.com sent it."] });
  expect(await say("Who sent it?")).toMatchObject({ status: "replied", reply: "no_reply@example.com sent it." });
  expect(streamed()).toBe("no_reply@example.com sent it.");
  await say("Thanks");
  expect(server.requests[1].text).toContain("no_reply@example.com sent it.");
});

test("a fork or a branch that ends on the user's message can be resumed", async () => {
  const { server, home, gateway } = await openChat();
  home.addSession(KEY, [withId("ask", user("Where to?")), assistant("Porto.")], { status: "done" });
  expect((await stateOf(gateway)).resumable).toBe(null);
  const fork = await gateway.call("sessions.fork", { key: KEY, entryId: "ask" });
  await gateway.call("sessions.branch", { key: KEY, entryId: "ask" });
  for (const key of [fork.key, KEY]) {
    expect((await stateOf(gateway, key)).resumable).toBe("unanswered");
    await gateway.call("chat.resume", { key, wait: true });
    expect(server.requests.at(-1).last).toMatch(/^Where to\?/);
    expect((await stateOf(gateway, key)).resumable).toBe(null);
  }
});

test.each(["/help me write a letter", "/status of my order?", "/send the letter to Ana", "/think about it"])(
  "%j is a message, not a command",
  async (text) => {
    const { server, say } = await openChat();
    expect((await say(text)).status).toBe("replied");
    expect(server.requests[0].last).toBe(text);
  },
);

test("a turn cut off by a crash is resumed without running its tools again", async () => {
  const { server, home, gateway, entries } = await openChat();
  home.addSession(
    KEY,
    [user("Save it"), toolCalls(["w", "write", { path: "a", content: "x" }]), toolResult("w", "Wrote it")],
    { status: "running" },
  );
  expect((await stateOf(gateway)).resumable).toBe("interrupted");
  expect((await gateway.call("chat.resume", { key: KEY, wait: true })).outcome.reply).toBe("OK");
  expect(server.requests[0].last).toBe("Wrote it");
  expect(rolesOf(entries())).toEqual(["user", "assistant", "toolResult", "assistant"]);
  expect(existsSync(join(home.path, "workspace/a"))).toBe(false);
  await expect(gateway.call("chat.resume", { key: KEY })).rejects.toMatchObject({ code: "nothing-to-do" });
});

test("quitting mid-turn loses no queued message", async () => {
  const { server, home, gateway } = await openChat();
  server.script({ hang: true });
  for (const text of ["one", "two"]) await gateway.call("chat.send", { key: KEY, text });
  await server.waitForRequest(1);
  await gateway.close();
  const reopened = await home.open();
  expect((await stateOf(reopened)).resumable).toBe("interrupted");
  await reopened.call("chat.resume", { key: KEY, wait: true });
  expect(server.requests.at(-1).last).toBe("one\ntwo");
});

test("a message acknowledged in the queue outlives a crash, once, and waits to be resumed", async () => {
  const { server, home, gateway } = await openChat();
  server.script({ hang: true });
  for (const text of ["one", "two", "withdrawn", "three"])
    await gateway.call("chat.send", { key: KEY, text, turnId: text });
  await gateway.call("chat.stop", { key: KEY, turnId: "withdrawn" });
  await server.waitForRequest(1);
  const inbox = join(gateway.core.folders.config, "inbox");
  const waiting = () => readdirSync(inbox, { recursive: true }).filter((name) => name.endsWith(".json"));
  await expect.poll(waiting).toHaveLength(2);
  // What a kill at this moment would leave on disk.
  const crashed = new TestHome();
  cpSync(home.root, crashed.root, { recursive: true, filter: (path) => !path.endsWith("lock") });
  await gateway.close();
  expect(waiting()).toEqual([]);
  rmSync(home.path, { recursive: true });
  cpSync(crashed.root, home.root, { recursive: true });

  const reopened = await home.open({ resident: true });
  await expect.poll(waiting).toEqual([]);
  expect([(await stateOf(reopened)).resumable, server.requests.length]).toEqual(["interrupted", 1]);
  await reopened.close();
  // A second crash, after the last message was written and before its file went.
  const last = readdirSync(crashed.root, { recursive: true })
    .filter((name) => /inbox.*json$/.test(name))
    .sort()
    .at(-1);
  cpSync(join(crashed.root, last), join(home.root, last));
  await (await home.open()).call("chat.resume", { key: KEY, wait: true });
  expect(server.requests.at(-1).last).toBe("one\ntwo\nthree");
});

test("no secret is shown while a turn runs or when it ends, and the transcript keeps it", async () => {
  const { server, say, events, entries, streamed, gateway } = await openChat();
  const body = "Zq81xW7".repeat(5);
  const pieces = `Use sk-${body} now`.match(/.{1,3}/g);
  const refusal = { error: { status: 400, message: `Bad token: ${body}` } };
  server.script({ thinking: `password is ${body}`, text: pieces }, refusal, { text: pieces, hang: true });
  const outcomes = await Promise.all([say("one"), say(`two, with sk-${body}`)]);
  const stopped = say("three");
  await expect.poll(streamed).toMatch(/\] now.*\] now$/);
  await gateway.call("chat.stop", { key: KEY });
  outcomes.push(await stopped);
  expect(outcomes.map(({ reply, error }) => error?.message ?? reply)).toEqual([
    "Use [secret] now",
    expect.stringContaining("(HTTP 400: Bad token: [secret])"),
    "Use [secret] now",
  ]);
  expect(JSON.stringify([events, streamed()])).not.toMatch(/Zq8|q81|81x|1xW|xW7/);
  expect(entries().at(-1).message.content).toEqual([{ type: "text", text: `Use sk-${body} now` }]);
});

test("a sub-agent's report reaches its parent whole", async () => {
  const { server, say } = await openChat();
  server.script(call("subagent", { task: "Find it" }), "The password is hunter22", "Done");
  await say("Go");
  expect(server.requests.at(-1).last).toBe("The password is hunter22");
});

test.each([
  ["a fallback", { model: { primary: "mock/model", fallbacks: ["other/model"] } }],
  ["the summariser", { compaction: { model: "other/model" } }],
  ["the flush", { compaction: { memoryFlush: { model: "other/model" } } }],
])("the question about the key for %s comes while it can still be answered", async (_, defaults) => {
  const other = { baseUrl: "http://127.0.0.1:9/v1" };
  const { server, gateway, say } = await openChat({ defaults });
  await gateway.call("settings.set", { changes: [{ path: ["models", "providers", "other"], value: other }] });
  await gateway.call("models.setKey", { provider: "other", key: "mine" });
  const trust = { kind: "key", subject: "http://127.0.0.1:9" };
  await expect(say("hi")).rejects.toMatchObject({ details: { trust } });
  expect(server.requests).toEqual([]);
  await gateway.call("home.trust", trust);
  expect((await say("hi")).reply).toBe("OK");
});

test.each([
  [400, "registry.ollama.ai/library/gemma3:4b does not support tools"],
  [500, "tools param requires --jinja flag"],
  [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  [404, "No endpoints found that support tool use."],
])("a model that takes no tools still answers: %s %s", async (status, message) => {
  const respond = ({ tools }) => (tools.length > 0 ? { error: { status, message } } : "Hello");
  const { say } = await openChat({ server: { respond } });
  expect(await say("hi")).toMatchObject({ reply: "Hello", notices: [{ text: expect.stringContaining("no tools") }] });
});

test("a home inside the workspace is closed to tools, and each other agent has a workspace of its own", async () => {
  const { server, home, gateway, say } = await openChat({ defaults: { workspace: ".." } });
  await gateway.call("home.trust", { kind: "workspace", subject: home.root });
  home.write("openclaw.json.bak.1", "keys");
  server.script(call("read", { path: "home/openclaw.json.bak.1" }), "OK", call("write", { path: "a", content: "A" }));
  await say("Read it");
  expect(server.requests[1].last).toContain("not open to tools");
  await say("Write it", { key: "agent:ops:main" });
  expect(readFileSync(join(home.path, "workspace-ops", "a"), "utf8")).toBe("A");
});

test("a forum topic's transcript is named after it", async () => {
  const { say, row } = await openChat();
  const { key } = await say("hi", { key: undefined, origin: { channel: "telegram", group: "42", thread: "7" } });
  expect(row(key).sessionFile).toMatch(new RegExp(`${row(key).sessionId}-topic-7\\.jsonl$`));
});

test("a failed turn says why and can be retried; a fallback is announced and not written back", async () => {
  const { server, gateway, say, row } = await openChat({
    provider: { ids: ["a", "b"] },
    defaults: { model: { primary: "mock/a", fallbacks: ["mock/b"] } },
  });
  const broke = { error: { status: 402, message: "Your credit balance is too low" } };
  server.script(broke, broke, broke, "From b");
  expect(await say("hi")).toMatchObject({
    status: "failed",
    error: { code: "model", message: expect.stringContaining("credit balance") },
  });
  expect((await stateOf(gateway)).resumable).toBe("failed");
  const { outcome } = await gateway.call("chat.resume", { key: KEY, wait: true });
  expect(outcome).toMatchObject({
    reply: "From b",
    notices: [{ text: expect.stringContaining("Falling back to mock/b") }],
  });
  expect(row().modelOverride).toBeUndefined();
  expect((await stateOf(gateway)).model).toBe("mock/a");
});

test("an edited message starts a branch, and the old one stays", async () => {
  const { server, home, gateway, entries } = await openChat();
  home.addSession(KEY, [
    user("first"),
    assistant("A"),
    withId("typo", user("Lisbn")),
    withId("reply", assistant("Where?")),
  ]);
  await expect(gateway.call("chat.edit", { key: KEY, entryId: "reply", text: "x" })).rejects.toMatchObject({
    code: "invalid",
  });
  await gateway.call("chat.edit", { key: KEY, entryId: "typo", text: "Lisbon", wait: true });
  expect(server.requests[0].messages.map(({ text }) => text)).toEqual(["first", "A", "Lisbon"]);
  expect(entries().map(({ id }) => id)).toContain("typo");
});

test("a rejected signature gets one cleaned retry, and later calls start clean", async () => {
  const { server, home, say } = await openChat({ provider: { format: "anthropic" } });
  const thought = (thinkingSignature) =>
    assistant("", {
      api: "anthropic-messages",
      model: "model",
      content: [
        { type: "thinking", thinking: "Hm", thinkingSignature },
        { type: "text", text: "A" },
      ],
    });
  home.addSession("agent:main:good", [user("one"), thought(signThinking("Hm"))]);
  await say("two", { key: "good" });
  expect(server.requests[0].messages[1].thinking).toHaveLength(1);
  home.addSession(KEY, [user("one"), thought("forged")]);
  expect([(await say("two")).reply, (await say("three")).reply]).toEqual(["OK", "OK"]);
  expect(server.rejections()).toHaveLength(1);
});

describe("nothing is written or sent", () => {
  test("with no model chosen, whatever keys are about", async () => {
    const home = new TestHome({});
    const gateway = await home.open({ env: { ...home.env, ANTHROPIC_API_KEY: "key" } });
    expect((await stateOf(gateway)).model).toBeNull();
    await expect(gateway.call("chat.send", { text: "hi" })).rejects.toMatchObject({ code: "no-model" });
    expect(existsSync(join(home.path, "agents"))).toBe(false);
  });

  test("until a workspace outside the home is allowed", async () => {
    const { server, home, gateway, say } = await openChat({ defaults: { workspace: "../elsewhere" } });
    const trust = { kind: "workspace", subject: join(home.root, "elsewhere") };
    await expect(say("hi")).rejects.toMatchObject({ details: { trust } });
    expect([server.requests, home.rows()]).toEqual([[], {}]);
    await gateway.call("home.trust", trust);
    expect((await say("hi")).reply).toBe("OK");
  });

  test("for an archived session or an empty message", async () => {
    const { server, home, say } = await openChat();
    home.addSession("agent:main:old", [user("x")], { archivedAt: 1 });
    await expect(say("hi", { key: "old" })).rejects.toThrow("archived");
    await expect(say(" ")).rejects.toThrow("empty");
    expect(server.requests).toEqual([]);
  });
});

describe("silence", () => {
  test("a silent reply shows nothing, now or in the next reply", async () => {
    const { server, gateway, say, streamed, events } = await openChat();
    server.script({ text: ["no", "_RE", "ply"] }, { text: ["NO", " problem"] });
    expect(await say("one")).toMatchObject({ status: "silent", reply: "" });
    expect(events.some((event) => event.state?.running?.typing)).toBe(false);
    expect((await say("two")).reply).toBe("NO problem");
    expect(streamed()).toBe("NO problem");
    const { entries } = await gateway.call("transcript.page", { key: KEY });
    expect(entries.flatMap(({ silent }) => silent ?? [])).toEqual([true, false]);
  });

  test("an answer that ends in the token is delivered and shown without it", async () => {
    const { say, streamed, entries } = await openChat({ server: { respond: "Saved. NO_REPLY" } });
    await say("one");
    expect([streamed(), entries()[1].message.content[0].text]).toEqual(["Saved.", "Saved."]);
  });

  test("a hidden note reaches the model, and is marked in the transcript's view", async () => {
    const { home, gateway, server, say } = await openChat();
    const note = (content, display) => ({ type: "custom_message", customType: "note", content, display });
    home.addSession(KEY, [note("Backstage", false), note("On stage", true)], {
      sessionStartedAt: Date.now() + 86_400_000,
    });
    await say("hi");
    expect(server.requests[0].text).toContain("Backstage");
    const { entries } = await gateway.call("transcript.page", { key: KEY });
    expect(entries.filter(({ kind }) => kind === "note").map(({ hidden }) => hidden)).toEqual([true, false]);
  });
});

describe("the workspace", () => {
  test("gives its rules to every chat, and its memory only to private ones", async () => {
    const { server, home, say } = await openChat();
    home.write("workspace/AGENTS.md", "\uFEFFBe brief.");
    home.write("workspace/MEMORY.md", "Allergic to nuts.");
    await say("hi");
    await say("hi", { key: undefined, origin: { channel: "slack", group: "g", sender: "Ana" } });
    expect(server.requests.map(({ system }) => [system.includes("\nBe brief."), system.includes("nuts")])).toEqual([
      [true, true],
      [true, false],
    ]);
    expect(server.requests[1].last).toContain("Ana");
  });

  test.each(["ro", "none"])("cannot be written with access %s", async (workspaceAccess) => {
    const { server, home, say, entries } = await openChat({ defaults: { sandbox: { workspaceAccess } } });
    server.script(call("write", { path: "a", content: "x" }));
    await say("hi");
    expect(entries()[2].message.isError).toBe(true);
    expect(existsSync(join(home.path, "workspace"))).toBe(false);
    expect(server.requests[0].tools.includes("read")).toBe(workspaceAccess === "ro");
  });
});

test("a sub-agent works in a fork, and reports back", async () => {
  const { server, home, say } = await openChat();
  server.script(call("subagent", { task: "Count the boats" }), "Seven boats", "There are seven.");
  expect((await say("The harbour is Cascais")).reply).toBe("There are seven.");
  expect(server.requests[1].text).toMatch(/Cascais[\s\S]*Count the boats/);
  expect(server.requests[1].tools).not.toContain("subagent");
  expect(server.requests[2].last).toBe("Seven boats");
  expect(Object.values(home.rows()).map(({ spawnedBy }) => spawnedBy)).toContain(KEY);
});
