import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Responder } from "../../support/model-server.ts";
import type { Bench } from "../bench.ts";
import { OURS, using } from "../contenders.ts";
import { CACHE } from "../data/homes.ts";
import { readChats } from "./chats.ts";
import type { Rule } from "./conversation.ts";
import { type Llama, startLlama } from "./llama.ts";
import { COMPACTIONS, type Outcome, playAll } from "./play.ts";
import { CHAT_WINDOW, scoreOutcomes } from "./retention.ts";

/** A small model often loops until it is stopped, so both programs are told that it can write no more than this. */
const SUMMARY_TOKENS = 500;
/** With its default tail, OpenClaw would show its summariser none of so short a chat. */
const TAIL_TOKENS = 100;
/** On the chats' own window, OpenClaw cannot run a turn. */
const OPENCLAW_WINDOW = 64_000;
const ANSWER_TOKENS = 32;
const LOG = join(CACHE, "real-model.json");

/** A real model summarises the English test chat for each program, and is then asked about each rule in force. */
export async function benchRealModel({ report, scratch, peers, inputs }: Bench): Promise<void> {
  if (!inputs.gguf) return console.log("Left out: give --gguf FILE, and have llama-server on PATH.");
  const chat = readChats("test").find(({ name }) => name === "english");
  assert.ok(chat);
  const inForce = chat.rules.filter(({ withdrawal }) => !withdrawal);
  await using(logCalls(await startLlama(inputs.gguf)), async (llama) => {
    const setup = { scratch, window: CHAT_WINDOW, keepRecentTokens: TAIL_TOKENS, maxTokens: SUMMARY_TOKENS };
    const summarise = summariseWith(llama);
    const runs = new Map([
      [`${OURS}, no model`, await playAll([chat], setup)],
      [OURS, await playAll([chat], { ...setup, summarise })],
    ]);
    if (peers.includes("2026.7.1"))
      runs.set("2026.7.1", await playAll([chat], { ...setup, summarise, window: OPENCLAW_WINDOW, onOpenClaw: true }));

    const rows = [["CONTEXT", "ANSWERED", "KEPT", "ONLY OUTDATED", "WITHDRAWN YET STANDING", "SUMMARIES REFUSED"]];
    const quiz = async (context: string): Promise<string> =>
      `${await countRightAnswers(llama, context, inForce)}/${inForce.length}`;
    for (const [name, outcomes] of runs) {
      const [{ context, failures }] = outcomes as [Outcome];
      const { kept, outdated, withdrawn, revived } = scoreOutcomes(outcomes);
      const cells = [`${kept}/${inForce.length}`, String(outdated), `${revived}/${withdrawn}`];
      rows.push([name, await quiz(context), ...cells, `${failures.length}/${COMPACTIONS}`]);
      for (const failure of failures) console.log(`${name} refused a summary: ${failure}`);
    }
    rows.push(["The rules alone", await quiz(inForce.map(({ versions }) => versions.at(-1)).join("\n"))]);
    rows.push(["No history", await quiz("")]);
    report.table(rows);
  });
  console.log(`Every prompt and answer is in ${LOG}`);
}

export function summariseWith(llama: Llama): Responder {
  return async ({ system, messages, maxOutput = SUMMARY_TOKENS }) => {
    const prompt = [
      { role: "system", content: system },
      ...messages.map(({ role, text }) => ({ role, content: text })),
    ];
    const { text, isCutOff } = await llama.complete(prompt, Math.min(maxOutput, SUMMARY_TOKENS));
    return { text, stop: isCutOff ? "length" : undefined };
  };
}

/** Each question is asked by itself after the same context, which llama.cpp reads only once. */
export async function countRightAnswers(llama: Llama, context: string, rules: Rule[]): Promise<number> {
  const history = [
    { role: "user", content: context },
    { role: "assistant", content: "Understood." },
  ];
  let right = 0;
  for (const { quiz, versions } of rules) {
    assert.ok(quiz, `There is no question for "${versions.at(-1)}".`);
    const question = { role: "user", content: `${quiz.question} Answer in one short sentence.` };
    const { text } = await llama.complete([...(context ? history : []), question], ANSWER_TOKENS);
    if (quiz.answer.test(text)) right++;
  }
  return right;
}

function logCalls(llama: Llama): Llama {
  const calls: object[] = [];
  mkdirSync(CACHE, { recursive: true });
  return {
    ...llama,
    async complete(messages, maxTokens) {
      const answer = await llama.complete(messages, maxTokens);
      calls.push({ messages, ...answer });
      writeFileSync(LOG, JSON.stringify(calls, null, 2));
      return answer;
    },
  };
}
