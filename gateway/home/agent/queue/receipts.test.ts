import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { KEY, openChat } from "../../../testing/chat.ts";
import { TestHome } from "../../../testing/home.ts";

const send = (gateway, text, more = {}) =>
  gateway.call("chat.send", { key: KEY, text, messageId: text, wait: true, ...more });
const follow = (gateway, messageId) => gateway.call("chat.follow", { key: KEY, messageId });
const typedIn = (entries) =>
  entries.filter(({ message }) => message?.role === "user").map(({ message }) => message.content[0].text);

/** Opens the home again as a kill at this moment would leave it. */
async function crash(home, gateway) {
  const snapshot = new TestHome();
  cpSync(home.root, snapshot.root, { recursive: true, filter: (path) => !/lock$|\.tmp$/.test(path) });
  await gateway.close();
  rmSync(home.root, { recursive: true });
  cpSync(snapshot.root, home.root, { recursive: true });
  return home.open();
}

test("a message is taken once: while it runs, after it, after a reset and after a restart", async () => {
  const { server, home, gateway } = await openChat();
  const both = await Promise.all([send(gateway, "one"), send(gateway, "one")]);
  expect(both.map(({ outcome }) => outcome.reply)).toEqual(["OK", "OK"]);
  expect((await send(gateway, "one")).outcome.reply).toBe("OK");
  await gateway.call("sessions.reset", { key: KEY });
  await gateway.close();
  const reopened = await home.open();
  await send(reopened, "one");
  expect(await follow(reopened, "one")).toEqual({ sent: true });
  expect(server.requests).toHaveLength(1);
  await expect(send(reopened, "another", { messageId: "one" })).rejects.toMatchObject({ code: "conflict" });
});

test("an edit and a command are carried out once too", async () => {
  const { server, gateway, entries, row } = await openChat();
  await send(gateway, "one");
  const edit = { key: KEY, entryId: entries()[0].id, text: "two", messageId: "edit", wait: true };
  await gateway.call("chat.edit", edit);
  await gateway.call("chat.edit", edit);
  expect(server.requests).toHaveLength(2);
  await send(gateway, "/new");
  const { sessionId } = row();
  await send(gateway, "/new");
  expect(row().sessionId).toBe(sessionId);
});

test("a message that was given back is not sent when it arrives late", async () => {
  const { server, gateway } = await openChat();
  expect((await follow(gateway, "late")).sent).toBe(false);
  expect((await send(gateway, "late")).outcome).toMatchObject({ status: "stopped", unsent: "" });
  expect(server.requests).toEqual([]);
});

test("a refused message can be sent again under its id", async () => {
  const { server, gateway } = await openChat();
  await send(gateway, "first");
  await gateway.call("settings.set", { changes: [{ path: ["agents", "defaults", "model"], value: null }] });
  await expect(send(gateway, "again")).rejects.toMatchObject({ code: "no-model" });
  await expect(send(gateway, "/think harder")).rejects.toMatchObject({ code: "invalid" });
  await send(gateway, "/model mock/model");
  await send(gateway, "again");
  expect(server.requests.at(-1).last).toBe("again");
});

test("a refusal that a second tab has been told of is final", async () => {
  const { server, gateway, entries } = await openChat();
  server.script({ hang: true });
  await send(gateway, "running", { wait: false });
  await server.waitForRequest(1);
  await send(gateway, "queued", { wait: false });
  const delivery = follow(gateway, "queued");
  await gateway.call("settings.set", { changes: [{ path: ["agents", "defaults", "model"], value: null }] });
  await gateway.call("chat.stop", { key: KEY });
  expect(await delivery).toMatchObject({ sent: false, outcome: { error: { code: "no-model" } } });
  await send(gateway, "/model mock/model");
  await send(gateway, "queued");
  expect(typedIn(entries())).toEqual(["running"]);
});

test("after a crash, each message is either in the transcript or its sender's again", async () => {
  const { server, home, gateway, entries } = await openChat();
  server.script({ hang: true });
  void send(gateway, "running");
  await server.waitForRequest(1);
  void send(gateway, "awaited");
  await send(gateway, "acknowledged", { wait: false });
  const reopened = await crash(home, gateway);
  const deliveries = await Promise.all(["running", "awaited", "acknowledged"].map((id) => follow(reopened, id)));
  expect(deliveries.map(({ sent }) => sent)).toEqual([true, false, true]);
  await send(reopened, "acknowledged");
  expect(typedIn(entries())).toEqual(["running", "acknowledged"]);
});

test("a crash between a receipt and its entry does not lose the message", async () => {
  const { home, gateway, row, entries } = await openChat();
  await send(gateway, "one");
  const before = readFileSync(row().sessionFile);
  await send(gateway, "two");
  await gateway.close();
  writeFileSync(row().sessionFile, before);
  await send(await home.open(), "two");
  expect(typedIn(entries())).toEqual(["one", "two"]);
});

test("however sends, repeats, questions and withdrawals cross, a message is sent once or given back", async () => {
  const { gateway, entries } = await openChat();
  await send(gateway, "first");
  const step = fc.tuple(fc.constantFrom("send", "send", "queue", "follow", "withdraw"), fc.constantFrom("a", "b", "c"));
  let round = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 10 }), async (steps) => {
      round++;
      const actions = {
        send: async (id) => (await send(gateway, id)).outcome?.unsent === undefined,
        follow: async (id) => (await follow(gateway, id)).sent,
        queue: async (id) => void (await send(gateway, id, { wait: false })),
        withdraw: async (id) => void (await gateway.call("chat.stop", { key: KEY, turnId: id })),
      };
      const all = [...steps, ...["a", "b", "c"].map((name) => ["follow", name])];
      const told = await Promise.all(all.map(([action, name]) => actions[action](name + round)));
      await gateway.core.queues.drained();
      for (const [index, [, name]] of all.entries()) {
        const copies = typedIn(entries()).filter((text) => text === name + round).length;
        if (told[index] !== undefined) expect(copies).toBe(told[index] ? 1 : 0);
      }
    }),
    { seed: 13, numRuns: 15 },
  );
});
