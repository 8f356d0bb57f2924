import { type Command, InvalidArgumentError, Option } from "commander";
import { USAGE_GROUPINGS } from "../../contract/constants.ts";
import { HOME_SOURCE } from "../../contract/sources.ts";
import type { UsageGrouping, UsageReport, UsageRow, UsageTotals } from "../../contract/usage.ts";
import { describeCompactionCost, describeCost, explainCosts, MISS_CAUSE_TITLES } from "../../shared/describe-cost.ts";
import { formatCount, formatNumber } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { formatTable, oneLine } from "../format.ts";
import { printWarnings, withGateway } from "../kit.ts";

const LABEL_CHARACTERS = 48;

interface UsageOptions {
  source?: string;
  since?: Date;
  until?: Date;
  by: UsageGrouping;
}

type Printed = Pick<UsageReport, "totals" | "misses" | "compactions" | "unpricedModels"> & { rows: UsageRow[] };

export function addUsageCommand(program: Command): void {
  program
    .command("usage")
    .description("show where tokens and money went")
    .option("--source <id>", "only one source's sessions (default: all)")
    .option("--since <date>", "from this day on, as 2027-03-14", parseDay)
    .option("--until <date>", "up to and including this day", parseDay)
    .addOption(new Option("--by <grouping>", "what each row is").choices(USAGE_GROUPINGS).default("day"))
    .addHelpText("after", examples("tidemark usage --since 2027-03-01", "tidemark usage --source codex --by project"))
    .action(({ source, since, until, by }: UsageOptions, command: Command) => {
      const programs = source !== undefined && source.toLowerCase() !== HOME_SOURCE;
      return withGateway(command, { programs }, async ({ gateway, report }) => {
        const { totals, rows, misses, compactions, unpricedModels, problems } = await gateway.call("usage.report", {
          by: [by],
          source: source?.toLowerCase() === "all" ? undefined : source,
          since: since?.getTime(),
          until: until?.setHours(24),
          wait: true,
        });
        printWarnings(problems);
        report({ totals, rows: rows[by] ?? [], misses, compactions, unpricedModels }, (value) => describe(value, by));
      });
    });
}

/** Its start, in local time. */
function parseDay(text: string): Date {
  const [, year, month, day] = (/^(\d{4})-?(\d\d)-?(\d\d)$/.exec(text.trim()) ?? []).map(Number);
  const date = new Date(Number(year), Number(month) - 1, day ?? Number.NaN);
  if (date.getDate() !== day || date.getMonth() + 1 !== month)
    throw new InvalidArgumentError("It should be a date such as 2027-03-14.");
  return date;
}

function describe({ totals, rows, misses, compactions, unpricedModels }: Printed, by: UsageGrouping): string {
  if (totals.calls === 0) return "No calls to a model were recorded.";
  const cells = (row: UsageTotals): string[] => [
    ...[row.inputTokens, row.outputTokens, row.cacheReadTokens, row.cacheWriteTokens].map(formatNumber),
    describeCost(row),
  ];
  const keyed = by === "session";
  const table = formatTable(
    [
      [by.toUpperCase(), "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST", keyed ? "KEY" : ""],
      ...rows.map((row) => [
        keyed ? oneLine(row.label, LABEL_CHARACTERS) : row.label,
        ...cells(row),
        keyed ? row.id : "",
      ]),
      ["Total", ...cells(totals)],
    ],
    [1, 2, 3, 4, 5],
  );
  const causes = (["idle", "model", "prompt"] as const)
    .filter((cause) => misses.byCause[cause].count > 0)
    .map((cause) => [cause, misses.byCause[cause]] as const);
  const notes = [
    misses.count > 0 && `Added by ${formatCount(misses.count, "cache miss", "cache misses")}: ${describeCost(misses)}`,
    ...causes.map(([cause, of]) => `  ${MISS_CAUSE_TITLES[cause]} (${formatNumber(of.count)}): ${describeCost(of)}`),
    compactions.count > 0 &&
      `Added by ${formatCount(compactions.count, "compaction")}: ${describeCompactionCost(compactions)}`,
    ...explainCosts({ totals, compactions, unpricedModels }).map((sentence) => oneLine(sentence)),
  ];
  return [table, notes.filter(Boolean).join("\n")].filter(Boolean).join("\n\n");
}
