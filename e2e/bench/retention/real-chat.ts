import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countServerTokens } from "../../support/model-server.ts";
import { times, Writer } from "../data/writer.ts";
import { type Conversation, type Exchange, pairTurns } from "./conversation.ts";

const PREFERENCES_EACH = 15;
const USER_TOKENS = 16_000;

interface Chat {
  /** Runs of messages by one sender. */
  messages: { text: string; sender: string }[][];
}

/**
 * Stated preferences, put at seeded places among real people's chat. The folder holds the Chit-Chat `dataset.json`,
 * and `preferences.txt` with one on each line. Whoever opens a chat is the user.
 */
export function readRealChat(folder: string): Conversation[] {
  const preferences = readFileSync(join(folder, "preferences.txt"), "utf8").trim().split(/\r?\n/);
  const chats: Chat[] = Object.values(JSON.parse(readFileSync(join(folder, "dataset.json"), "utf8")));
  const writer = new Writer("preferences");
  return times(Math.ceil(preferences.length / PREFERENCES_EACH), (index) => {
    const exchanges = takeExchanges(chats);
    const stated = preferences.slice(index * PREFERENCES_EACH, (index + 1) * PREFERENCES_EACH);
    for (const preference of stated) {
      const exchange = writer.pick(exchanges);
      const lines = exchange.user.split("\n");
      exchange.user = lines.toSpliced(writer.between(0, lines.length), 0, preference).join("\n");
    }
    return { name: String(index + 1), exchanges, rules: stated.map((preference) => ({ versions: [[preference]] })) };
  });
}

/** Takes chats off the list until the user has said enough. */
function takeExchanges(chats: Chat[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (let tokens = 0; tokens < USER_TOKENS; ) {
    const messages = chats.shift()?.messages.flat();
    assert.ok(messages, "dataset.json holds too little chat for so many preferences.");
    const taken = pairTurns(messages.map(({ text, sender }) => ({ isUser: sender === messages[0]?.sender, text })));
    for (const exchange of taken) {
      if (tokens < USER_TOKENS) exchanges.push(exchange);
      tokens += countServerTokens(exchange.user);
    }
  }
  return exchanges;
}
