import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import type { ModelServer } from "../../support/model-server.ts";
import { LAST_WORDS } from "../data/conversation.ts";
import { keyOf } from "../data/homes.ts";
import { type Calls, thrice } from "./timings.ts";

export interface Scene {
  /** The long session's transcript. */
  file: string;
  pictureId: string;
  model: ModelServer;
  /** The address of a server that lists its models. */
  catalogue: string;
}

const key = keyOf(0);

/** Uses each method once on the long session, and leaves that session's context as it was. */
export async function tourMethods(calls: Calls, scene: Scene): Promise<void> {
  const { file, pictureId, model } = scene;
  const { leafId, entries } = await calls.fixed("transcript.page", { key });
  const entryId = String(entries.find(({ kind }) => kind === "user")?.id);
  await browse(calls, entryId, file);
  await calls.fixed("transcript.image", { key, entryId: pictureId, index: 0 });
  await compact(calls, entryId, file);
  await keepRules(calls, file);
  await chat(calls, entryId, model);
  await calls.whole("sessions.branch", { key, entryId: String(leafId) });
  await organise(calls, file);
  await survey(calls, model);
  await handOff(calls, file);
  await administer(calls);
  await setUpModels(calls, scene.catalogue);
}

async function browse({ fixed, whole, again }: Calls, entryId: string, file: string): Promise<void> {
  for (const method of ["transcript.info", "transcript.tree", "transcript.usage"] as const)
    await whole(method, { key });
  for (const method of [
    "context.gauge",
    "context.messages",
    "sessions.get",
    "sessions.timeline",
    "chat.state",
  ] as const) {
    await fixed(method, { key });
  }
  for (const method of ["context.fill", "compaction.failure", "protect.session", "home.watch"] as const)
    await fixed(method, { key });
  await whole("context.fillOfFile", { file });
  await fixed("transcript.tokens", { key, entryIds: [entryId] });
  await fixed("transcript.entry", { key, entryId });
  await whole("context.file", { file });
  await whole("sessions.list", { filter: "conversation 4" });
  await whole("sessions.records", {});
  await whole("sessions.lineage", { key });
  // The first has to index the forks and copies of the round before.
  assert.ok((await whole("search.query", { text: "warehouse" })).hits.length > 0);
  await thrice(() => again("search.query", { text: "warehouse" }));
  assert.equal((await whole("search.find", { key, text: LAST_WORDS })).matches.length, 1);
  const { exportId } = await whole("export.start", { key, format: "md" });
  await whole("export.read", { exportId });
  await fixed("export.cancel", { exportId });
}

/** Each of these that changes anything also rewrites the store. */
async function compact({ fixed, whole, again, untimed }: Calls, pinId: string, file: string): Promise<void> {
  await fixed("transcript.pin", { key, entryId: pinId, pinned: true });
  // As after another program's write, the first plan has to read the whole history.
  utimesSync(file, new Date(), new Date());
  const { cuts } = await whole("compaction.plan", { key });
  await thrice(() => again("compaction.plan", { key, firstKeptEntryId: cuts.at(cuts.length / 2)?.entryId }));
  const { draftId, summary, ledger } = await whole("compaction.draft", { key });
  await thrice(() => fixed("compaction.revise", { key, draftId, summary }));
  const entryId = String((await whole("compaction.commit", { key, draftId, summary })).entryId);
  await whole("compaction.history", { key });
  const { loss } = await whole("compaction.detail", { key, entryId });
  const lost = loss.items.find(({ kind }) => kind !== "attachment" && kind !== "secret");
  if (lost) await whole("compaction.keep", { key, entryId, factIds: [lost.id] });
  await fixed("compaction.retire", { key, factId: String(ledger[0]?.id), retired: false });
  await whole("compaction.branch", { key, entryId });
  await whole("compaction.restore", { key, entryId });
  await whole("compaction.undo", { key, entryId });
  await whole("compaction.run", { key });
  await untimed("compaction.undo", { key });
  await fixed("compaction.cancel", { key });
}

async function keepRules({ fixed, whole }: Calls, file: string): Promise<void> {
  const { id } = await whole("rules.add", { key, text: "Ask Dana first." });
  assert.ok((await whole("rules.list", { key })).rules.some((rule) => rule.id === id));
  for (const method of ["rules.release", "rules.keep", "rules.retire"] as const) await whole(method, { key, id });
  await whole("rules.file", { file });
  await fixed("protect.plan", { id: "claude-code", on: true });
  for (const on of [true, false]) await fixed("protect.set", { id: "claude-code", on });
  await fixed("protect.list", {});
}

async function chat({ fixed, whole, untimed }: Calls, entryId: string, model: ModelServer): Promise<void> {
  const messageId = crypto.randomUUID();
  assert.equal((await whole("chat.send", { key, text: "Go on.", messageId, wait: true })).outcome?.reply, "OK");
  await fixed("chat.follow", { key, messageId });
  assert.equal((await whole("chat.edit", { key, entryId, text: "Again.", wait: true })).outcome?.reply, "OK");
  model.respond({ error: { status: 400, message: "Not now." } });
  await untimed("chat.send", { key, text: "And then?", wait: true });
  model.respond("OK");
  assert.equal((await whole("chat.resume", { key, wait: true })).outcome?.reply, "OK");
  await fixed("chat.stop", { key });
}

async function organise({ fixed, whole, untimed }: Calls, file: string): Promise<void> {
  await whole("sessions.patch", { key, label: crypto.randomUUID() });
  await whole("sessions.create", {});
  await whole("sessions.fork", { key });
  const copy = { key: (await whole("sessions.import", { file })).session.key };
  const { transcriptId } = await untimed("transcript.page", copy);
  await whole("sessions.reset", copy);
  await whole("sessions.previous", { ...copy, transcriptId: (await untimed("transcript.page", copy)).transcriptId });
  await whole("sessions.continue", { ...copy, transcriptId });
  await whole("trash.restore", { id: (await whole("sessions.delete", copy)).id });
  const { id } = await untimed("sessions.delete", copy);
  assert.ok((await fixed("trash.list", {})).length > 0);
  await whole("trash.erase", { ids: [id] });
  await untimed("sessions.create", { agentId: "spare" });
  await whole("agents.delete", { agentId: "spare" });
}

/** What looks at all sessions. */
async function survey({ fixed, whole, untimed }: Calls, model: ModelServer): Promise<void> {
  // A failed turn gives something to attend to, here and on the command line.
  model.respond({ error: { status: 400, message: "Not now." } });
  await untimed("chat.send", { key: keyOf(1), text: "Well?", wait: true });
  model.respond("OK");
  assert.ok((await whole("usage.report", { wait: true })).totals.calls > 0);
  await whole("usage.session", { key });
  const { items } = await whole("attention.list", { wait: true });
  await whole("attention.dismiss", { id: String(items[0]?.id) });
  await fixed("attention.restore", {});
  await fixed("attention.set", { opensFirst: false });
  await whole("sources.list", {});
  for (const enabled of [false, true]) await whole("sources.set", { id: "pi", enabled });
}

async function handOff({ fixed, whole }: Calls, file: string): Promise<void> {
  const { text } = await whole("handoff.write", { key });
  await whole("handoff.file", { file });
  await fixed("handoff.command", { program: "claude-code", text });
  await whole("handoff.start", { text, title: "Handed off" });
  const { path } = await fixed("upload.start", { name: "session.jsonl", bytes: 3 });
  await fixed("upload.append", { path, data: btoa("{}\n") });
  await fixed("upload.discard", { path });
}

async function administer({ fixed, whole }: Calls): Promise<void> {
  const plain = ["home.status", "activity.list", "settings.get", "chat.commands", "automation.status"] as const;
  for (const method of plain) await fixed(method, {});
  await fixed("settings.set", { changes: [{ path: ["session", "idleMinutes"], value: null }] });
  await fixed("context.budget", { window: 128_000 });
  await fixed("home.trust", { kind: "workspace", subject: "/workspace" });
  const schedule = { kind: "every", everyMs: 3_600_000 } as const;
  await fixed("cron.preview", { schedule });
  const { id } = await fixed("cron.save", { name: "Check", message: "Check the stock.", schedule });
  await fixed("automation.allow", { id });
  await whole("automation.run", { id });
  await fixed("automation.runs", { id });
  await fixed("cron.enable", { id, enabled: false });
  await fixed("cron.remove", { id });
  for (const method of ["storage.usage", "cleanup.run", "doctor.run"] as const) await whole(method, {});
  await whole("cleanup.foresee", { path: ["session", "maintenance", "maxEntries"], value: 100 });
  await whole("cleanup.apply", { planId: (await whole("cleanup.preview", {})).planId });
}

async function setUpModels({ fixed }: Calls, catalogue: string): Promise<void> {
  await fixed("models.providers", {});
  await fixed("models.list", { provider: "mock" });
  await thrice(async () => assert.ok((await fixed("models.test", { model: "mock/model" })).ok));
  assert.equal((await fixed("models.discover", { baseUrl: catalogue })).models.length, 1);
  await fixed("models.setKey", { provider: "mock:spare", key: "spare-key" });
  assert.deepEqual(await fixed("models.keys", {}), ["mock:spare"]);
  await fixed("models.removeKey", { provider: "mock:spare" });
}
