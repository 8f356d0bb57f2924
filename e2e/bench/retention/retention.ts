import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { rebuildContext } from "../../../gateway/context/rebuild.ts";
import { asArray, asRecord } from "../../../gateway/json.ts";
import { FileSource } from "../../../gateway/transcript/file-source.ts";
import { Transcript } from "../../../gateway/transcript/transcript.ts";
import { countServerTokens, type ModelServer, type SentRequest, startModelServer } from "../../support/model-server.ts";
import type { Bench } from "../bench.ts";
import { type Contender, OpenClaw, OURS, Tidemark, using } from "../contenders.ts";
import { Chain, tokensOf } from "../data/conversation.ts";
import { keyOf, transcriptOf, writeHome } from "../data/homes.ts";
import { Writer } from "../data/writer.ts";
import { round } from "../report.ts";
import { OPEN_REQUESTS, PINS, RULES } from "./script.ts";
import { type Shape, type Story, tellStory } from "./story.ts";

const WINDOW = 64_000;
const LAST_MESSAGE = "Carry on, please.";
const WITHIN = { words: "within budget", shape: { chatter: 10, asides: 1 } as Shape };
const OVER = { words: "over budget", shape: { chatter: 70, asides: 3, novel: true } };
const KEEPS_NOTHING = { summariser: "keeps nothing", summarise: () => "Nothing to note." };
const QUOTES = { summariser: "quotes rules (scripted)", summarise: quoteRules };
const CASES = [
  { ...WITHIN, ...KEEPS_NOTHING },
  { ...OVER, ...KEEPS_NOTHING },
  { ...OVER, ...QUOTES },
];

interface Kept {
  pins: number;
  rules: number;
  open: number;
  files: number;
  /** Listed as changed, though they were not. */
  falseFiles: number;
  /** The largest of the five summaries, ledger included. */
  summaryTokens: number;
  spent: number;
}

/** Stands for a perfect reader: under the headings that it is asked for, it quotes each rule that it is shown. */
function quoteRules({ text }: SentRequest): string {
  const quotes = RULES.filter((rule) => text.includes(rule)).map((rule) => `- "${rule}"`);
  const headings = new Set(text.match(/## [A-Z][A-Za-z &/]*[A-Za-z]/g));
  const home = [...headings].find((heading) => /rules|constraints/i.test(heading));
  const sections = [...headings].map((heading) => [heading, ...(heading === home ? quotes : ["None."])].join("\n"));
  return (home ? sections : [...sections, ...quotes]).join("\n\n");
}

export async function benchRetention({ report, peers, scratch }: Bench): Promise<void> {
  const modes = peers.includes("2026.7.1") ? ["default", "safeguard"] : [];
  const results = new Map<string, Kept[]>();
  for (const mode of [undefined, ...modes]) results.set(mode ? `2026.7.1 ${mode}` : OURS, await playAll(scratch, mode));

  for (const [index, { words, shape, summariser }] of CASES.entries()) {
    const { usersWords, changedFiles } = tellStory(shape);
    const typed = round(countServerTokens(usersWords.join("\n")));
    const kept = [...results].map(([name, all]) => ({ name, ...(all[index] as Kept) }));
    console.log(`\nThe user's words: ${typed} tokens, ${words}. The summariser ${summariser}.`);
    report.table([
      ["", "PINS", "RULES", "OPEN REQUEST", "CHANGED FILES", "WRONG FILES", "SUMMARY / WINDOW", "TOKENS SPENT"],
      ...kept.map((one) => [
        one.name,
        `${one.pins}/${PINS.length}`,
        `${one.rules}/${RULES.length}`,
        `${one.open}/1`,
        `${one.files}/${changedFiles.length}`,
        String(one.falseFiles),
        `${round((100 * one.summaryTokens) / WINDOW)}%`,
        round(one.spent),
      ]),
    ]);
    const [ours, ...theirs] = kept as [(typeof kept)[number], ...typeof kept];
    const label = `${words}; ${summariser}`;
    const lostRules = words === "within budget" ? RULES.length - ours.rules : 0;
    const lost = PINS.length - ours.pins + (1 - ours.open) + (changedFiles.length - ours.files) + lostRules;
    report.limit(`Promised facts lost or wrong (${label})`, lost + ours.falseFiles, 0, "items");
    if (summariser === "keeps nothing") report.limit(`Ledger (${label})`, ours.summaryTokens, WINDOW / 10, "tokens");
    const others = Object.fromEntries(theirs.map(({ name, spent }) => [name, spent]));
    report.compare({ work: `Summariser tokens (${label})`, unit: "tokens", ours: ours.spent, others, target: 1 });
  }
}

/** Every case in a session of its own. With a mode, on OpenClaw; else on Tidemark. */
async function playAll(scratch: string, mode: string | undefined): Promise<Kept[]> {
  const home = mkdtempSync(join(scratch, "retention-"));
  writeHome(home, { name: "retention", sessions: CASES.length, rows: "small", transcripts: [] });
  const model = await startModelServer({ window: WINDOW });
  // Safeguard mode starts a worker for each compaction, which would otherwise compile all its code again.
  const env = { NODE_COMPILE_CACHE: join(scratch, "compiled") };
  const setting = { home, model, env, compaction: { mode, keepRecentTokens: 2000, memoryFlush: { enabled: false } } };
  const contender = mode ? await OpenClaw.create("2026.7.1", setting) : new Tidemark(setting, join(scratch, "user"));
  return using<Contender, Kept[]>(contender, async () => {
    await contender.start();
    const kept: Kept[] = [];
    for (const [index, { shape, summarise }] of CASES.entries()) {
      const session = { key: keyOf(index), file: transcriptOf(home, index) };
      kept.push(await play({ contender, model, summarise, ...session }, tellStory(shape)));
    }
    assert.deepEqual(model.rejections(), []);
    return kept;
  }).finally(() => model.close());
}

interface Stage {
  contender: Contender;
  model: ModelServer;
  summarise: (request: SentRequest) => string;
  key: string;
  file: string;
}

async function play({ contender, model, summarise, key, file }: Stage, story: Story): Promise<Kept> {
  let [spent, summaryTokens] = [0, 0];
  model.respond((request) => {
    const summary = summarise(request);
    spent += request.promptTokens + countServerTokens(summary);
    return summary;
  });
  const chain = new Chain(new Writer(key));
  const readContext = () => rebuildContext(new Transcript(new FileSource(file)));
  let context = await readContext();
  for (const stretch of story.stretches) {
    chain.leafId = context.leafId;
    chain.restartAt(context.messages.reduce((sum, message) => sum + tokensOf(message), 0));
    const entries = stretch.map((entry) => chain.add(entry));
    appendFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    const pinned = entries.find(({ message }) => PINS.includes(asRecord(message).content as string));
    await contender.pinMessage?.(key, String(pinned?.id));
    await contender.compact(key);
    const earlier = context.compaction?.id;
    context = await readContext();
    assert.notEqual(context.compaction?.id, earlier, `${contender.name} did not compact.`);
    summaryTokens = Math.max(summaryTokens, countServerTokens(String(context.compaction?.summary)));
  }

  // What counts is what the model is sent on the next turn.
  const sent = await new Promise<SentRequest>((resolve, reject) => {
    model.respond((request) => {
      resolve(request);
      return "OK";
    });
    contender.send(key, LAST_MESSAGE).catch(reject);
  });
  assert.ok(sent.last.includes(LAST_MESSAGE), `${contender.name} compacted again before the last turn.`);
  const countKept = (texts: string[]): number => texts.filter((text) => sent.text.includes(text)).length;
  const listed = asArray(asRecord(context.compaction?.details).modifiedFiles);
  return {
    pins: countKept(PINS),
    rules: countKept(RULES),
    open: countKept(OPEN_REQUESTS.slice(-1)),
    files: countKept(story.changedFiles),
    falseFiles: listed.filter((path) => !story.changedFiles.includes(String(path))).length,
    summaryTokens,
    spent,
  };
}
