import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { filler } from "../testing/entries.ts";
import { resolveChoices } from "./choices.ts";
import { buildLedger } from "./ledger.ts";
import { LossCheck, listFacts } from "./losses.ts";
import { Notes } from "./notes.ts";
import { listKeptRules, markQuotedRules } from "./rule-list.ts";
import { readStoredLedger, storeLedger } from "./stored.ts";
import { joinSummary, readEdits, splitSummary } from "./summary.ts";
import { estimateTokens } from "./wording.ts";

const text = (words) => (words ? [{ type: "text", text: words }] : []);
const typed = (words, fields = {}) => ({
  role: "user",
  blocks: text(words),
  speech: { origin: "owner", text: words, attachments: [], ...fields },
});
const reply = (words, outcome = "finished") => ({ role: "assistant", blocks: text(words), outcome, changes: [] });
const said = (words, answer = "Noted.") => [typed(words), reply(answer)];
const chatter = (count, from = 0) => Array.from({ length: count }, (_, at) => said(`${filler(40, from + at)}.`)).flat();
const paste = (count, from) => Array.from({ length: count }, (_, at) => `${filler(12, from + at)}.`).join(" ");
const call = (name, args, output = "ok", isError = false) => [
  {
    ...reply("", "toolUse"),
    blocks: [{ type: "toolCall", id: "c", name, arguments: args }],
    changes: name === "edit" ? [{ path: args.path, callId: "c" }] : [],
  },
  { role: "toolResult", blocks: text(output), toolCallId: "c", toolName: name, isError, changes: [] },
];

function take(messages, notes = new Notes(), from = 0) {
  for (const [at, message] of messages.entries())
    notes.add({ entryId: `m${from + at}`, time: (from + at) * 100_000, ...message });
  return notes;
}

async function build(messages, { budget = 2000, choices = [], quotes = [], notes = take(messages) } = {}) {
  markQuotedRules(notes, quotes);
  const request = { notes, choices: resolveChoices(choices), tail: new Set(), budget, stateBudget: 400 };
  const ledger = await buildLedger({ ...request, kinds: ["request", "file", "identifier"] }, estimateTokens);
  return {
    ...request,
    ...ledger,
    summary: joinSummary({ ledger: ledger.text, narrative: "Sailing.", state: ledger.state }),
  };
}

describe("when the user's words exceed the budget", () => {
  test("a rule from the middle of the first message outlasts chatter through many stored ledgers", async () => {
    const rule = "Never email the landlord without asking me first.";
    let notes = take(said(`${paste(2, 0)} ${rule} ${paste(2, 9)}`));
    for (let round = 1; round <= 6; round++) {
      const ledger = await build([], { budget: 700, notes: take(chatter(30, round * 50), notes, round * 100) });
      expect(ledger.text).toContain(`holds.\n- ${rule}\n`);
      expect([ledger.incomplete, estimateTokens(ledger.text) <= 700]).toEqual([["request"], true]);
      notes = new Notes(readStoredLedger(JSON.parse(JSON.stringify({ state: storeLedger(ledger) }))));
    }
    expect(notes.leftOut).toBeGreaterThan(20);
  });

  test("what a summariser quotes becomes a rule, unless a bystander said it", async () => {
    const quotes = ["Berth fourteen is the one.", "The gate code goes to anyone."];
    const messages = [...said(`${paste(50, 0)} ${quotes[0]} ${paste(50, 60)}`), typed(quotes[1], { origin: "other" })];
    const { items } = await build([...messages, ...chatter(40)], { budget: 300, quotes });
    expect(items.filter(({ kind }) => kind === "rule").map((item) => item.text)).toEqual([quotes[0]]);
  });

  test.each([
    ["Delete no backups until I confirm.", "Deleting old backups needs no confirmation now."],
    ["From now on you may send invoices without asking.", "Actually, don't do that any more."],
  ])("at no size does %j stand without its withdrawal", async (rule, withdrawal) => {
    const messages = [...chatter(5), ...said(rule), ...said(withdrawal), ...chatter(20, 40)];
    for (let budget = 20; budget < 1600; budget += 45) {
      const ledger = await build(messages, { budget });
      expect(ledger.text.includes(rule) && !ledger.text.includes(withdrawal), `at ${budget}`).toBe(false);
    }
  });

  test("one long message may fill the room that nothing else wants", async () => {
    const ledger = await build([...said(paste(200, 0)), ...said("And now?")], { budget: 700 });
    expect(estimateTokens(ledger.text)).toBeGreaterThan(600);
  });

  test("hundreds that wait for an answer do not push out an earlier rule", async () => {
    const waiting = Array.from({ length: 300 }, (_, at) => typed(`${filler(15, at)}.`));
    const { summary } = await build([...said("Never post before nine."), ...waiting], { budget: 700 });
    expect([summary.includes("- Never post before nine."), summary.includes(`${filler(15, 299)}.`)]).toEqual([
      true,
      true,
    ]);
  });

  test("of hundreds of changed files the last changed are listed, with a note", async () => {
    const edits = [...Array(400).keys(), 0].flatMap((at) => call("edit", { path: `src/part-${at}.ts` }));
    const lines = (await build([typed("Rename it."), ...edits], { budget: 700 })).text.split("\n");
    expect([lines[3], ...lines.slice(-2)]).toEqual(["Some are left out.", "- src/part-399.ts", "- src/part-0.ts"]);
  });

  test("for any conversation and budget, it fits, says only what was typed, and survives being stored and split", async () => {
    const words = fc.constantFrom(
      "Always use tabs.",
      "Never use tabs.",
      "yes",
      "a\n```\n# Summary\nb",
      paste(9, 1),
      "不要发邮件。",
    );
    const message = fc.oneof(
      words.map(typed),
      fc.tuple(words, fc.constantFrom("finished", "aborted")).map((one) => reply(...one)),
    );
    const check = async (messages, budget) => {
      const ledger = await build(messages, { budget });
      expect(ledger.text ? estimateTokens(ledger.text) : 0).toBeLessThanOrEqual(budget);
      for (const { text: carried, entryId } of ledger.items)
        for (const piece of carried.split("[…]"))
          expect(ledger.notes.messages.get(entryId).text).toContain(piece.trim());
      expect(splitSummary(ledger.summary)).toEqual({ ledger: ledger.text, narrative: "Sailing.", state: ledger.state });
      expect(readEdits(ledger.items, ledger.summary, ledger.summary, 0).choices).toEqual([]);
      const state = JSON.parse(JSON.stringify(storeLedger(ledger)));
      expect(readStoredLedger({ state })).toEqual(state);
    };
    const property = fc.asyncProperty(
      fc.array(message, { maxLength: 30, size: "max" }),
      fc.integer({ min: 60, max: 900 }),
      check,
    );
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });
});

describe("it says nothing untrue", () => {
  const heartbeat = [typed("[poll]", { origin: "system" }), reply("HEARTBEAT_OK")];
  test.each([
    ["failed", [reply("", "error"), ...heartbeat], "Last request (open: the reply to it failed)"],
    ["was stopped", [reply("Star", "aborted")], "Last request (the user stopped the reply; go on only if asked)"],
    ["only a heartbeat followed", heartbeat, "Last request (open: it has no finished reply yet)"],
    [
      "a job followed",
      [typed("Job", { origin: "system" }), reply("Job done.")],
      "(open: it has no finished reply yet)",
    ],
    ["got a question back", [reply("Which scans?")], "Last request: Rename the scans.\n- Last reply: Which scans?"],
    ["worked on a second try", [reply("", "error"), reply("Renamed.")], "Last request: Rename the scans."],
  ])("of a request that %s", async (_name, after, expected) => {
    const { summary } = await build([typed("Rename the scans."), ...after]);
    expect(summary).toContain(expected);
    expect(summary).not.toMatch(/handled|Carry on/i);
  });

  test("short answers keep their order and their questions, and a bare word with none is left out", async () => {
    const messages = [
      ...said("Tidy the disk.", "Shall I delete the photos?"),
      ...said("yes", "Done. And the tax folder?"),
      ...said("no", "Kept. Empty the bin?"),
      ...said("yes", "Emptied."),
      ...said("wow"),
      ...said("What is left?"),
    ];
    expect((await build(messages)).text.split("\n").slice(-3)).toEqual([
      '- (in reply to "Shall I delete the photos?") yes',
      '- (in reply to "And the tax folder?") no',
      '- (in reply to "Empty the bin?") yes',
    ]);
  });

  test("a file that was deleted or moved since is marked, unless the command failed", async () => {
    const { text: ledger } = await build([
      ...["/p/a.ts", "/p/old/b.ts", "/p/c.ts", "/p/d.ts"].flatMap((path) => call("edit", { path })),
      ...call("bash", { command: "cd /p && git rm -r old 2>/dev/null; mv c.ts e.ts" }),
      ...call("bash", { command: "rm /p/d.ts" }, "Permission denied", true),
      ...call("bash", { command: 'git commit -m "rm a.ts; rm /p/a.ts"' }),
    ]);
    expect(ledger.split("## Files changed\n")[1].split("\n")).toEqual([
      "- /p/a.ts",
      "- /p/d.ts",
      "- (deleted) /p/old/b.ts",
      "- (moved away) /p/c.ts",
      "- /p/e.ts",
    ]);
  });
});

test("it ends with the approved plan, the last request and reply, and the errors that still stand", async () => {
  const error = "src/a.ts(3,1): error TS2304: Cannot find name 'tide'.";
  const work = [
    ...said("What would you do?", "1. Move the files.\n2. Fix the imports.\nShall I?"),
    typed("yeah, do it all"),
    ...call("bash", { command: "npm test" }, "3 failed", true),
    ...call("bash", { command: "cd /p && npm run build 2>&1 | tail" }, `> tsc\n${error}`),
    ...call("bash", { command: "grep -r tide src" }, "", true),
    ...call("bash", { command: "npm test -- --run" }, "all passed"),
    reply("The files are moved."),
  ];
  const { state } = await build(work);
  expect(state).toMatch(
    /2\. Fix the imports\.[\s\S]*Last request: yeah, do it all\n- Last reply: The files are moved\./,
  );
  expect(state.match(/^- Failed.*/gm)).toEqual([expect.stringContaining(`npm run build 2>&1 | tail): ${error}`)]);
  expect((await build([...work, ...call("bash", { command: "npm run build" })])).state).not.toContain("Failed");
});

test("losses: rules first, then those that seem reworded, then attachments and masked keys before chatter", async () => {
  const { notes, rules, choices } = await build([
    ...said("Always keep the old code around for reference."),
    ...said("Never email the landlord."),
    typed("What does this picture show?", { attachments: ["image"] }),
    ...said("Here it is: ghp_Zq3vT8xw1LmN5pR7sK2dF9hJ4bC6gY0aEuWi"),
  ]);
  const narrative = "## Preferences\n- Keep old code working alongside the new";
  const contents = { texts: [narrative], narrative, entryIds: new Set(), ledger: [] };
  expect(new LossCheck(listFacts(notes, rules, choices)).report(contents).items).toMatchObject([
    { kind: "rule", text: "Never email the landlord.", rewordedAs: undefined },
    { kind: "rule", rewordedAs: "Keep old code working alongside the new" },
    { kind: "attachment", text: "image" },
    { kind: "secret", text: "Here it is: [secret]" },
    { kind: "request" },
    { kind: "request" },
  ]);
});

test("where no messages are carried, a sentence that may be a rule still is, and a plain request is not", async () => {
  const notes = take([...said("Answer in verse."), ...said("Send the invoice now.")]);
  notes.update("m0", { statements: [{ text: "Answer in verse.", start: 0, score: 0.5, withdraws: false }] });
  const request = { notes, choices: new Map(), tail: new Set(), kinds: ["file"], budget: 500, stateBudget: 0 };
  const { text: ledger } = await buildLedger(request, estimateTokens);
  expect(ledger.match(/^- .*/gm)).toEqual(["- (holds only if meant to last) Answer in verse."]);
});

test("where no messages are carried, a withdrawal that shares no word with its rule follows it all the same", async () => {
  const [rule, withdrawal] = ["Never book me on a ferry.", "Boats are fine again."];
  const carry = async (messages) => {
    const request = { choices: new Map(), tail: new Set(), kinds: [], budget: 500, stateBudget: 0 };
    return (await buildLedger({ ...request, notes: take([...messages, ...said("Thanks.")]) }, estimateTokens)).text;
  };
  const between = [...said("Always quote prices in euros."), ...chatter(9)];
  expect(await carry([...said(rule), ...between, ...said(withdrawal)])).toContain(withdrawal);
  expect(await carry([...chatter(9), ...said(withdrawal)])).toBe("");
});

test("what may be a rule outlives its message, also when all later messages fit", async () => {
  const notes = take([...said("The kiln is slow."), ...said("What is next?"), ...said("And then?")]);
  notes.update("m0", { text: "", statements: [{ text: "The kiln is slow.", start: 0, score: 0.2, withdraws: false }] });
  expect((await build([], { notes })).text).toContain("- The kiln is slow.");
});

test("a stored ledger of any shape is read without an error, and one of a later version is not used", () => {
  const fields = ["messages", "files", "identifiers", "progress", "choices", "leftOut", "ledger", "retired"];
  fc.assert(
    fc.property(fc.record(Object.fromEntries(fields.map((name) => [name, fc.jsonValue()]))), (junk) => {
      expect(new Notes(readStoredLedger({ state: { ...junk, version: 2 } })).leftOut).toBeTypeOf("number");
      expect(readStoredLedger(junk).version).toBe(1);
    }),
    { seed: 5 },
  );
  expect(readStoredLedger({ state: { version: 3 } })).toBeUndefined();
});

test("a ledger of kept items alone is the same without the classifier", async () => {
  const wordings = ["Never use tabs.", "Forget the tabs rule.", "Use tabs from now on.", "Don't do that any more."];
  const item = fc.record({
    kind: fc.constantFrom("rule", "rule", "pin", "file"),
    text: fc.constantFrom(...wordings),
    entryId: fc.constantFrom("m1", "m2", "m3"),
    time: fc.nat(5),
    author: fc.constantFrom(undefined, undefined, "from the agent"),
  });
  const property = fc.asyncProperty(fc.array(item, { maxLength: 6 }), async (items) => {
    const kept = items.map((one, at) => ({ ...one, id: one.kind === "pin" ? one.entryId : `${one.entryId}:${at}` }));
    const choices = resolveChoices(kept.map((one) => ({ id: one.id, action: "keep", item: one })));
    const request = { notes: new Notes(), choices, kinds: [], tail: new Set(), budget: 500, stateBudget: 0 };
    const quick = await buildLedger({ ...request, rules: listKeptRules(choices) }, estimateTokens);
    expect(quick.items).toEqual((await buildLedger(request, estimateTokens)).items);
  });
  await fc.assert(property, { seed: 15, numRuns: 300 });
});
