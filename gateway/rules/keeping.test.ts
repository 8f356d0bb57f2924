import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openChat } from "../testing/chat.ts";
import { KEY as key, sceneOf, turns } from "../testing/compaction-scene.ts";
import { assistant, filler, user, withId } from "../testing/entries.ts";
import { TestHome } from "../testing/home.ts";
import { NEEDS_SAMPLES, NO_SAMPLES, SAMPLES } from "../testing/samples.ts";

const RULE = "Never spend more than €140 on a room.";
const KEPT = "Berth 14 is free on Sundays.";
const compact = (gateway, options = {}) => gateway.call("compaction.run", { key, useModel: false, ...options });
const rulesOf = async (gateway, session = key) => (await gateway.call("rules.list", { key: session })).rules;

/** The text of the request that the model gets for one more message. */
async function nextRequest({ gateway, server }, session = key) {
  await gateway.call("chat.send", { key: session, text: "What now?", wait: true });
  return server.requests.at(-1).text;
}

describe.each([false, true])("what is kept (successor files: %s)", (truncateAfterCompaction) => {
  async function keptAfterCompacting() {
    const entries = [
      withId("first", user("Find a berth.")),
      assistant("Looking."),
      ...turns(3),
      withId("kept", assistant(KEPT)),
    ];
    const scene = await sceneOf([...entries, ...turns(4, 500, 3)], { compaction: { truncateAfterCompaction } });
    const { transcriptId } = await scene.gateway.call("transcript.page", { key });
    const { entryId } = await compact(scene.gateway, { summaryTokens: 64 });
    const pin = (pinned) => scene.gateway.call("transcript.pin", { key, transcriptId, entryId: "kept", pinned });
    await Promise.all([pin(true), pin(true)]);
    return { ...scene, entryId, transcriptId, pin };
  }

  test("is in the request once, after a restore, a branch, an edit and another compaction", async () => {
    const scene = await keptAfterCompacting();
    const { gateway, entryId } = scene;
    const count = async (session) => (await nextRequest(scene, session)).split(KEPT).length - 1;
    expect(await count()).toBe(1);
    await gateway.call("compaction.restore", { key, entryId });
    expect(await count()).toBe(1);
    expect(await count((await gateway.call("compaction.branch", { key, entryId })).key)).toBe(1);
    await gateway.call("compaction.undo", { key, entryId });
    await gateway.call("chat.edit", { key, entryId: "first", text: "Find a mooring.", wait: true });
    expect(scene.server.requests.at(-1).text).toContain(KEPT);
    await gateway.core.writer.append(key, turns(4));
    expect((await compact(gateway)).summary).toContain(KEPT);
  });

  test("shows as kept in its own transcript, and can be released there", async () => {
    const { gateway, transcriptId, pin } = await keptAfterCompacting();
    const isKept = async () =>
      (await gateway.call("transcript.entry", { key, transcriptId, entryId: "kept" })).entry.pinned;
    expect([await isKept(), await rulesOf(gateway)]).toMatchObject([true, [{ text: KEPT, inContext: true }]]);
    await pin(false);
    expect([await isKept(), await rulesOf(gateway)]).toEqual([undefined, []]);
  });

  test("a retired rule is taken back at once, and can be brought back after later compactions", async () => {
    const scene = await sceneOf([withId("rule", user(RULE)), ...turns(4)], { compaction: { truncateAfterCompaction } });
    const { gateway, contextText } = scene;
    await compact(gateway);
    await gateway.call("rules.retire", { key, id: "rule:0" });
    expect(await nextRequest(scene)).toContain(`They no longer apply.\n- ${RULE}`);
    for (const round of [1, 2]) {
      await gateway.core.writer.append(key, turns(4, 500, round * 10));
      await compact(gateway);
    }
    expect(await contextText()).not.toContain("€140");
    expect(await gateway.call("rules.list", { key })).toMatchObject({ rules: [], former: [{ ended: "retired" }] });
    await gateway.call("compaction.retire", { key, factId: "rule:0", retired: false });
    expect(await nextRequest(scene)).toContain(RULE);
    expect(await rulesOf(gateway)).toMatchObject([{ text: RULE, entryId: "rule", inContext: true }]);
  });
});

test.each([false, true])(
  "lines corrected, added and deleted in a preview stay so (kept before: %s)",
  async (isKept) => {
    const entries = [withId("rule", user(RULE)), assistant("Noted."), user("Always book by the sea."), ...turns(4)];
    const { gateway } = await sceneOf(entries, {
      respond: "They said: always book by the sea, if we can find a place.",
    });
    if (isKept) await gateway.call("transcript.pin", { key, entryId: "rule", pinned: true });
    const { draftId, summary } = await gateway.call("compaction.draft", { key });
    const edited = summary
      .replace("€140 on a room.", "€160 on a room.\n- The dog comes too.")
      .replace("- Always book by the sea.\n", "");
    await gateway.call("compaction.commit", { key, draftId, summary: edited });
    await gateway.core.writer.append(key, turns(4, 500, 4));
    const next = await compact(gateway);
    expect(next.summary.match(/€\d+|The dog comes too|Always book/g).sort()).toEqual(["The dog comes too", "€160"]);
    expect(next.dropped).toEqual([]);
  },
);

test("words that a small window left out are reported as lost, and return on a large one", async () => {
  const chatter = Array.from({ length: 40 }, (_, at) => [user(`${filler(40, at)}.`), assistant(filler(60))]).flat();
  const { home, gateway, server } = await sceneOf(chatter, { claimedWindow: 8000 });
  await compact(gateway);
  await gateway.core.writer.append(key, turns(4));
  const { loss, summary } = await gateway.call("compaction.draft", { key, useModel: false });
  expect([summary.includes("Some are left out."), loss.counts.request.lost > 20]).toEqual([true, true]);
  home.write("tidemark.json", JSON.stringify(server.config({ ids: ["model"], window: 200_000 })));
  await gateway.core.writer.append(key, turns(8));
  expect((await compact(gateway)).summary).toMatch(new RegExp(`^(?![^]*Some are left out)[^]*${filler(40, 0)}`));
});

test("rules cross daily resets, /new takes only those kept for more, and those reach other sessions", async () => {
  let now = new Date(2027, 0, 2, 12).getTime();
  const chat = await openChat({ now: () => now });
  const { gateway, say } = chat;
  const main = "agent:main:main";
  const held = async (session = main) =>
    (await nextRequest(chat, session)).match(/€140|landlord|dog comes|metric|the tent/g)?.sort() ?? [];
  await say(`We go in May. ${RULE} Where is the tent?`);
  await say("Never email the landlord.");
  await gateway.call("rules.retire", { key: main, id: (await rulesOf(gateway, main))[1].id });
  await gateway.call("rules.add", { key: main, text: "The dog comes too." });
  const { id } = await gateway.call("rules.add", { key: main, text: "Use metric units.", scope: "agent" });
  for (const _day of [1, 2]) {
    now += 24 * 3_600_000;
    expect(await held()).toEqual(["dog comes", "metric", "€140"]);
  }
  expect(await held("agent:main:other")).toEqual(["metric"]);
  expect(await held("agent:work:main")).toEqual([]);
  await gateway.call("rules.keep", { key: main, id, scope: "everywhere" });
  expect(await held("agent:work:main")).toEqual(["metric"]);
  await say("/new");
  expect(await held()).toEqual(["metric"]);
  now += 1000;
  await gateway.call("rules.retire", { key: main, id });
  expect(await nextRequest(chat, "agent:work:main")).toContain("They no longer apply.\n- Use metric units.");
  expect(await held("agent:main:fresh")).toEqual([]);
});

test("the list says which rules the model lacks or has reworded, and a correction takes a rule's place", async () => {
  const theirs = {
    type: "compaction",
    id: "c",
    summary: "Rooms: spend no more than about €150.",
    firstKeptEntryId: "c",
  };
  const scene = await sceneOf([
    withId("rule", user(RULE)),
    user("Never email the landlord."),
    assistant("Noted."),
    theirs,
  ]);
  const { gateway } = scene;
  expect(await rulesOf(gateway)).toMatchObject([
    { text: RULE, entryId: "rule", inContext: false, rewordedAs: theirs.summary },
    { inContext: false, rewordedAs: undefined },
  ]);
  await gateway.call("rules.keep", { key, id: "rule:0", text: RULE.replace("140", "160") });
  expect((await nextRequest(scene)).match(/€1[46]0/g)).toEqual(["€160"]);
  expect((await rulesOf(gateway)).filter(({ kept }) => kept)).toMatchObject([{ entryId: "rule", inContext: true }]);
});

test("a ledger of format 1 gives up its pin, its retirement and a line added by hand, with its messages gone", async () => {
  const item = (id, text, more) => ({ id, entryId: id, kind: "request", text, ...more });
  const ledger = [
    item("a", KEPT, { kind: "pin", pinned: true }),
    item("b", RULE),
    item("c", "Always call me Captain."),
  ];
  const lines = [`(pinned) ${KEPT}`, RULE, "Always call me Captain.", "The dog comes too."].map((line) => `- ${line}`);
  const summary = `Boats.\n\n# Ledger (exact copies)\n\n## Earlier user messages\n${lines.join("\n")}`;
  const old = {
    type: "compaction",
    id: "old",
    firstKeptEntryId: "old",
    summary,
    details: { tidemark: { ledger, retired: [] } },
  };
  const retire = { type: "custom", customType: "tidemark:retire", data: { factId: "c", retired: true } };
  const { gateway } = await sceneOf([old, retire, ...turns(4)]);
  expect((await compact(gateway)).summary.match(/Berth 14|€140|Captain|dog comes|Boats/g).sort()).toEqual([
    "Berth 14",
    "Boats",
    "dog comes",
    "€140",
  ]);
});

test.skipIf(NO_SAMPLES)(`a data folder of format 1 opens whole ${NEEDS_SAMPLES}`, async () => {
  const home = new TestHome();
  cpSync(join(SAMPLES, "tidemark-format-1"), home.path, { recursive: true });
  const gateway = await home.open();
  const compacted = [];
  for (const [session, { sessionId }] of Object.entries(home.rows())) {
    for (const { transcriptId, entryId } of await gateway.call("compaction.history", { key: session }))
      compacted.push((await gateway.call("compaction.detail", { key: session, transcriptId, entryId })).ledger.length);
    if (!sessionId.startsWith("881612d7")) continue;
    await gateway.core.writer.append(session, turns(4));
    const { summary } = await compact(gateway, { key: session });
    expect(summary.split("# Digest")[0].match(/\(kept message\) Never water|Captain|pond/g)).toEqual([
      "(kept message) Never water",
      "pond",
    ]);
  }
  expect(compacted).toEqual([5, 5, 5]);
});
