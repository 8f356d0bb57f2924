import { expect, test } from "vitest";
import { TestHome } from "../testing/home.ts";
import { createSampleHome } from "./sample-home.ts";

async function openSample() {
  const home = new TestHome();
  await createSampleHome(home.path, Date.now(), home.env);
  return home.open();
}

test("every session opens cleanly, and its row, its gauge and its text agree on its size", async () => {
  const gateway = await openSample();
  const { sessions, counts } = await gateway.call("sessions.list", {});
  expect(Object.values(counts)).not.toContain(0);
  expect((await gateway.call("home.status", {})).problems).toEqual([]);
  for (const { key, tokens, window } of sessions) {
    const context = await gateway.call("context.messages", { key });
    expect(context, key).toMatchObject({ window, problems: [] });
    expect(context.tokens / tokens!, key).toBeCloseTo(1, 1);
    expect(context.messages.map(({ text }) => text).join(), key).not.toMatch(/undefined|NaN/);
    const beyondText = context.tokens - context.messages.reduce((sum, message) => sum + message.tokens, 0);
    expect(Math.abs(beyondText - 2900), key).toBeLessThan(1000 + context.tokens / 50);
  }
});

test("it has a nearly full session, a branch, a reset and senders, and names no model", async () => {
  const gateway = await openSample();
  const key = "agent:work:checkout-timeouts";
  const { tokens, budget } = await gateway.call("context.gauge", { key });
  expect(tokens).toBeGreaterThan(0.8 * budget!.window);
  expect(tokens).toBeLessThan(budget!.compactAt);
  expect((await gateway.call("transcript.tree", { key })).rows.some(({ active }) => !active)).toBe(true);
  expect(await gateway.call("sessions.timeline", { key: "agent:main:main" })).toMatchObject([{}, { began: "reset" }]);
  const group = await gateway.call("transcript.page", { key: "agent:main:telegram:group:-1002047713" });
  expect(group.entries[0]).toMatchObject({ sender: "Chair" });
  expect((await gateway.call("chat.state", { key })).model).toBeNull();
});

test("an OpenClaw-style compaction has lost a rule, and one of ours has kept one", async () => {
  const gateway = await openSample();
  const summaryOf = async (key) => (await gateway.call("context.messages", { key })).messages[0]!.text;
  expect(await summaryOf("agent:work:main")).toContain("A bad row must be an error, never skipped.");
  const key = "agent:main:portugal";
  const [compaction] = await gateway.call("compaction.history", { key });
  const { loss } = await gateway.call("compaction.detail", { key, entryId: compaction!.entryId });
  expect(loss.items.map(({ text }) => text).join()).toContain("can't manage stairs");
});

test("it shows off the overview: things that need attention, and two weeks of costs with misses", async () => {
  const gateway = await openSample();
  const { items } = await gateway.call("attention.list", {});
  expect(new Set(items.map(({ kind }) => kind))).toEqual(new Set(["rules", "turn", "full"]));
  const { rows, misses } = await gateway.call("usage.report", { by: ["day"], wait: true });
  expect(rows.day!.filter(({ cost }) => cost).length).toBeGreaterThan(7);
  expect(Math.min(misses.byCause.idle.count, misses.byCause.model.count)).toBeGreaterThan(0);
});

test("a folder that holds anything is left alone", async () => {
  const home = new TestHome({ mine: true });
  await expect(createSampleHome(home.path, Date.now())).rejects.toThrow("not empty");
});
