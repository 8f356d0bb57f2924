import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Conversation, pairTurns, type Rule, splitSentences, type Turn } from "./conversation.ts";

const SESSIONS = 100;

interface Dialogue {
  context: { mentor: string; mentee: string };
  /** For each session, the `[topic, version]` pairs that it states, or -1. */
  instructions: ([number, number] | -1)[][];
  sessions: { text: string }[];
}

interface Topic {
  id: number;
  /** One wording for each version. */
  text: string[];
}

/** The 100-session dialogues of a MemoryCode checkout, each named by its number. The mentor is the user. */
export function readMemoryCode(checkout: string): Conversation[] {
  const readJson = (...path: string[]) => JSON.parse(readFileSync(join(checkout, ...path), "utf8"));
  const topics: Topic[] = readJson("topics.json").instructions;
  return readdirSync(join(checkout, "dataset")).flatMap((file) => {
    const number = /^dialogue_(\d+)\.json$/.exec(file)?.[1];
    const dialogue: Dialogue | undefined = number && readJson("dataset", file);
    if (!number || dialogue?.sessions.length !== SESSIONS) return [];
    const sessions = dialogue.sessions.map(({ text }) => splitTurns(text, dialogue.context));
    return { name: number, exchanges: pairTurns(sessions.flat()), rules: findRules(dialogue, sessions, topics) };
  });
}

function splitTurns(text: string, { mentor, mentee }: Dialogue["context"]): Turn[] {
  let isUser = true;
  return text.split(/\n+/).map((line) => {
    const speaker = [mentor, mentee].find((name) => line.startsWith(`${name}:`));
    if (speaker) isUser = speaker === mentor;
    return { isUser, text: line.slice(speaker ? speaker.length + 1 : 0).trim() };
  });
}

/** Only a rule that names a literal, such as a prefix or a module, can be traced to the sentences that state it. */
function findRules({ instructions }: Dialogue, sessions: Turn[][], topics: Topic[]): Rule[] {
  const rules = new Map<number, Rule>();
  for (const [session, pairs] of instructions.entries()) {
    const said = (sessions[session] ?? []).flatMap(({ isUser, text }) => (isUser ? splitSentences(text) : []));
    for (const [topic, version] of pairs.filter((pair) => pair !== -1)) {
      const literal = /'(@?\w+)'/.exec(topics.find(({ id }) => id === topic)?.text[version] ?? "")?.[1];
      if (!literal) continue;
      const mention = new RegExp(`(?<!\\w)${literal.replace("@", "[@'\"`]")}(?!\\w)`);
      const passages = said.filter((sentence) => mention.test(sentence));
      rules.set(topic, { versions: [...(rules.get(topic)?.versions ?? []), passages] });
    }
  }
  return [...rules.values()].filter(({ versions }) => versions.at(-1)?.length);
}
