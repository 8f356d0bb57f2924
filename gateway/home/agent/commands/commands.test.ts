import { describe, expect, test } from "vitest";
import { configSchema } from "../../../config/schema.ts";
import { KEY, openChat } from "../../../testing/chat.ts";
import { mayDeliver } from "../session-settings.ts";

test("/model and /think take effect for their session alone", async () => {
  const { server, gateway, say } = await openChat({ provider: { ids: ["a", "b"] } });
  await say("/model mock/b");
  await say("/THINK High");
  expect(await gateway.call("chat.state", { key: KEY })).toMatchObject({ model: "mock/b", thinkingLevel: "high" });
  await say("hi");
  await say("hi", { key: "other" });
  expect(server.requests.map(({ model, body }) => [model, body.reasoning_effort])).toEqual([
    ["b", "high"],
    ["a", undefined],
  ]);
  await expect(say("/model nobody/x")).rejects.toThrow("not known");
  await expect(say("/think very")).rejects.toThrow("one of");
  expect((await say("/model default")).reply).toContain("mock/a");
});

test("/status and /context call no model and add nothing; a path is no command", async () => {
  const { server, say, entries } = await openChat();
  await say("/tmp is full");
  expect((await say("/status")).reply).toMatch(
    /agent:main:main\nModel: mock\/model\nContext: [\d,]+ of 200,000[\s\S]*🧹 Compactions: 0/,
  );
  expect((await say("/context")).reply).toContain("/tmp is full");
  expect([server.requests.length, entries().length]).toEqual([1, 2]);
});

test("/new starts afresh, with its text as the first message", async () => {
  const { server, say, row } = await openChat();
  await say("old topic");
  const { sessionId } = row();
  await say("/new new topic");
  expect(row().sessionId).not.toBe(sessionId);
  expect(server.requests[1].messages.map(({ text }) => text)).toEqual(["new topic"]);
});

test("/status counts the compactions", async () => {
  const { home, say } = await openChat();
  home.addSession(KEY, [], { compactionCount: 3 });
  expect((await say("/status")).reply).toContain("🧹 Compactions: 3");
});

test("/verbose announces tool calls, and /reasoning off hides the thinking", async () => {
  const { server, say, events } = await openChat();
  const turn = async (thinking: string) => {
    server.script({ thinking, tools: [{ name: "list", arguments: { path: "." } }] });
    const { notices } = await say("Look");
    return [notices.map(({ text }) => text), JSON.stringify(events).includes(thinking)];
  };
  expect(await turn("Pondering")).toEqual([[], true]);
  await say("/verbose on");
  await say("/reasoning off");
  expect(await turn("Musing")).toEqual([["list ."], false]);
});

test("/elevated says that it has nothing to act on, and leaves OpenClaw's level alone", async () => {
  const { home, server, say, row } = await openChat();
  home.addSession(KEY, [], { elevatedLevel: "ask" });
  expect((await say("/elevated full")).reply).toContain("no shell");
  expect([server.requests, row().elevatedLevel]).toEqual([[], "ask"]);
});

describe("/auth", () => {
  async function chatWithKey() {
    const chat = await openChat();
    await chat.gateway.call("models.setKey", { provider: "mock:Work", key: "work-key" });
    await chat.gateway.call("home.trust", { kind: "key", subject: chat.server.url });
    return { ...chat, keysSent: () => chat.server.requests.map(({ apiKey }) => apiKey) };
  }

  test("chooses a stored key for its session alone, through a reset, until it is taken back", async () => {
    const { say, keysSent } = await chatWithKey();
    expect((await say("/auth")).reply).toContain("Choices: mock:work, default.");
    await say("/auth MOCK:work");
    await say("/new hi");
    await say("hi", { key: "other" });
    expect((await say("/status")).reply).toContain("Key: mock:work");
    await say("/auth default");
    await say("hi");
    expect(keysSent()).toEqual(["work-key", "test-key", "test-key"]);
  });

  test("is key enough where the provider has no other", async () => {
    const { gateway, say, keysSent } = await chatWithKey();
    const path = ["models", "providers", "mock", "apiKey"];
    await gateway.call("settings.set", { changes: [{ path, value: { source: "env", id: "UNSET" } }] });
    await say("/auth mock:work");
    await say("hi");
    expect(keysSent()).toEqual(["work-key"]);
  });

  test("refuses an unknown name without repeating it, and anyone in a channel", async () => {
    const { home, say } = await chatWithKey();
    await expect(say("/auth pasted-key")).rejects.toThrow(
      /^\/auth takes the name of a stored key\. Choices: mock:work, default\.$/,
    );
    const origin = { channel: "discord", peer: "1" };
    await expect(say("/auth mock:work", { key: undefined, origin })).rejects.toThrow("works only");
    expect(home.rows()).toEqual({});
  });

  test("warns when the chosen key is gone, but not of a profile that OpenClaw picked", async () => {
    const { home, gateway, say } = await chatWithKey();
    await say("/auth mock:work");
    await gateway.call("models.removeKey", { provider: "mock:work" });
    expect((await say("hi")).notices).toMatchObject([{ text: expect.stringContaining("mock:work is not stored") }]);
    home.addSession("agent:main:theirs", [], {
      authProfileOverride: "mock:default",
      authProfileOverrideSource: "auto",
    });
    expect((await say("hi", { key: "theirs" })).notices).toEqual([]);
  });
});

describe("delivery", () => {
  test("the send policy withholds a reply, and a session's own policy wins", async () => {
    const sendPolicy = { rules: [{ action: "deny", match: { channel: "Discord", chatType: "group" } }] };
    const { home, say, streamed } = await openChat({ config: { session: { sendPolicy } } });
    expect(await say("hi", { key: undefined, origin: { channel: "discord", group: "1" } })).toMatchObject({
      key: "agent:main:discord:group:1",
      status: "withheld",
      reply: "",
    });
    expect(streamed()).toBe("");
    home.addSession("agent:main:discord:group:2", [], { sendPolicy: "allow" });
    expect((await say("hi", { key: "discord:group:2" })).status).toBe("replied");
  });

  test("/send sets a session's own policy, but not for someone in a channel", async () => {
    const { say, row } = await openChat({ config: { session: { sendPolicy: { default: "deny" } } } });
    expect((await say("/send")).reply).toBe("Replies are not delivered, by the settings.");
    expect((await say("/send ON")).reply).toBe("Replies are delivered, by this session's own policy.");
    expect((await say("hi")).status).toBe("replied");
    await say("/send off");
    await expect(say("/send maybe")).rejects.toThrow("on, off, inherit");
    await expect(say("/send on", { key: undefined, origin: { channel: "discord", peer: "1" } })).rejects.toThrow(
      "works only",
    );
    expect([row().sendPolicy, (await say("hi")).status]).toEqual(["deny", "withheld"]);
    await say("/send inherit");
    expect(row()).not.toHaveProperty("sendPolicy");
  });

  test.each([
    [{ keyPrefix: "Slack:" }, false],
    [{ keyPrefix: "discord:" }, true],
    [{ rawKeyPrefix: "agent:main:slack" }, false],
    [{ rawKeyPrefix: "slack" }, true],
    [{ chatType: "room" }, false],
    [{ chatType: "direct" }, true],
    [{ channel: "discord" }, true],
  ])("with a denial of %j, a Slack channel's replies are delivered: %s", (match, delivered) => {
    const rules = [{ action: "allow" }, { action: "deny", match }];
    const config = configSchema.parse({ session: { sendPolicy: { rules } } });
    expect(mayDeliver(config, "agent:main:slack:channel:c1", {})).toBe(delivered);
  });
});
