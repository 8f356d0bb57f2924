import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import type { Gateway } from "../../gateway.ts";
import { openChat } from "../../testing/chat.ts";
import { assistant, filler, user, withId } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { appendTo, KEY } from "../../testing/search.ts";
import { createSearch } from "./feature.ts";

function toolOf(gateway: Gateway, key: string, maxChars = 2000) {
  const search = createSearch(gateway.core);
  onTestFinished(() => search.close?.());
  const context = { maxChars, signal: new AbortController().signal };
  return async (input: object) => String(await search.historyTool(key).run(input, context));
}

test("the model recalls a fact that a summary dropped and a reset put away", async () => {
  const chat = await openChat();
  chat.home.addSession(KEY, [
    user("The door code is 4711."),
    withId("kept", assistant("Noted.")),
    { type: "compaction", summary: "Small talk.", firstKeptEntryId: "kept" },
  ]);
  chat.home.addSession("agent:main:other", [user("The door code is 9999.")]);
  await chat.gateway.call("sessions.reset", { key: KEY });
  chat.server.script({ tools: [{ name: "history", arguments: { query: "door code" } }] }, { text: "With 4711." });
  await chat.say("How do I get in?");
  const result = JSON.stringify(chat.entries().find((entry) => JSON.stringify(entry).includes('"toolResult"')));
  expect(result).toContain("4711");
  expect(result).not.toContain("9999");
});

test("a fork sees what it was given, and nothing that its parent said afterwards", async () => {
  const home = new TestHome();
  const file = home.addSession(KEY, [withId("a", user("walrus before")), withId("b", assistant("Yes."))]);
  const gateway = await home.open();
  const { key } = await gateway.call("sessions.fork", { key: KEY });
  appendTo(file, "b", withId("later", user("walrus afterwards")));
  const history = toolOf(gateway, key);
  for (const reset of [key, KEY]) {
    expect((await history({ query: "walrus" })).match(/walrus \w+/g)).toEqual(["walrus before"]);
    await expect(history({ id: "later" })).rejects.toThrow("no message later");
    await gateway.call("sessions.reset", { key: reset });
  }
  expect(await history({ query: "afterwards" })).toContain("No message");
  expect((await gateway.call("search.query", { text: "afterwards" })).hits).toMatchObject([{ key: KEY }]);
});

test("a header that names another session's transcript opens nothing of it", async () => {
  const home = new TestHome();
  const theirs = home.addSession("agent:main:other", [user("walrus")]);
  const ours = home.addSession(KEY, [user("hello")]);
  writeFileSync(ours, readFileSync(ours, "utf8").replace("{", `{"parentSession":${JSON.stringify(theirs)},`));
  expect(await toolOf(await home.open(), KEY)({ query: "walrus" })).toContain("No message");
});

test("hits and long messages come in pages that fit", async () => {
  const home = new TestHome();
  const entries = Array.from({ length: 30 }, (_, at) => withId(`m${at}`, user(`${filler(400, at)} walrus end${at}`)));
  home.addSession(KEY, entries);
  const history = toolOf(await home.open(), KEY, 1000);
  const ids: string[] = [];
  for (let offset: string | undefined = "0"; offset; ) {
    const page: string = await history({ query: "walrus", offset: Number(offset) });
    expect(page.length).toBeLessThanOrEqual(1000);
    ids.push(...(page.match(/(?<=id=)m\d+/g) ?? []));
    offset = /repeat with offset=(\d+)/.exec(page)?.[1];
  }
  expect(ids).toEqual(entries.map(({ id }) => id).reverse());
  expect(await history({ id: "m7" })).toMatch(/continues at offset=720; previous id=m6; next id=m8]$/);
  const offset = Number(/offset=(\d+)/.exec(await history({ query: "end7" }))?.[1]);
  expect(await history({ id: "m7", offset })).toContain("walrus end7");
  await expect(history({})).rejects.toThrow("Give a query");
});

test("the message itself is given before the summaries that repeat it", async () => {
  const home = new TestHome();
  const summaries = Array.from({ length: 30 }, () => ({ type: "compaction", summary: "- No nuts." }));
  home.addSession(KEY, [withId("said", user("No nuts.")), ...summaries]);
  expect(await toolOf(await home.open(), KEY)({ query: "nuts" })).toMatch(/^id=said user.*compactionSummary/s);
});
