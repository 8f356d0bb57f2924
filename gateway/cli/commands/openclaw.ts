import type { Command } from "commander";

export function addOpenClawCommands(_program: Command, _sessions: Command): void {}
