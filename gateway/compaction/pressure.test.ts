import { describe, expect, test } from "vitest";
import { KEY as key, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, filler, toolCalls, toolResult, user, withId } from "../testing/entries.ts";

const compact = (gateway, options = {}) => gateway.call("compaction.run", { key, ...options });
const pin = (gateway, entryId, pinned = true) => gateway.call("transcript.pin", { key, entryId, pinned });
const said = (text, fields) => [user(text, fields), assistant("Noted.")];
const chatter = (count, from = 0) => Array.from({ length: count }, (_, at) => said(`${filler(40, from + at)}.`)).flat();
const paste = (count, from) => Array.from({ length: count }, (_, at) => `${filler(12, from + at)}.`).join(" ");

test("rules from the middle of a long paste are kept exactly, quoted in part or not at all", async () => {
  const rules = [
    "本番のデータベースには触らないこと。変更の前に必ず確認すること。",
    "मेरी अनुमति के बिना कोई ईमेल मत भेजना।",
    "Никогда не удаляй резервные копии.",
  ];
  const quoted = filler(10, 9000);
  const long = [paste(150, 0), ...rules, `Wind ${quoted} keel.`, paste(150, 200)].join(" ");
  const { gateway, server } = await sceneOf([...chatter(5), ...said(long)], { window: 8000 });
  server.respond(`## Standing rules\n### Safety\n- "${quoted}"`);
  for (const round of [1, 2, 3]) {
    const { summary } = await compact(gateway);
    expect([...rules, quoted].filter((rule) => !summary.split("# Ledger")[1].includes(rule))).toEqual([]);
    expect(summary).not.toMatch(/\[…\]\s*\[…\]/);
    server.respond("Nothing.");
    await gateway.core.writer.append(key, chatter(30, round * 100));
  }
});

test("one long message may fill the room that nothing else wants", async () => {
  const { gateway } = await sceneOf(said(paste(100, 0)), { window: 8000 });
  const { summary } = await compact(gateway, { useModel: false });
  expect(summary.split("(excerpt)")[1].match(/\./g).length).toBeGreaterThan(30);
});

test("a pinned rule brings its withdrawal along", async () => {
  const withdrawal = `${filler(40, 3)} backups ${filler(5, 4)}`;
  const entries = [withId("rule", user("Keep all backups.")), ...chatter(30), ...said(withdrawal), ...chatter(30, 40)];
  const { gateway } = await sceneOf([...said("Hello."), ...entries], { window: 2500 });
  await pin(gateway, "rule");
  expect((await compact(gateway, { useModel: false })).summary).toContain(withdrawal);
});

test("however many rules are quoted, none is kept without a later one, which may withdraw it in other words", async () => {
  const withdrawal = `Go ahead now, ${filler(30, 7)}.`;
  const others = (from) => Array.from({ length: 12 }, (_, at) => `${filler(12, from + at)}.`);
  for (const after of [[], others(200), [...others(200), ...others(300)]]) {
    const rules = ["Erase zero backups.", ...others(100), ...others(400), withdrawal, ...after];
    const respond = ["## Standing rules", ...rules].join("\n");
    const { gateway } = await sceneOf([...rules.flatMap((rule) => said(rule)), ...turns(4)], { window: 4000, respond });
    const { ledger } = await gateway.call("compaction.draft", { key });
    const kept = rules.filter((rule) => ledger.some(({ text }) => text === rule));
    expect(kept.length).toBeLessThan(rules.length);
    expect(kept).toEqual(rules.slice(-kept.length));
  }
});

test("a message that is put back stands where it was said", async () => {
  const entries = [
    ...said("Use tabs.", { timestamp: 1 }),
    withId("second", user("No, spaces.", { timestamp: 2 })),
    ...said("Two of them.", { timestamp: 3 }),
  ];
  const { gateway } = await sceneOf([...entries, ...turns(3)]);
  await gateway.call("compaction.retire", { key, factId: "second", retired: true });
  await compact(gateway);
  await pin(gateway, "second");
  await gateway.core.writer.append(key, turns(3, 500, 3));
  expect((await compact(gateway)).summary).toContain("- Use tabs.\n- (pinned) No, spaces.\n- Two of them.");
});

describe("open requests", () => {
  const step = (id) => [toolCalls([id, "read"]), toolResult(id, filler(900))];

  test("one stays open when another is added to it", async () => {
    const { gateway } = await sceneOf([user("Migrate the database."), ...step("a")]);
    await compact(gateway);
    await gateway.core.writer.append(key, [user("And the cache."), ...step("b")]);
    expect((await compact(gateway)).summary).toMatch(
      /## Open request\n.*\n- Migrate the database\.\n- And the cache\./,
    );
  });

  test("hundreds that wait for an answer do not push out an earlier rule", async () => {
    const waiting = Array.from({ length: 300 }, (_, at) => user(`${filler(15, at)}.`));
    const { gateway } = await sceneOf([...said("Never post before nine."), ...waiting], { window: 8000 });
    const { summary } = await compact(gateway, { useModel: false });
    expect([summary.includes("- Never post before nine."), summary.endsWith(`${filler(15, 299)}.`)]).toEqual([
      true,
      true,
    ]);
  });

  test("a long one loses its middle, but not a rule that was quoted from there", async () => {
    const request = `Sort these. ${paste(100, 0)} Skip the drafts. ${paste(100, 200)} Then report.`;
    const respond = '## Standing rules\n- "Skip the drafts."';
    const { gateway } = await sceneOf([user(request), ...step("a")], { window: 8000, respond });
    expect((await compact(gateway)).summary).toMatch(/\(excerpt\) Sort these\..*Skip the drafts\..*Then report\.$/);
  });
});

test("of hundreds of changed files all are listed, or else the last changed, with a note", async () => {
  const paths = Array.from({ length: 400 }, (_, at) => `src/part-${at}.ts`);
  const edits = [...paths, paths[0]].flatMap((path, at) => [
    toolCalls([`c${at}`, "edit", { path }]),
    toolResult(`c${at}`, filler(30)),
  ]);
  const listed = async (window) => {
    const { gateway } = await sceneOf([user("Rename it everywhere."), ...edits, assistant("Done.")], { window });
    return (await compact(gateway, { useModel: false })).summary.split("## Files changed\n")[1].split("\n");
  };
  expect(await listed(200_000)).toHaveLength(400);
  const few = await listed(8000);
  expect([few[0], ...few.slice(-2)]).toEqual(["Some are left out.", "- src/part-399.ts", "- src/part-0.ts"]);
});

describe("a session of the user's own words", () => {
  test("is left alone, at no cost, while they fit the ledger", async () => {
    const { gateway, server } = await sceneOf(Array.from({ length: 5 }, (_, at) => user(`a\n${filler(200, at)}`)));
    await expect(compact(gateway)).rejects.toThrow("nearly all your own words");
    expect(server.requests).toEqual([]);
  });

  test("shrinks at each overflow, though config claims a window that would hold them all", async () => {
    const { gateway, server, contextText } = await sceneOf([...said("Never post before nine."), ...chatter(150)], {
      claimedWindow: 128_000,
    });
    server.respond(({ text }) => {
      if (text.includes("<conversation>")) return "Talk of boats.";
      return text.length > 20_000 ? { error: { status: 400, message: "context length exceeded" } } : "Answered.";
    });
    await gateway.call("chat.send", { key, text: "Still there?" });
    await expect.poll(contextText, { timeout: 20_000 }).toMatch(/Never post before nine\.[\s\S]*Answered\.$/);
  });
});

describe.each([false, true])("pins (successor files: %s)", (truncateAfterCompaction) => {
  const options = { compaction: { truncateAfterCompaction } };
  const RESULT = "berth 14 is free on Sundays";

  test("one on a tool result holds through an undo, until it is taken off", async () => {
    const entries = [user("Look."), toolCalls(["c", "read"]), withId("result", toolResult("c", RESULT)), ...turns(3)];
    const { gateway, contextText } = await sceneOf(entries, options);
    const { transcriptId } = await gateway.call("transcript.page", { key });
    const setPin = (pinned) => gateway.call("transcript.pin", { key, transcriptId, entryId: "result", pinned });
    const holdsAfterCompacting = async () => {
      await gateway.core.writer.append(key, turns(2));
      return (await compact(gateway)).summary.includes(RESULT);
    };
    expect(await holdsAfterCompacting()).toBe(false);
    await setPin(true);
    expect(await contextText()).toContain(RESULT);
    await gateway.call("compaction.undo", { key });
    expect([await holdsAfterCompacting(), await holdsAfterCompacting()]).toEqual([true, true]);
    await setPin(false);
    expect(await holdsAfterCompacting()).toBe(false);
  });

  test("what is pinned or retired during a preview counts at the next compaction", async () => {
    const entries = [withId("one", user("Use tabs.")), withId("two", user("Be brief.")), ...turns(3)];
    const { gateway } = await sceneOf(entries, options);
    const { draftId, summary } = await gateway.call("compaction.draft", { key });
    await pin(gateway, "one");
    await gateway.call("compaction.retire", { key, factId: "two", retired: true });
    await gateway.call("compaction.commit", { key, draftId, summary });
    await gateway.core.writer.append(key, turns(3, 500, 3));
    expect((await compact(gateway)).summary).toContain("ones.\n- (pinned) Use tabs.\n- Do step 0.");
  });
});

test("a pin too large for the window is refused, and pins that fill it are named as the cause", async () => {
  const replies = [0, 1, 2, 3].map((at) => withId(`reply${at}`, assistant(filler(1200, at))));
  const { gateway, server } = await sceneOf([withId("huge", user(filler(3000))), ...replies], { window: 4000 });
  await expect(pin(gateway, "huge")).rejects.toThrow("too large to pin");
  for (const { id } of replies) await pin(gateway, id);
  await expect(compact(gateway)).rejects.toThrow("Unpin some messages");
  expect(server.requests).toEqual([]);
});

test("a ledger made for a large window is cut down for a small one, with nothing new to summarise", async () => {
  const { home, gateway, server } = await sceneOf([...said("Never post before nine."), ...chatter(150), ...turns(6)]);
  await compact(gateway);
  home.write("tidemark.json", JSON.stringify(server.config({ ids: ["model"], window: 4000 })));
  const small = await compact(gateway);
  expect(small.tokensAfter).toBeLessThan(800);
  expect(small.summary).toContain("Never post before nine.");
});

test("an editor that changes line ends retires nothing", async () => {
  const { gateway } = await sceneOf([...said("Two rules:\r\nask first"), ...turns(3)]);
  const { draftId, summary } = await gateway.call("compaction.draft", { key });
  await gateway.call("compaction.commit", { key, draftId, summary: summary.replaceAll("\r", "") });
  await gateway.core.writer.append(key, turns(3, 500, 3));
  expect((await compact(gateway)).summary).toContain("Two rules:\r\nask first");
});
