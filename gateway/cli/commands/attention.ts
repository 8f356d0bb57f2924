import type { Command } from "commander";
import type { Attention, AttentionItem } from "../../contract/attention.ts";
import { formatCount } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { oneLine } from "../format.ts";
import { printWarnings, withGateway } from "../kit.ts";
import { quote } from "../remedies.ts";

const RULES_SHOWN = 5;

type Printed = Pick<Attention, "items" | "dismissedCount">;

export function addAttentionCommands(program: Command): void {
  const attention = program
    .command("attention")
    .description("list what needs you: lost rules, failed turns and jobs, nearly full sessions, stopped protection")
    .addHelpText("after", examples("tidemark attention", "tidemark attention dismiss full:agent:main:main"))
    .action((_options, command: Command) =>
      withGateway(command, { modernNode: true }, async ({ gateway, report }) => {
        const { items, dismissedCount, problems } = await gateway.call("attention.list", { wait: true });
        printWarnings(problems);
        report({ items, dismissedCount }, describe);
      }),
    );
  attention
    .command("dismiss <id>")
    .description("hide an item until it has a new cause")
    .action((id: string, _options, command: Command) =>
      withGateway(command, { modernNode: true }, async ({ gateway, report }) => {
        await gateway.call("attention.dismiss", { id });
        report({ id, dismissed: true }, () => "Dismissed.");
      }),
    );
  attention
    .command("restore")
    .description("show all dismissed items again")
    .action((_options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) => {
        await gateway.call("attention.restore", {});
        report({ restored: true }, () => "Nothing is dismissed now.");
      }),
    );
}

function describe({ items, dismissedCount }: Printed): string {
  const dismissed = dismissedCount > 0 && `${formatCount(dismissedCount, "item")} dismissed.`;
  const blocks = items.length > 0 ? items.map(describeItem) : ["Nothing needs your attention."];
  return [...blocks, dismissed].filter(Boolean).join("\n\n");
}

function describeItem(item: AttentionItem): string {
  const { id, title, reason, rules = [] } = item;
  const quoted = rules.slice(0, RULES_SHOWN).map(({ text }) => `- ${text}`);
  const more = rules.length > RULES_SHOWN ? [`and ${rules.length - RULES_SHOWN} more`] : [];
  const lines = [reason, ...quoted, ...more, ...listSteps(item), `To dismiss: tidemark attention dismiss ${quote(id)}`];
  return [oneLine(title), ...lines.map((line) => `  ${oneLine(line)}`)].join("\n");
}

function listSteps({ remedy, key = "", source = "", jobId = "", rules = [] }: AttentionItem): string[] {
  const session = quote(key);
  const handOff = `To go on in a fresh session: tidemark handoff ${session}`;
  switch (remedy) {
    case "keep":
      return rules.slice(0, RULES_SHOWN).map(({ id }) => `To put back: tidemark rules keep ${session} ${quote(id)}`);
    case "protect":
      return [`To have rules put back after each compaction: tidemark protect ${quote(source)}`, handOff];
    case "compact":
      return [`To compact it now: tidemark compact ${session}`, handOff];
    case "handoff":
      return [handOff];
    case "open":
      return [`To see where it stopped: tidemark context ${session}`];
    case "run-job":
      return [`To run it again: tidemark cron run ${quote(jobId)}`];
    case "repair-protection":
      return [`To set it up again: tidemark protect ${quote(source)}`];
  }
}
