import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { RULE_SCOPES } from "../../contract/constants.ts";
import type { Rule, RuleList, RuleScope } from "../../contract/rules.ts";
import { formatCount } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { formatTable, oneLine } from "../format.ts";
import { type Invocation, withGateway } from "../kit.ts";
import { namesFile } from "./context.ts";

const TEXT_CHARACTERS = 200;
const KEPT_FOR: Record<RuleScope, string> = {
  session: "this session",
  agent: "this agent",
  project: "this project",
  everywhere: "every session",
};

function scopeOption(): Option {
  return new Option("--scope <scope>", "where it holds").choices(RULE_SCOPES);
}

export function addRulesCommands(program: Command): void {
  const rules = program
    .command("rules")
    .description("list the rules in force in a session or a transcript file, and whether the model has each")
    .argument("<key-or-file>")
    .option("--former", "list those that were changed, withdrawn or retired instead")
    .addHelpText(
      "after",
      examples(
        "tidemark rules agent:main:main",
        'tidemark rules add agent:main:main "Invoices go to Dana first." --scope agent',
      ),
    )
    .action((target: string, { former }: { former?: boolean }, command: Command) =>
      withGateway(command, { noHome: namesFile(target) }, async ({ gateway, report }) => {
        const list = await (namesFile(target)
          ? gateway.call("rules.file", { file: resolve(target) })
          : gateway.call("rules.list", { key: target }));
        if (former) report({ rules: list.former }, () => describeFormer(list));
        else report({ rules: list.rules, possible: list.possible }, () => describe(list));
      }),
    );

  rules
    .command("add <key> <text>")
    .description("add a rule in your own words, and keep it")
    .addOption(scopeOption())
    .action((key: string, text: string, { scope }: { scope?: RuleScope }, command: Command) =>
      withGateway(command, {}, async (invocation) =>
        reportKept(invocation, key, await invocation.gateway.call("rules.add", { key, text, scope })),
      ),
    );

  rules
    .command("keep <key> <id>")
    .description("keep a rule in every later request")
    .addOption(scopeOption())
    .option("--text <text>", "correct it to this wording")
    .action((key: string, id: string, options: { scope?: RuleScope; text?: string }, command: Command) =>
      withGateway(command, {}, async (invocation) =>
        reportKept(invocation, key, await invocation.gateway.call("rules.keep", { key, id, ...options })),
      ),
    );

  rules
    .command("retire <key> <id>")
    .description("end a rule, wherever it is kept")
    .action((key: string, id: string, _options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) => {
        await gateway.call("rules.retire", { key, id });
        report({ id, retired: true }, () => `Retired. To bring it back: tidemark rules keep ${key} ${id}`);
      }),
    );
}

async function reportKept({ gateway, report }: Invocation, key: string, { id }: { id: string }): Promise<void> {
  const rule = (await gateway.call("rules.list", { key })).rules.find((each) => each.id === id);
  const state = rule?.inContext ? "The model has it." : "The model does not have it yet.";
  report(rule ?? { id }, () => `Kept for ${KEPT_FOR[rule?.scope ?? "session"]}, as ${id}. ${state}`);
}

function describePresence({ inContext, rewordedAs }: Rule, encrypted?: boolean): string {
  if (inContext) return "has it";
  if (encrypted) return "unknown";
  return rewordedAs ? "reworded" : "MISSING";
}

function describe({ rules, encrypted }: RuleList): string {
  if (rules.length === 0) return "No rules were found. Add one with: tidemark rules add KEY TEXT";
  const rows = rules.map((rule) => [
    rule.id,
    describePresence(rule, encrypted),
    rule.kept ? rule.scope : "",
    oneLine([rule.text, ...rule.revisions.slice(-1)].join(" Later: "), 2 * TEXT_CHARACTERS),
  ]);
  const had = rules.filter(({ inContext }) => inContext).length;
  const total = `${formatCount(rules.length, "rule")} in force; the model has ${had} word for word.${encrypted ? " Its summary is encrypted, and cannot be checked." : ""}`;
  return `${formatTable([["ID", "MODEL", "KEPT FOR", "RULE"], ...rows], [])}\n\n${total}`;
}

function describeFormer({ former }: RuleList): string {
  const rows = former.map(({ id, ended, text }) => [id, ended, oneLine(text, TEXT_CHARACTERS)]);
  return rows.length > 0 ? formatTable([["ID", "ENDED", "RULE"], ...rows], []) : "No rule has ended.";
}
