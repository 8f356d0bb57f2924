import { appendFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { assistant, user, withId } from "../../../testing/entries.ts";
import { TestHome } from "../../../testing/home.ts";
import { startStandIn, TOKEN, writeGatewayLock } from "../../../testing/openclaw-gateway.ts";

const key = "agent:main:notes";
const RULE = "Never water the cactus.";

async function attach() {
  const standIn = await startStandIn();
  const home = new TestHome();
  home.write("openclaw.json", JSON.stringify({ gateway: { auth: { token: TOKEN } } }));
  const file = home.addSession(key, [withId("rule", user(RULE)), withId("end", assistant("Fine."))]);
  writeGatewayLock(home, standIn.port);
  const gateway = await home.open({ resident: true });
  await gateway.call("openclaw.connect", {});

  const compact = () => {
    const entry = { type: "compaction", id: "c", parentId: "end", summary: "Gardening.", firstKeptEntryId: "end" };
    appendFileSync(file, `${JSON.stringify(entry)}\n`);
    return { ok: true, compacted: true };
  };
  const answerWith = (content: string, work = () => {}) => {
    standIn.answers["chat.send"] = ({ idempotencyKey: runId }) => {
      work();
      standIn.emit("chat", { runId, sessionKey: key, state: "final", message: { role: "assistant", content } });
      return {};
    };
  };
  return { standIn, gateway, compact, answerWith };
}

test("we join as an operator, and pin, rename, reset and create through the gateway", async () => {
  const { standIn, gateway } = await attach();
  expect(standIn.paramsOf("connect")).toMatchObject([
    { role: "operator", scopes: ["operator.read", "operator.write", "operator.admin"] },
  ]);
  for (const patch of [{ pinned: true }, { label: "Garden" }, { label: "" }, { archived: false, pinned: true }]) {
    await gateway.call("sessions.patch", { key: "notes", ...patch });
  }
  expect(standIn.paramsOf("sessions.patch")).toEqual([
    { key, pinned: true },
    { key, label: "Garden" },
    { key, label: null },
    { key, archived: false, expectedSessionId: "session-1" },
    { key, pinned: true },
  ]);
  await gateway.call("sessions.reset", { key: "notes" });
  standIn.answers["sessions.create"] = () => ({ key });
  expect((await gateway.call("sessions.create", { agentId: "main" })).key).toBe(key);
  expect(["reset", "create"].map((name) => standIn.paramsOf(`sessions.${name}`))).toEqual([
    [{ key }],
    [{ agentId: "main" }],
  ]);
});

test("Stop aborts our run, and one that began elsewhere is shown", async () => {
  const { standIn, gateway } = await attach();
  const state = () => gateway.call("chat.state", { key });
  await gateway.call("chat.send", { key, text: "hi" });
  await gateway.call("chat.stop", { key });
  await expect.poll(state).toMatchObject({ running: null, last: { status: "stopped" } });
  expect(standIn.paramsOf("chat.abort")).toEqual([
    { sessionKey: key, runId: standIn.paramsOf("chat.send")[0].idempotencyKey },
  ]);

  await gateway.core.queues.drained();
  standIn.emit("agent", { runId: "theirs", sessionKey: key, stream: "lifecycle", data: { phase: "start" } });
  await expect.poll(state).toMatchObject({ running: { turnId: "theirs" } });
});

test("a reply is followed when frames carry only what is new", async () => {
  const { standIn, gateway } = await attach();
  await gateway.call("chat.send", { key, text: "hi" });
  const runId = standIn.paramsOf("chat.send")[0].idempotencyKey;
  for (const [frame, text] of [
    [{ message: { role: "assistant", content: "Water" }, deltaText: "Water" }, "Water"],
    [{ deltaText: " it weekly" }, "Water it weekly"],
    [{ deltaText: "Leave it dry", replace: true }, "Leave it dry"],
  ]) {
    standIn.emit("chat", { runId, sessionKey: key, state: "delta", ...frame });
    await expect.poll(() => gateway.call("chat.state", { key })).toMatchObject({ running: { text } });
  }
});

test("we give no name that OpenClaw could take for the sender's", async () => {
  const { standIn } = await attach();
  expect(standIn.paramsOf("connect")[0].client).not.toHaveProperty("displayName");
});

test("a trim is not called a reset", async () => {
  const home = new TestHome();
  const file = home.addSession(key, [user("One"), assistant("Two"), user("Three")]);
  const [header, , , last] = readFileSync(file, "utf8").split("\n");
  renameSync(file, `${file}.bak.2027-01-02T06-13-54.286Z`);
  writeFileSync(file, `${header}\n${last}\n`);
  expect(await (await home.open()).call("sessions.timeline", { key })).toMatchObject([{}, { began: "trim" }]);
});

describe("a compaction", () => {
  test("is OpenClaw's, with our loss report, and keeping a rule or a message costs no turn", async () => {
    const { standIn, gateway, compact } = await attach();
    standIn.answers["sessions.compact"] = compact;
    expect(await gateway.call("compaction.run", { key })).toMatchObject({
      summary: "Gardening.",
      dropped: [{ text: RULE }],
    });
    await gateway.call("compaction.keep", { key, entryId: "c", factIds: ["rule:0"] });
    await gateway.call("transcript.pin", { key, entryId: "end", pinned: true });
    expect((await gateway.call("rules.list", { key })).rules).toMatchObject([
      { text: RULE, kept: true, inContext: false },
      { text: "Fine.", kept: true },
    ]);
    await gateway.call("rules.retire", { key, id: "rule:0" });
    expect((await gateway.call("rules.list", { key })).former).toMatchObject([{ text: RULE, ended: "retired" }]);
    expect(standIn.paramsOf("chat.send")).toEqual([]);
  });

  test("with a focus goes as OpenClaw's slash command", async () => {
    const { standIn, gateway, compact, answerWith } = await attach();
    answerWith("Compacted.", compact);
    expect((await gateway.call("compaction.run", { key, focus: "the roses" })).entryId).toBe("c");
    expect(standIn.paramsOf("chat.send")).toMatchObject([{ message: "/compact the roses" }]);
  });

  test("that does not happen says why", async () => {
    const { standIn, gateway } = await attach();
    standIn.answers["sessions.compact"] = () => ({ ok: true, compacted: false, reason: "too short" });
    await expect(gateway.call("compaction.run", { key })).rejects.toThrow("did not compact: too short");
    await expect(gateway.call("compaction.run", { key, dryRun: true })).rejects.toThrow("takes only a focus");
    expect(standIn.paramsOf("sessions.compact")).toEqual([{ key }]);
  });
});

test("a message with an id is passed on once", async () => {
  const { standIn, gateway, answerWith } = await attach();
  answerWith("Noted.");
  const message = { key, text: "hi", messageId: "first", wait: true };
  await Promise.all([gateway.call("chat.send", message), gateway.call("chat.send", message)]);
  await gateway.call("chat.send", message);
  expect(standIn.paramsOf("chat.send")).toHaveLength(1);
  expect(await gateway.call("chat.follow", { key, messageId: "first" })).toMatchObject({ sent: true });
});
