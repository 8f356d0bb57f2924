import type { Command } from "commander";

export function addSendCommands(_program: Command): void {}
