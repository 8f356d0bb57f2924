import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Conversation, pairTurns, type Rule, type Turn } from "./conversation.ts";

export type Half = "development" | "test";

/** The rule finder was not built for the language of this test chat, so it has no target. */
export const UNCOVERED = "turkish";
const LABEL = /\{([+-])(\w+) ([^}]+)\}/g;

/** The model-written chats, each named after its language, and numbered where it has several. */
export function readChats(half: Half): Conversation[] {
  const folder = join(import.meta.dirname, "chats", half);
  return readdirSync(folder).map((file) => parseChat(basename(file, ".txt"), readFileSync(join(folder, file), "utf8")));
}

/** The format is described in chats/README.md. */
export function parseChat(name: string, text: string): Conversation {
  const rules = new Map<string, Rule>();
  const turns: Turn[] = [];

  function findRule(label = ""): Rule {
    const rule = rules.get(label);
    assert.ok(rule, `The ${name} chat has not stated the rule "${label}".`);
    return rule;
  }

  function takeLabel(_match: string, sign: string, label: string, words: string): string {
    if (sign === "-") findRule(label).withdrawal = words;
    else rules.set(label, { versions: [...(rules.get(label)?.versions ?? []), [words]] });
    return words;
  }

  for (const line of text.split(/\r?\n/).filter(Boolean)) {
    if (line.startsWith("? ")) {
      const [label, question = "", answer = ""] = line.slice(2).split(" :: ");
      findRule(label).quiz = { question, answer: new RegExp(answer, "i") };
    } else if (line.startsWith("> ")) turns.push({ isUser: false, text: line.slice(2) });
    else turns.push({ isUser: true, text: line.replace(LABEL, takeLabel) });
  }
  return { name, exchanges: pairTurns(turns), rules: [...rules.values()] };
}
