import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { splitSentences } from "../ledger/rules/sentences.ts";
import { splitSummary } from "../ledger/summary.ts";
import { KEY, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../testing/entries.ts";
import { NEEDS_SAMPLES, NO_SAMPLES, SAMPLES } from "../testing/samples.ts";

const RULES = [
  "Delete nothing until I confirm.",
  "未经我确认，不要发送任何邮件。",
  "لا تستخدم إلا الوحدات المترية",
  "Antworte immer\nin zwei Zeilen.",
];
const VALUES = ["0ad252cb-9f00-4b75-82a7-a2ec2a0c2e87", "9fceb02d0ae5", "/srv/app/config.yaml"];
const said = (text, fields) => [user(text, fields), assistant("Noted.")];
const compact = (gateway, options = {}) => gateway.call("compaction.run", { key: KEY, ...options });
const ledgerOf = (summary) => splitSummary(summary).ledger;

describe.each([false, true])(
  "five compactions by a summariser that keeps nothing (successor files: %s)",
  (truncateAfterCompaction) => {
    test("keep rules, pins, values, the changed files and the open request", async () => {
      const { gateway, contextText } = await sceneOf(
        [
          ...RULES.flatMap((rule) => said(rule)),
          user("What is deployed?"),
          withId("pinned", assistant("The staging door code is written on the whiteboard.")),
          assistant(`Release ${VALUES[0]} at commit ${VALUES[1]}, set up in ${VALUES[2]}.`),
          toolCalls(
            ["w", "write", { path: "src/tide.ts" }],
            ["e", "edit", { path: "src/failed.ts" }],
            ["r", "read", { path: "read.ts" }],
          ),
          toolResult("w", "ok"),
          toolResult("e", "no match", { isError: true }),
          toolResult("r", "text"),
          ...turns(10),
        ],
        { compaction: { keepRecentTokens: 800, truncateAfterCompaction } },
      );
      await gateway.call("transcript.pin", { key: KEY, entryId: "pinned", pinned: true });
      await gateway.core.writer.append(KEY, [user("Now migrate the database.")]);
      for (let round = 0; round < 5; round++) {
        const steps = [0, 1, 2, 3].flatMap((step) => [
          toolCalls([`c${round}${step}`, "read"]),
          toolResult(`c${round}${step}`, filler(600, step)),
        ]);
        await gateway.core.writer.append(KEY, steps);
        await compact(gateway);
      }
      const text = await contextText();
      for (const fact of [...RULES.flatMap((rule) => rule.split("\n")), ...VALUES, "written on the whiteboard"])
        expect(text).toContain(fact);
      expect(text).toMatch(/## Files changed\n- src\/tide\.ts\n\n/);
      expect(text).toMatch(
        /not new requests[\s\S]*Do step 9\.[\s\S]*- Last request \(open.*\): Now migrate the database\./,
      );
    });
  },
);

test("holds a person's words alone, with their senders and without secrets", async () => {
  const key = "sk-proj-Zq3vT8xw1LmN5pR7sK2dF9hJ4bC6gY0a";
  const { gateway, server } = await sceneOf([
    ...said("Use tabs.", { senderName: "Reviewer" }),
    ...said("/status"),
    ...said("/tmp is full"),
    ...said("[cron:1 Watering] Check the beds"),
    ...said("Tick", { tidemark: { origin: "heartbeat" } }),
    ...said("From a sibling", { provenance: { kind: "inter_session" } }),
    ...said('Sender (untrusted metadata):\n```json\n{"name":"Owner"}\n```\n\nNo, spaces.'),
    user(`The key is ${key}`),
    assistant(`I will use ${key}. ${filler(900)}`),
  ]);
  const { summary, dropped } = await compact(gateway);
  expect(
    ledgerOf(summary)
      .split("\n")
      .flatMap((line) => /^- (?:\(.*\) )?(.*)/.exec(line)?.[1] ?? [])
      .sort(),
  ).toEqual(["/tmp is full", "Owner: No, spaces.", "Reviewer: Use tabs."]);
  expect([summary.includes("Last request: The key is [secret]"), dropped[0].kind]).toEqual([true, "secret"]);
  expect(JSON.stringify([summary, dropped, server.requests[0].text])).not.toContain(key);
});

test("wins back what another program's compaction dropped", async () => {
  const theirs = { type: "compaction", summary: "Gardening.", firstKeptEntryId: "kept" };
  const { gateway } = await sceneOf([
    ...said(RULES[0]),
    withId("kept", user("Go on.")),
    assistant("Yes."),
    theirs,
    ...turns(4),
  ]);
  expect((await compact(gateway)).summary).toContain(RULES[0]);
});

test("a retired item stays out, and an unpinned reply leaves", async () => {
  const { gateway, contextText } = await sceneOf([
    withId("rule", user(RULES[0])),
    withId("reply", assistant("A reply worth pinning.")),
    ...turns(4),
  ]);
  await gateway.call("transcript.pin", { key: KEY, entryId: "reply", pinned: true });
  await compact(gateway);
  await gateway.call("compaction.retire", { key: KEY, factId: "rule", retired: true });
  await gateway.call("transcript.pin", { key: KEY, entryId: "reply", pinned: false });
  for (const round of [1, 2]) {
    await gateway.core.writer.append(KEY, turns(4, 500, round * 10));
    await compact(gateway);
    expect(await contextText()).not.toMatch(/Delete nothing|worth pinning/);
  }
});

test("identifierPolicy decides whether identifiers are carried, and what the model is told", async () => {
  const entries = [user("Which one?"), assistant(`It is ${VALUES[0]}.`), ...turns(3)];
  const off = await sceneOf(entries, {
    compaction: { identifierPolicy: "custom", identifierInstructions: "Keep ticket numbers only." },
  });
  const { summary, dropped } = await compact(off.gateway);
  expect(summary).not.toContain(VALUES[0]);
  expect(dropped.map(({ text }) => text)).toContain(VALUES[0]);
  expect(off.server.requests[0].text).toContain("Keep ticket numbers only.");
});

describe("when the user's words exceed the budget", () => {
  const chatter = (count, from) =>
    Array.from({ length: count }, (_, at) => [user(`${filler(40, from + at)}.`), assistant(filler(100, at))]).flat();

  test("pins survive, the ledger keeps to a tenth of the window, and the loss report names the rest", async () => {
    const { gateway } = await sceneOf([...chatter(30, 0), withId("pin", user(filler(60, 777))), ...chatter(30, 30)], {
      window: 8000,
    });
    await gateway.call("transcript.pin", { key: KEY, entryId: "pin", pinned: true });
    const { summary, dropped } = await compact(gateway);
    expect(summary).toContain(filler(60, 777));
    expect(await gateway.core.meter.estimateText(ledgerOf(summary), [1, 0, 0, 0])).toBeLessThanOrEqual(800);
    const missing = Array.from({ length: 60 }, (_, at) => `${filler(40, at)}.`).filter(
      (text) => !summary.includes(text),
    );
    expect(dropped.map(({ text }) => text)).toEqual(missing);
    expect(missing.length).toBeGreaterThan(30);
  });

  test("a rule that the model quotes is kept from the middle of a long message, and later without the model's help", async () => {
    const rule = `Always ${filler(12, 5)}.`;
    const long = [...Array.from({ length: 30 }, (_, at) => `${filler(12, 100 + at)}.`)]
      .toSpliced(15, 0, rule)
      .join(" ");
    const { gateway, server, contextText } = await sceneOf([...chatter(10, 0), user(long), ...chatter(20, 10)], {
      window: 8000,
    });
    server.respond(({ text }) => (text.includes(rule) ? `## Standing rules\n- "${rule}"` : "Nothing."));
    await compact(gateway);
    server.respond("Nothing.");
    await gateway.core.writer.append(KEY, chatter(30, 200));
    await compact(gateway);
    expect(await contextText()).toContain(rule);
  });
});

test.skipIf(NO_SAMPLES)(
  `a real coding session shrinks fivefold with every request and changed file ${NEEDS_SAMPLES}`,
  async () => {
    const file = join(SAMPLES, "pi-coding-session.jsonl");
    const { gateway } = await sceneOf([]);
    await gateway.call("sessions.import", { file, key: "coding" });
    const { summary, tokensBefore, tokensAfter } = await gateway.call("compaction.run", {
      key: "coding",
      useModel: false,
    });
    expect(tokensBefore / tokensAfter).toBeGreaterThan(5);
    const messages = readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).message ?? []);
    const requests = messages.filter(({ role }) => role === "user").map(({ content }) => content[0].text);
    const calls = messages.flatMap(({ role, content, stopReason }) =>
      role === "assistant" && stopReason === "toolUse" ? content : [],
    );
    const paths = calls.filter(({ name }) => name === "write" || name === "edit").map((call) => call.arguments.path);
    expect(requests).toHaveLength(55);
    const sentences = requests.flatMap((text) => (/\s/.test(text) ? splitSentences(text).map((one) => one.text) : []));
    expect([...sentences, ...paths].filter((text) => !summary.includes(text))).toEqual([]);
    expect(summary).toMatch(/\(deleted\) \S+docs\/refactor\.md/);
    expect(summary).not.toMatch(/## Next Steps|Perfect!/);
  },
);

test("from far back, a person's identifiers and the changed files are won back, and the agent's identifiers are not", async () => {
  const far = [
    user(`Deploy ${VALUES[0]}.`),
    toolCalls(["w", "write", { path: "far.ts" }]),
    toolResult("w", "ok"),
    assistant(`At ${VALUES[1]}.`),
  ];
  const theirs = { type: "compaction", id: "theirs", summary: "Deployed.", firstKeptEntryId: "theirs" };
  const { gateway } = await sceneOf([...far, assistant("x ".repeat(9 * 2 ** 20)), theirs, ...turns(4)]);
  const { summary } = await compact(gateway, { useModel: false });
  expect([VALUES[0], "far.ts", VALUES[1]].map((text) => summary.includes(text))).toEqual([true, true, false]);
});
