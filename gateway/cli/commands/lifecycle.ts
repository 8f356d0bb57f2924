import type { Command } from "commander";

export function addLifecycleCommands(_program: Command, _sessions: Command): void {}
