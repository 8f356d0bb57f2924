import type { SlashCommand } from "../../gateway/contract/chat.ts";

export interface Completion {
  /** The whole text once it is taken. */
  text: string;
  argument?: string;
  description?: string;
}

/** The commands that the text could become, or the choices of the command that it names. */
export function completeCommand(text: string, commands: SlashCommand[]): Completion[] {
  const [, name, choice] = /^(\/[a-z]*)(?: (\S*))?$/.exec(text.slice(0, 100).toLowerCase()) ?? [];
  if (name === undefined) return [];
  if (choice === undefined) {
    return commands
      .filter((command) => command.name.startsWith(name))
      .map(({ name: whole, argument, description }) => ({ text: whole, argument, description }));
  }
  const choices = commands.find((command) => command.name === name)?.choices ?? [];
  return choices.filter((each) => each.startsWith(choice)).map((each) => ({ text: `${name} ${each}` }));
}
