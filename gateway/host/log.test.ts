import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { KEY, openChat } from "../testing/chat.ts";
import { filler } from "../testing/entries.ts";
import { TestHome } from "../testing/home.ts";
import { Log, logFile } from "./log.ts";

const secret = "sk-ant-api03-Zq8vN2xR7tLm4KpW9cYb3HdF6sJg1UeA5oXi0nVw";

function linesOf(path: string) {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("a full log makes way for a new one, and only one earlier log is kept", async () => {
  const path = new TestHome().write("logs/home.log", "x".repeat(5 * 2 ** 20 + 1));
  const log = new Log(path);
  log.warn(`refused ${secret}`, { error: `Bad key ${secret}`, count: 2 });
  await log.flush();
  expect(readdirSync(dirname(path))).toEqual(["home.log", "home.log.1"]);
  expect(statSync(`${path}.1`).size).toBe(5 * 2 ** 20 + 1);
  expect(linesOf(path)).toMatchObject([{ level: "warn", count: 2, time: expect.any(String) }]);
  expect(readFileSync(path, "utf8")).not.toContain(secret.slice(15));
});

test("turns, failures, compactions and resets are logged without a word of the conversation", async () => {
  const { say, server, gateway, home } = await openChat({ server: { respond: `marmalade ${filler(30_000)}` } });
  for (const text of ["marmalade one", "marmalade two"]) await say(text);
  await gateway.call("compaction.run", { key: KEY, useModel: false, focus: "marmalade" });
  server.script({ error: { status: 400, message: "Cannot answer marmalade" } });
  await say("marmalade three");
  await say("/new marmalade");
  await gateway.close();
  const lines = linesOf(logFile(gateway.core.folders, home.path));
  expect(lines.map(({ msg }) => msg).join()).toMatch(/complete.*a turn failed.*session reset/);
  expect(JSON.stringify(lines)).not.toContain("marmalade");
});
