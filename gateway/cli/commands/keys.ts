import { text as readText } from "node:stream/consumers";
import type { Command } from "commander";
import { GatewayError } from "../../contract/errors.ts";
import { examples } from "../arguments.ts";
import { withGateway } from "../kit.ts";

const NAME = /^[^\s:]+(?::\S+)?$/;

export function addKeysCommands(program: Command): void {
  const keys = program
    .command("keys")
    .description("list, store or remove API keys; they are kept outside every data folder")
    .addHelpText(
      "after",
      examples("tidemark keys set anthropic:work < key.txt", 'tidemark send main "/auth anthropic:work"'),
    );

  keys
    .command("list", { isDefault: true })
    .description("list the names of the stored keys; the same as no command")
    .action((_options, command: Command) =>
      withGateway(command, { noHome: true }, async ({ gateway, report }) =>
        report({ names: await gateway.call("models.keys", {}) }, ({ names }) => names.join("\n") || "No stored keys."),
      ),
    );

  keys
    .command("set")
    .description("store the key that is piped to standard input")
    .argument("<name>", "a provider's id, or PROVIDER:NAME for a further key that /auth can choose")
    .action(async (name: string, _options, command: Command) => {
      if (!NAME.test(name)) throw new GatewayError("invalid", "A key's name is PROVIDER, or PROVIDER:NAME.");
      // Typed at a terminal, it would be echoed.
      const key = process.stdin.isTTY ? "" : (await readText(process.stdin)).trim();
      if (!key) throw new GatewayError("invalid", "Pipe the key in, as in: tidemark keys set NAME < key.txt");
      await withGateway(command, { noHome: true }, async ({ gateway, report }) => {
        await gateway.call("models.setKey", { provider: name, key });
        report({ name }, () => `Stored the key ${name}.`);
      });
    });

  keys
    .command("remove <name>")
    .description("erase a stored key")
    .action((name: string, _options, command: Command) =>
      withGateway(command, { noHome: true }, async ({ gateway, report }) => {
        if (!(await gateway.call("models.keys", {})).includes(name.toLowerCase())) {
          throw new GatewayError("not-found", `There is no stored key ${name}.`, {
            remedies: [{ kind: "list", of: "keys" }],
          });
        }
        await gateway.call("models.removeKey", { provider: name });
        report({ name }, () => `Removed the key ${name}.`);
      }),
    );
}
