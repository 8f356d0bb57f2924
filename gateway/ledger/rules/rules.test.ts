import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { filler } from "../../testing/entries.ts";
import { chooseRules } from "./choose-rules.ts";
import { findStatements } from "./find-rules.ts";
import { isRule, resolveRules } from "./resolve-rules.ts";
import { splitSentences } from "./sentences.ts";

const listRules = (message) =>
  findStatements(message)
    .filter(isRule)
    .map(({ text }) => text);
const resolve = (messages) =>
  resolveRules(
    messages.flatMap((message, turn) =>
      findStatements(message).map((one) => ({ ...one, turn, id: `${turn}:${one.start}` })),
    ),
  );
const choose = (messages, chars) =>
  chooseRules(resolve(messages), chars, ({ text }) => text.length).map(({ text }) => text);
const chatter = (count) =>
  Array.from({ length: count }, (_, at) => {
    const thing = ["ticket", "printer", "garden", "photo", "flight"][at % 5];
    return [
      `I never got the ${thing}, find it.`,
      `Can you fix the ${thing} now?`,
      `Don't move that ${thing} yet, ask me first.`,
    ][at % 3];
  });

describe("finding", () => {
  test.each([
    "Never phone the landlord.",
    "Don't book anything until I confirm.",
    "Don't merge it unless I ask.",
    "Never edit @src/generated/schema.ts by hand.",
    "From now on, timesheets go to Ingrid.",
    "I'm allergic to kiwi.",
    "I can't do ladders.",
    "Answer in Swedish.",
    "The attic is off limits.",
    "I prefer ferries to planes.",
    "Mulai sekarang jangan pakai singkatan.",
    "以后不要在周末给我排会。",
    "今後は必ず敬語で返信してください。",
    "A partir de ahora no uses abreviaturas.",
    "Ab sofort bitte keine Anrufe am Wochenende.",
    "Désormais, ne réserve jamais de vol de nuit.",
  ])("%s is a rule", (rule) => expect(listRules(rule)).toEqual([rule]));

  test.each([
    "fix the build",
    "alright, read @src/main.ts @src/tui/renderer.ts in full.",
    "move @src/utils/config.ts to src/",
    "Sąsiad pożyczył wiertarkę i oddał dopiero po miesiącu.",
    "Why does it always crash?",
    "I never saw that film.",
    "Send Ingrid the timesheet today.",
    "Don't hesitate to get in touch.",
    "See this:\n```\n// Never call this twice.\nAlways use the lock.\n```",
    "She wrote:\n> From now on, always pay me in cash.",
    'Error: 400 {"message":"The body is malformed.\n Never send an empty list.\n Always give a name."}',
    "2026-03-01 10:00:00 WARN Never run this as root.",
    'The sign said "From now on, all visitors must always report to reception before they come in."',
    "Thoughts?\n---------- Forwarded message ----------\nFrom now on, always pay me in cash.",
  ])("%j holds no rule", (message) => expect(listRules(message)).toEqual([]));

  test.each(["Всегда отвечай мне по-русски.", "हमेशा हिंदी में जवाब दो।", "لا ترسل أي رسالة قبل أن تسألني."])(
    "%s, in a language without training, is a candidate",
    (rule) =>
      expect(
        findStatements(`The parcel came yesterday. ${rule} It was late.`).some(({ text }) => text.includes(rule)),
      ).toBe(true),
  );

  test.each([
    "You put the total first. Always do that.",
    "Never round the prices. That goes for tax too.",
    "Never phone the landlord. Use the form on his website.",
    "Never touch these folders:\n- vendor\n- dist",
    '"From now on, I want you to send every single timesheet to Ingrid before noon."',
  ])("%j is one rule", (message) => expect(listRules(message)).toEqual([message]));

  test.each([
    ["The boiler man charged 90 and stayed ten minutes.", "Tenants report faults in writing.", "Draft a notice."],
    [
      "Un client est parti sans payer hier soir.",
      "Les groupes paient un acompte à la réservation.",
      "Écris-moi une affiche.",
    ],
    ["昨日は雨で散々でした。", "予約は前日までに受け付けます。", "案内文を作ってください。"],
  ])("between %j and a request, the plain fact %j is the rule", (story, rule, request) => {
    expect(listRules([story, rule, request].join(" "))).toEqual([rule]);
  });

  test("a list of words is faint, however long", () => {
    const lists = Array.from({ length: 200 }, (_, seed) => `${filler(8 + (seed % 70), seed)}.`);
    expect(lists.flatMap(findStatements).filter(({ score }) => score >= 0.15)).toEqual([]);
  });

  test("each item under a heading of rules is a rule", () => {
    expect(listRules("Rules:\r\n1. Short replies\r\n2. Metric units\r\n\r\nWhat time is it?")).toEqual([
      "1. Short replies",
      "2. Metric units",
    ]);
  });

  test("sentences and statements are exact parts of any message, in order", () => {
    const piece = fc.constantFrom(
      "Never do that",
      "always",
      ". ",
      "\n",
      "\r\n",
      "。",
      '"',
      "```",
      "- ",
      "Rules:",
      "😀".repeat(130),
      "e.g. ",
      " ",
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        const message = pieces.join("");
        for (const parts of [splitSentences(message), findStatements(message)]) {
          let end = 0;
          for (const { text, start } of parts) {
            expect(start).toBeGreaterThanOrEqual(end);
            end = start + text.length;
            expect(message.slice(start, end)).toBe(text);
            expect(text.isWellFormed()).toBe(true);
          }
        }
      }),
      { seed: 1 },
    );
  });

  test.each(["a", " ", '"', "“", "_", "1. ", "\n", "好"])("a rule is found after 300,000 of %j", (unit) => {
    expect(listRules(`${unit.repeat(300_000)}\n\nNever phone the landlord.`).at(-1)).toContain(
      "Never phone the landlord.",
    );
  });
});

describe("resolving", () => {
  const statuses = (messages) => resolve(messages).map(({ status }) => status);

  test("a repeat replaces a rule, and a rule that differs by a sign does not", () => {
    expect(statuses(["Never use emojis.", "Please never use emojis!"])).toEqual(["replaced", "in-force"]);
    expect(statuses(["Never use C.", "Never use C++."])).toEqual(["in-force", "in-force"]);
  });

  test("a rule is withdrawn only when the whole of it is named", () => {
    expect(statuses(["Never use emojis.", "Forget what I said about emojis."])).toEqual(["withdrawn", "withdrawal"]);
    expect(
      statuses(["Always write commit messages in French.", "Forget the rule about commit messages in French."])[0],
    ).toBe("withdrawn");
    const [rule, part] = resolve(["Never use emojis or slang.", "Forget what I said about emojis."]);
    expect(rule).toMatchObject({ status: "in-force", revisedBy: [part!.id] });
  });

  test.each(["Don't use emojis any more.", "Don't forget the rule about emojis.", "Should we drop the emoji rule?"])(
    "%s leaves the ban in force",
    (later) => expect(statuses(["Never use emojis.", later])[0]).toBe("in-force"),
  );

  test.each([
    "send the invoice now",
    "Send the invoice to Dana now.",
    "Deploy to production now.",
    "Drop the orders table.",
  ])("%s revises nothing", (request) => {
    const [rule, ...others] = resolve(["Always write commit messages in French.", request]);
    expect(rule!.revisedBy).toEqual([]);
    expect(others.filter(({ withdraws }) => withdraws)).toEqual([]);
  });

  test("a one-off exception does not travel with the rule, where it would be obeyed again", () => {
    expect(resolve(["Never restart the database.", "Restart the database now."])[0]!.revisedBy).toEqual([]);
  });

  test("a new value overtakes the old, but bans pile up", () => {
    const overtaken = (messages) => resolve(messages).map((rule) => rule.overtaken ?? false);
    expect(overtaken(["Always sign letters 'Jo'.", "From now on, sign letters 'Ames'."])).toEqual([true, false]);
    expect(overtaken(["Never edit the file 'alpha'.", "Never edit the file 'beta'."])).toEqual([false, false]);
  });

  test("100,000 statements on one subject resolve, and the last is chosen", { tags: "slow" }, () => {
    const statements = Array.from({ length: 100_000 }, (_, turn) => ({
      ...{ id: `${turn}`, turn, start: 0, score: 0.9, withdraws: false },
      text: `Always cap the hotel budget at ${turn} euros.`,
    }));
    expect(chooseRules(resolveRules(statements), 1, () => 1).map(({ id }) => id)).toEqual(["99999"]);
  });
});

describe("choosing", () => {
  test.each([
    ["You can pay the electricity bill automatically each month.", 0, "Don't do that any more, ask me first."],
    ["Never book a hotel without a lift.", 40, "Hotels don't need a lift any more."],
    ["Always send the timesheets to Ingrid.", 40, "From now on, timesheets go to Pavel instead."],
    ["以后不要在周末给我排会。", 40, "周末排会的规定取消了。"],
  ])("at no size does %j stand without what revised it", (rule, distance, revision) => {
    const messages = [...chatter(100), rule, ...chatter(distance), revision, ...chatter(100)];
    const choices = Array.from({ length: 40 }, (_, step) => choose(messages, step * 25));
    expect(choices.filter((chosen) => chosen.includes(rule) && !chosen.includes(revision))).toEqual([]);
    expect(choices.at(-1)).toContain(revision);
  });

  test("a long sure rule comes before short doubtful ones", () => {
    const statement = (id, score, text) => ({ id, score, text, status: "in-force", revisedBy: [] });
    const statements = [statement("long", 0.7, "a".repeat(500)), statement("short", 0.5, "b")];
    expect(chooseRules(statements, 1, () => 1).map(({ id }) => id)).toEqual(["long"]);
  });

  test("a rule in the middle of the first message outlasts chatter", () => {
    const rule = "I can't have anything with sesame in it.";
    const first = `We moved house last week and the kitchen is still in boxes. ${rule} What could I cook tonight with one pan?`;
    expect(choose([first, ...chatter(300)], 120)).toContain(rule);
  });
});
