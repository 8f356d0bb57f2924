import { expect, test } from "vitest";
import type { Remedy } from "../contract/remedies.ts";
import { createProgram } from "./program.ts";
import { describeRemedy } from "./remedies.ts";

test.each<Remedy>([
  { kind: "set-key", name: "NAME" },
  { kind: "choose-model" },
  { kind: "compact" },
  { kind: "start-afresh" },
  { kind: "unarchive", key: "KEY" },
  { kind: "continue-copy" },
  { kind: "free-space" },
  { kind: "list", of: "trash" },
  { kind: "report" },
])("the remedy $kind names a command that exists", (remedy) => {
  const words = describeRemedy(remedy)!.match(/: tidemark((?: [a-z]+)+)/)![1]!;
  let command = createProgram();
  for (const word of words.trim().split(" ")) {
    expect(command.commands.map((each) => each.name())).toContain(word);
    command = command.commands.find((each) => each.name() === word)!;
  }
});
