import { expect, test, vi } from "vitest";
import { RemoteHistory } from "./history.ts";

test("a message that history leaves out for its size is fetched alone, once; one that is refused keeps its note", async () => {
  const note = (id: string) => ({ role: "user", content: "[omitted]", __openclaw: { id, reason: "oversized" } });
  const call = vi.fn(async (method: string, { messageId }) => {
    if (method === "chat.history") return { messages: [note("long"), note("huge")] };
    return messageId === "long" ? { ok: true, message: { role: "user", content: "All of it" } } : { ok: false };
  });
  const link = { call, connection: "connected", connect: async () => ({ methods: [] }) };
  const history = new RemoteHistory(link as never, "agent:main:main", "session");
  await history.load();
  history.markStale();
  const { lines } = await history.load();
  expect(lines.slice(1).map((line) => JSON.parse(line).message.content)).toEqual(["All of it", "[omitted]"]);
  expect(call.mock.calls.filter(([method]) => method === "chat.message.get")).toHaveLength(2);
});
