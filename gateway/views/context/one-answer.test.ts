import fc from "fast-check";
import { expect, test } from "vitest";
import { countServerTokens } from "../../../e2e/support/model-server.ts";
import { DAY } from "../../shared/units.ts";
import { KEY, openChat } from "../../testing/chat.ts";
import { filler } from "../../testing/entries.ts";

// Every message carries a mark of its own, by which it is found in the request that the model server receives.
const MARK = /\bm\d+x\b/g;
const WINDOW = 8192;
const key = KEY;

const pick = fc.nat(1000);
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(fc.constant("say"), fc.constantFrom("text", "long", "tool", "silent", "error", "stop")),
  },
  { weight: 4, arbitrary: fc.tuple(fc.constant("compact"), fc.constantFrom(0, 60, 400)) },
  { weight: 4, arbitrary: fc.tuple(fc.constant("keep"), pick) },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom("undo", "branch", "edit"), pick) },
  {
    weight: 4,
    arbitrary: fc.tuple(
      fc.constantFrom("undo", "restore", "branch", "edit", "unkeep", "reset", "resume", "sleep"),
      pick,
    ),
  },
);
const rounds = fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 6, maxLength: 6 });

const textOf = ({ blocks = [] }) => blocks.map(({ text = "" }) => text).join("\n");
const isOwnText = ({ kind }) => ["user", "assistant", "toolResult"].includes(kind);

async function openScene({ rotates, reportsUsage }) {
  const compaction = { truncateAfterCompaction: rotates, memoryFlush: { enabled: false } };
  let daysOn = 0;
  const now = () => Date.now() + daysOn * DAY;
  const chat = await openChat({ now, server: { window: WINDOW, respond: "## Goal\nSail." }, defaults: { compaction } });
  const { gateway, server, home } = chat;
  const call = (method, params = {}) => gateway.call(method, { key, ...params });
  let marks = 0;
  const marked = (words = 40) => `m${++marks}x ${filler(words, marks)}`;

  /** Answers only the turn's own requests, so that a summariser takes none of its replies. */
  function answer(text, ...replies) {
    server.respond(({ tools, text: sent }) =>
      tools.length > 0 && sent.includes(text) && replies.length > 0
        ? { ...replies.shift(), ...(!reportsUsage && { usage: false }) }
        : "## Goal\nSail.",
    );
  }

  async function say(kind) {
    const text = marked(kind === "long" ? 900 : 40);
    if (kind === "tool") home.write(`workspace/${marks}.txt`, marked(1800));
    const read = { tools: [{ name: "read", arguments: { path: `${marks - 1}.txt` } }] };
    const replies = {
      tool: [read, { text: marked() }],
      silent: [{ text: "NO_REPLY" }],
      error: [{ error: { status: 400, message: "Refused" } }],
      stop: [{ text: [marked()], hang: true }],
    }[kind] ?? [{ text: marked() }];
    answer(text, ...replies);
    const stop = gateway.subscribe(({ type }) => kind === "stop" && type === "chat.delta" && call("chat.stop"));
    await chat.say(text).finally(stop);
  }

  /** Every entry of every branch of every transcript, as the Entry tab shows it. */
  async function allEntries() {
    const entries = [];
    for (const { transcriptId, current } of await call("sessions.timeline")) {
      const { rows } = await call("transcript.tree", { transcriptId, limit: 1000 });
      const seen = new Set();
      for (const { id: leafId } of rows.filter(({ closes }) => closes)) {
        for (const entry of (await call("transcript.page", { transcriptId, leafId, limit: 500 })).entries)
          if (!seen.has(entry.id) && seen.add(entry.id)) entries.push({ ...entry, transcriptId, current });
      }
    }
    return entries;
  }

  const compactions = async () => (await call("compaction.history")).filter(({ kind }) => kind === "compaction");
  async function onOneOf(items, index, act) {
    const { transcriptId, id, entryId = id } = items[index % items.length] ?? {};
    if (transcriptId) await act({ transcriptId, entryId });
  }
  const onEntry = async (index, test, act) => onOneOf((await allEntries()).filter(test), index, act);
  /** What the user has kept in this conversation, by entry. It lasts until they let it go or start another. */
  const kept = new Map();
  async function setKept(place, pinned) {
    await call("transcript.pin", { ...place, pinned });
    if (pinned) kept.set(place.entryId, textOf((await call("transcript.entry", place)).entry));
    else kept.delete(place.entryId);
  }
  const gaugeTokens = async () => (await call("context.gauge")).tokens;
  const actions = {
    say,
    async compact(keepTokens) {
      const before = await gaugeTokens();
      const { tokensBefore, tokensAfter } = await call("compaction.run", { keepTokens, useModel: false });
      expect(tokensBefore).toBe(before);
      // The promise leaves out the few tokens that frame the summary as a message.
      expect(Math.abs(tokensAfter - (await gaugeTokens())), `promised ${tokensAfter}`).toBeLessThan(25);
    },
    keep: (index) =>
      onEntry(
        index,
        ({ kind, ...entry }) => kind === "user" && textOf(entry).length < 1000,
        (place) => setKept(place, true),
      ),
    unkeep: (index) =>
      onEntry(
        index,
        ({ pinned }) => pinned,
        (place) => setKept(place, false),
      ),
    undo: async (index) =>
      onOneOf(await compactions(), index, async (place) =>
        expect((await call("compaction.undo", place)).tokens).toBe(await gaugeTokens()),
      ),
    restore: async (index) => onOneOf(await compactions(), index, (place) => call("compaction.restore", place)),
    branch: (index) =>
      onEntry(
        index,
        ({ current }) => current,
        ({ entryId }) => call("sessions.branch", { entryId }),
      ),
    edit: (index) =>
      onEntry(
        index,
        ({ current, kind }) => current && kind === "user",
        ({ entryId }) => {
          const text = marked();
          answer(text, { text: marked() });
          return call("chat.edit", { entryId, text, wait: true });
        },
      ),
    async reset() {
      await call("sessions.reset");
      kept.clear();
    },
    /** The next message comes after the daily reset. */
    async sleep() {
      daysOn++;
      await say("text");
    },
    async resume(index) {
      const earlier = (await call("sessions.timeline")).filter(({ current }) => !current);
      await onOneOf(earlier, index, ({ transcriptId }) => call("sessions.continue", { transcriptId }));
    },
  };
  return { ...chat, call, marked, answer, allEntries, compactions, actions, kept, reportsUsage };
}

/** The list, the gauge, the chart, Settings and the tabs give one answer. */
async function expectViewsToAgree({ gateway, call, compactions }) {
  const [gauge, listing] = [await call("context.gauge"), await call("context.messages")];
  const sent = listing.messages.filter(({ omitted }) => !omitted);
  expect([listing.tokens, sent.length]).toEqual([gauge.tokens, gauge.messageCount]);
  expect(Object.values(gauge.categories).reduce((sum, part) => sum + part)).toBe(gauge.tokens);
  expect((await gateway.call("context.budget", { window: WINDOW })).compactAt).toBe(gauge.budget.compactAt);

  const [record] = (await gateway.call("sessions.records", { recount: true })).sessions;
  const [row] = (await gateway.call("sessions.list", {})).sessions;
  expect([row.tokens ?? 0, record.totalTokens ?? 0, row.window]).toEqual([gauge.tokens, gauge.tokens, gauge.window]);
  if (gauge.tokens > 0) expect(row.tokensSource).toBe(gauge.tokensSource);
  expect((await call("transcript.usage")).at(-1)?.tokens ?? 0).toBe(gauge.tokens);

  const standing = (await compactions()).filter(({ outcome }) => outcome === "done");
  const hasSummary = sent[0]?.role === "compactionSummary";
  expect(row.compactionCount > 0, "the list marks a compacted context").toBe(hasSummary);
  if (hasSummary) expect(standing.map(({ entryId }) => entryId)).toContain(sent[0].entryId);
  if ((await call("sessions.timeline")).every(({ began }) => began !== "reset"))
    expect(row.compactionCount).toBe(standing.length);

  const sizes = await call("transcript.tokens", { entryIds: sent.map(({ entryId }) => entryId) });
  expect(sent.map(({ entryId }) => sizes[entryId])).toEqual(sent.map(({ tokens }) => tokens));
  return { gauge, sent };
}

/** Sends one more message, and holds what the views said against the request that arrives. */
async function expectRequestToMatch(scene, tally) {
  const { server, call, marked, answer, allEntries, compactions, reportsUsage } = scene;
  const { gauge, sent } = await expectViewsToAgree(scene);
  const entries = await allEntries();
  const compactionsBefore = (await compactions()).length;
  const [probe, reply] = [marked(5), marked(5)];
  const firstRequest = server.requests.length;
  answer(probe, { text: reply });
  expect((await scene.say(probe)).status).toBe("replied");
  const request = server.requests.slice(firstRequest).find(({ tools }) => tools.length > 0);
  const hasCompacted = (await compactions()).length > compactionsBefore;

  // Compaction starts where the gauge says, to within the error of an estimate.
  const { compactAt } = gauge.budget;
  if (Math.abs(gauge.tokens - compactAt) > compactAt / 20) expect(hasCompacted).toBe(gauge.tokens > compactAt);
  if (hasCompacted) return;

  let rest = request.messages.map(({ text }) => text).join("\n");
  let unlisted = "";
  for (const { text } of sent.filter(({ text }) => !text.startsWith("read {"))) {
    const at = rest.indexOf(text);
    expect(at, `the request has, in order: ${text.slice(0, 60)}`).toBeGreaterThanOrEqual(0);
    [unlisted, rest] = [unlisted + rest.slice(0, at), rest.slice(at + text.length)];
  }
  expect((unlisted + rest).match(MARK), "what is sent but not listed").toEqual(probe.match(MARK));

  for (const text of scene.kept.values()) expect(request.text, "what the user kept").toContain(text);
  const sentIds = new Set(sent.map(({ entryId }) => entryId));
  for (const entry of entries) {
    const text = textOf(entry);
    const about = `${entry.kind} ${text.slice(0, 20)} in ${entry.current ? "the current" : "an earlier"} transcript`;
    expect(entry.state === "context", `in context: ${about}`).toBe(sentIds.has(entry.id));
    if (entry.state === "summarised") expect(sent[0]?.role, about).toBe("compactionSummary");
    if (entry.pinned && isOwnText(entry)) expect(request.text, `kept: ${about}`).toContain(text);
    tally.add(entry.pinned && entry.state !== "context" ? "kept beyond the context" : entry.state);
  }

  if (sent.length > 0) {
    // With no usage to learn from, the gauge has only a tokenizer that is not this server's.
    const hasLearnt = reportsUsage && sent.filter(({ role }) => role === "assistant").length > 1;
    const error = Math.abs((gauge.tokens + countServerTokens(probe)) / request.promptTokens - 1);
    expect(error, `${gauge.tokens} on the gauge, ${request.promptTokens} sent`).toBeLessThan(hasLearnt ? 0.1 : 0.3);
  }
  const after = await call("context.gauge");
  if (reportsUsage) expect(after.tokens).toBe(request.promptTokens + countServerTokens(reply));
}

test.each([
  { seed: 1, rotates: false, reportsUsage: true },
  { seed: 2, rotates: true, reportsUsage: true },
  { seed: 3, rotates: false, reportsUsage: false },
])(
  "whatever is done to a session, every view agrees with the next request: %j",
  { timeout: 600_000 },
  async (setting) => {
    const tally = new Set();
    const property = fc.asyncProperty(rounds, async (drawn) => {
      const scene = await openScene(setting);
      for (const kind of ["text", "long", "tool"]) await scene.actions.say(kind);
      for (const steps of drawn) {
        for (const [name, argument] of steps) {
          await scene.actions[name](argument).catch((error) => {
            if (error.code !== "nothing-to-do") throw error;
          });
        }
        await expectRequestToMatch(scene, tally);
      }
      await scene.gateway.close();
    });
    const { PROPERTY_SEED = setting.seed, PROPERTY_RUNS = 3 } = process.env;
    await fc.assert(property, { seed: Number(PROPERTY_SEED), numRuns: Number(PROPERTY_RUNS), endOnFailure: true });
    expect([...tally].sort()).toEqual(["context", "kept beyond the context", "outside", "summarised"]);
  },
);
