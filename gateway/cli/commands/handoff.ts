import { resolve } from "node:path";
import type { Command } from "commander";
import { HANDOFF_TOKENS } from "../../contract/constants.ts";
import { examples, wholeNumber } from "../arguments.ts";
import { printWarnings, withGateway } from "../kit.ts";
import { printJson, writeDocument } from "../output.ts";
import { namesFile } from "./context.ts";

const TIDEMARK = "tidemark";

export function addHandoffCommand(program: Command): void {
  const { least, usual, most } = HANDOFF_TOKENS;
  program
    .command("handoff")
    .description("print a brief from which a fresh session can take over a session or a transcript file")
    .argument("<key-or-file>")
    .option("--tokens <count>", "its size at most", wholeNumber(least, most), usual)
    .option(
      "--to <program>",
      `print the command that starts claude-code, codex or pi with it; ${TIDEMARK} starts a session`,
    )
    .addHelpText(
      "after",
      examples("tidemark handoff agent:main:main > brief.md", "tidemark handoff session.jsonl --to claude-code"),
    )
    .action((target: string, { tokens, to }: { tokens: number; to?: string }, command: Command) =>
      withGateway(command, { noHome: namesFile(target) }, async ({ gateway, json, report }) => {
        const { programs: _programs, ...brief } = await (namesFile(target)
          ? gateway.call("handoff.file", { file: resolve(target), tokens })
          : gateway.call("handoff.write", { key: target, tokens }));
        const { text, project, fileName } = brief;
        if (brief.lacksRules) printWarnings(["Some rules found no room in the brief. Raise --tokens to fit more."]);
        if (to === undefined) return json ? printJson(brief) : writeDocument(text);
        if (to.toLowerCase() !== TIDEMARK)
          return report(await gateway.call("handoff.command", { program: to, text, project }), (made) => made.command);
        const started = await gateway.call("handoff.start", { text, title: fileName.replace(/\.md$/, "") });
        report(started, ({ key, home }) => `Started ${key} in ${home}.`);
      }),
    );
}
