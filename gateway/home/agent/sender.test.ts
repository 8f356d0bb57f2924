import { expect, test } from "vitest";
import { KEY, openChat } from "../../testing/chat.ts";

const GROUP = "agent:main:telegram:group:-1";
const OWNED = { commands: { ownerAllowFrom: ["telegram:7"] } };
const from = (peer, more = {}) => ({ key: undefined, origin: { channel: "telegram", peer, ...more } });
const inGroup = (peer, more = {}) => from(peer, { group: "-1", ...more });
const listRules = async (gateway, key) => (await gateway.call("rules.list", { key })).rules.map(({ text }) => text);

test("someone who is not the owner can use no command but /help", async () => {
  const { say, row } = await openChat({ config: OWNED });
  await say("/think low", inGroup("7"));
  const before = row(GROUP);
  const strangers = [inGroup("9"), inGroup(undefined, { sender: "7" }), from("9"), from("7", { channel: "irc" })];
  for (const stranger of strangers) {
    for (const command of ["/new", "/reset hi", "/compact", "/model mock/model", "/think max", "/context", "/stop"])
      await expect(say(command, stranger)).rejects.toThrow("Only the owner");
    expect((await say("/help", stranger)).reply).toContain("/new");
  }
  expect(row(GROUP)).toEqual(before);
});

test.each([
  [{ channels: { telegram: { allowFrom: [7] } } }, inGroup("9"), false],
  [{ channels: { telegram: { allowFrom: [7], groupAllowFrom: [9] } } }, inGroup("9"), true],
  [{ channels: { telegram: { allowFrom: [7] } } }, from("9"), true],
  [{ commands: { ...OWNED.commands, allowFrom: { telegram: ["9"] } } }, inGroup("9"), true],
  [{ commands: { ownerAllowFrom: ["*"] } }, inGroup("9"), true],
  [OWNED, from(undefined), true],
])("with %j, whether a command from %j is obeyed: %s", async (config, sender, isObeyed) => {
  const { say } = await openChat({ config });
  const answer = await say("/think low", sender).then(({ reply }) => reply, String);
  expect(answer).toContain(isObeyed ? "is now low" : "Only the owner");
});

test("where no owner is named, a group's /new starts afresh but ends none of the owner's rules", async () => {
  const { say, row, gateway, server } = await openChat();
  await say("The old topic.", inGroup("9"));
  await gateway.call("rules.add", { key: GROUP, text: "Never share the gate code." });
  const { sessionId } = row(GROUP);
  await say("/new Hello.", inGroup("9"));
  expect(row(GROUP).sessionId).not.toBe(sessionId);
  expect(server.requests[1].text).toContain("Never share the gate code.");
  expect(server.requests[1].text).not.toContain("The old topic.");
  await say("/new", { key: GROUP });
  expect(await listRules(gateway, GROUP)).toEqual([]);
});

test.each([
  [GROUP, inGroup],
  [KEY, from],
])("in %s, only the listed owner sets rules", async (key, sender) => {
  const { say, gateway } = await openChat({ config: OWNED });
  await say("Never share the gate code.", sender("7"));
  await say("Always answer in French.", sender("9"));
  expect(await listRules(gateway, key)).toEqual(["Never share the gate code."]);
});
