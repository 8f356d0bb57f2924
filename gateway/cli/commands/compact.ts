import type { Command } from "commander";
import type { CompactionResult } from "../../contract/compaction.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { GatewayClient } from "../../contract/gateway.ts";
import { formatCount, formatNumber } from "../../shared/format-number.ts";
import { examples, wholeNumber } from "../arguments.ts";
import { type Invocation, printWarnings, withGateway } from "../kit.ts";
import { warn } from "../output.ts";
import { onInterrupt } from "../terminal.ts";

interface CompactOptions {
  focus?: string;
  keep?: number;
  model: boolean;
  dryRun?: boolean;
}

export function addCompactCommands(program: Command): void {
  program
    .command("compact <key>")
    .description("summarise a session's older messages; the full history stays on disk")
    .option("--focus <text>", "what the summary should dwell on")
    .option("--keep <tokens>", "leave this much of the newest conversation as it is", wholeNumber(0))
    .option("--no-model", "make an offline summary, and send nothing anywhere")
    .option("--dry-run", "print the summary, and change nothing")
    .addHelpText(
      "after",
      examples(
        'tidemark compact agent:main:main --focus "the open bugs"',
        "tidemark compact KEY --no-model --keep 8000",
      ),
    )
    .action((key: string, options: CompactOptions, command: Command) =>
      withGateway(command, {}, (invocation) => compact(invocation, key, options)),
    );

  program
    .command("undo <key>")
    .description("return a session to the exact context before its last compaction")
    .action((key: string, _options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) => {
        const result = await gateway.call("compaction.undo", { key });
        report(result, ({ tokens }) => `Undone. The context is back to about ${formatNumber(tokens)} tokens.`);
      }),
    );
}

async function compact(invocation: Invocation, typedKey: string, options: CompactOptions): Promise<void> {
  const { gateway, status, report } = invocation;
  const { key } = await gateway.call("sessions.get", { key: typedKey });
  const cut = { key, keepTokens: options.keep, useModel: options.model };
  const stopProgress = showProgress(gateway, key);
  let interrupted = false;
  const stopListening = onInterrupt(() => {
    interrupted = true;
    return gateway.call("compaction.cancel", { key });
  });
  try {
    // A home that cannot preview is compacted by OpenClaw's gateway, with a model of its choosing.
    if (options.model && !status.unavailable.preview) {
      const { model } = await gateway.call("compaction.plan", cut);
      if (model) await invocation.share();
      warn(model ? `Summarising with ${model}.` : "No model is set, so this is an offline summary.");
    }
    printWarnings((await gateway.call("transcript.page", { key, limit: 1 })).problems);
    // Between two calls, the gateway has nothing to cancel.
    if (interrupted) throw new GatewayError("cancelled", "The compaction was cancelled.");
    const result = await gateway.call("compaction.run", { ...cut, focus: options.focus, dryRun: options.dryRun });
    report(result, () => describe(result, status.unavailable.undo ? "" : `\nTo go back: tidemark undo ${key}`));
  } catch (error) {
    if (!(error instanceof GatewayError && error.details.offerDigest)) throw error;
    throw new GatewayError(error.code, `${error.message}\nTo compact with an offline summary instead, add --no-model.`);
  } finally {
    stopProgress();
    stopListening();
  }
}

function showProgress(gateway: GatewayClient, key: string): () => void {
  let shown = "";
  return gateway.subscribe((event) => {
    if (event.type !== "activity") return;
    const activity = event.activities.find((each) => each.kind === "compaction" && each.key === key);
    if (!activity) return;
    const { phase, done = 0, total = 0 } = activity;
    const line = total > 1 ? `${phase} (${done} of ${total})…` : `${phase}…`;
    if (line !== shown) warn(line);
    shown = line;
  });
}

function describe({ entryId, summary, tokensBefore, tokensAfter, dropped }: CompactionResult, wayBack: string): string {
  const sizes = `${formatNumber(tokensBefore)} → ~${formatNumber(tokensAfter)} tokens`;
  const losses =
    dropped.length > 0
      ? ` The new context lacks ${formatCount(dropped.length, "exact detail")}; --json lists them.`
      : "";
  if (entryId === null) return `${summary}\n\nDry run: ${sizes}.${losses} Nothing was changed.`;
  return `Compacted ${sizes}.${losses}${wayBack}`;
}
