import type { SlashCommand } from "../contract/chat.ts";

/** Whether these words after a command's name are meant for it, and are not the rest of a sentence. */
function takes({ argument, choices }: SlashCommand, words: string): boolean {
  if (!words) return true;
  if (!choices) return argument !== undefined;
  // One wrong word is a slip, which the command answers with its choices.
  const [first = "", second] = words.toLowerCase().split(/\s+/, 2);
  return second === undefined || choices.includes(first);
}

/** Any other text that starts with a slash, such as a path or "/help me write a letter", is an ordinary message. */
export function findCommand<Command extends SlashCommand>(
  text: string,
  commands: readonly Command[],
): { command: Command; argument: string } | undefined {
  const [whole = "", name = ""] = /^\s*(\/[a-z]+)(?::|\s|$)/i.exec(text) ?? [];
  const command = commands.find((candidate) => candidate.name === name.toLowerCase());
  if (!command) return undefined;
  const argument = text.slice(whole.length).trim();
  return takes(command, argument) ? { command, argument } : undefined;
}
