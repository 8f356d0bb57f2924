import { expect, test } from "vitest";
import { configSchema } from "../../config/schema.ts";
import { routeOrigin } from "./routing.ts";

const route = (session: object, origin?: Parameters<typeof routeOrigin>[1]) =>
  routeOrigin(configSchema.parse({ session }), origin);
const ana = { channel: "Telegram", peer: "Ana42" };

test.each([
  ["main", "agent:main:main"],
  ["per-peer", "agent:main:direct:ana42"],
  ["per-channel-peer", "agent:main:telegram:direct:ana42"],
  ["per-account-channel-peer", "agent:main:telegram:default:direct:ana42"],
])("a direct message under dmScope %s", (dmScope, key) => {
  expect(route({ dmScope }, ana)).toBe(key);
});

test.each([
  [undefined, "agent:main:home"],
  [{ ...ana, agentId: "Ops" }, "agent:ops:home"],
  [{ ...ana, thread: "7" }, "agent:main:home:thread:7"],
  [{ ...ana, group: "-100" }, "agent:main:telegram:group:-100"],
  [{ ...ana, group: "-100", thread: "7" }, "agent:main:telegram:group:-100:topic:7"],
  [{ channel: "slack", group: "C1", groupKind: "channel", thread: "1.5" }, "agent:main:slack:channel:c1:thread:1.5"],
  [{ channel: "matrix", group: "!AbC:example.org", groupKind: "room" }, "agent:main:matrix:room:!AbC:example.org"],
] as const)("%j goes to %s", (origin, key) => {
  expect(route({ mainKey: "home" }, origin)).toBe(key);
});

test("linked identities share a session, which a namesake cannot enter", () => {
  const session = { dmScope: "per-peer", identityLinks: { ana: ["telegram:ana42", "discord:99"] } };
  expect(route(session, ana)).toBe("agent:main:direct:ana");
  expect(route(session, { channel: "discord", peer: "99" })).toBe("agent:main:direct:ana");
  expect(route(session, { channel: "irc", peer: "99" })).toBe("agent:main:direct:99");
  expect(route(session, { channel: "irc", peer: "Ana" })).toBe("agent:main:direct:irc:ana");
});

test.each([
  [{ channel: "irc" }, /must name its peer/],
  [{ channel: "irc", peer: "ana:thread:1" }, /cannot be the id of a peer/],
  [{ channel: "irc", peer: " " }, /cannot be the id of a peer/],
  [{ channel: "irc:direct", peer: "ana" }, /colon/],
  [{ channel: "cron", peer: "ana" }, /kind of session/],
  [{ ...ana, agentId: "../other" }, /cannot name an agent/],
])("%j is refused", (origin, message) => {
  expect(() => route({ dmScope: "per-channel-peer" }, origin)).toThrow(message);
});
