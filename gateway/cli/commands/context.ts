import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import type { ContextFill, ContextListing, FillItem } from "../../contract/context.ts";
import { describeFill, namePromptPart } from "../../shared/describe-fill.ts";
import { formatCount, formatNumber } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { formatContextUse, formatTable, oneLine } from "../format.ts";
import { printWarnings, withGateway } from "../kit.ts";

const PREVIEW_CHARACTERS = 72;
const ITEMS_SHOWN = 15;

export function addContextCommand(program: Command): void {
  program
    .command("context <key-or-file>")
    .description("show what the model would receive from a session or a transcript file")
    .option("--at <entry>", "as it stood at this entry")
    .option("--breakdown", "what fills it: by file or command, by tool, and the system prompt's parts")
    .addHelpText("after", examples("tidemark context agent:main:main", "tidemark context session.jsonl --json"))
    .action((target: string, { at, breakdown }: { at?: string; breakdown?: boolean }, command: Command) =>
      withGateway(command, { noHome: namesFile(target) }, async ({ gateway, json, report }) => {
        if (breakdown) {
          const fill = await (namesFile(target)
            ? gateway.call("context.fillOfFile", { file: resolve(target), at })
            : gateway.call("context.fill", { key: target, at }));
          return report(fill, describeBreakdown);
        }
        const view = { at, maxChars: json ? undefined : 4 * PREVIEW_CHARACTERS };
        const { problems, ...listing } = await (namesFile(target)
          ? gateway.call("context.file", { file: resolve(target), ...view })
          : gateway.call("context.messages", { key: target, ...view }));
        printWarnings(problems);
        report(listing, describe);
      }),
    );
}

export function namesFile(target: string): boolean {
  return existsSync(target) ? !statSync(target).isDirectory() : /^[./\\]|\.jsonl(?:\.zst)?$/i.test(target);
}

function describe(listing: Omit<ContextListing, "problems">): string {
  const { tokens, tokensSource, window, windowNote, messagesNote, messages } = listing;
  if (messages.length === 0) return "The context is empty.";
  const rows = messages.map(({ entryId, role, tokens, text, omitted }) => [
    entryId,
    role,
    `~${formatNumber(tokens)}`,
    oneLine(omitted ? `(not sent: ${omitted}) ${text}` : text, PREVIEW_CHARACTERS),
  ]);
  const total = `${formatContextUse(tokens, tokensSource, window)} tokens, ${tokensSource}`;
  return `${formatTable([["ENTRY", "ROLE", "TOKENS", "TEXT"], ...rows], [2])}\n\n${formatCount(messages.length, "message")}; ${[`${total}.`, windowNote, messagesNote].filter(Boolean).join("\n")}`;
}

function describeBreakdown({ subjects, tools, notes, prompt, promptRest }: ContextFill): string {
  const estimate = (tokens: number): string => `~${formatNumber(tokens)}`;
  const describeItem = (item: FillItem): string[] => {
    const { count, tokens } = item.superseded;
    const superseded = count > 0 ? `; ${formatCount(count, "read")} superseded (${estimate(tokens)})` : "";
    return [estimate(item.tokens), item.name, describeFill(item, estimate) + superseded];
  };
  const parts = prompt.map((part) => [estimate(part.tokens), namePromptPart(part)]);
  const rest = parts.length > 0 && promptRest > 0 ? [[estimate(promptRest), "Everything else"]] : [];
  const sections = {
    "FILE OR COMMAND": subjects.map(describeItem),
    TOOL: tools.map(describeItem),
    "ADDED BY THE PROGRAM": notes.map(describeItem),
    "SYSTEM PROMPT": [...rest, ...parts],
  };
  const tables = Object.entries(sections).flatMap(([title, rows]) => {
    const more = rows.length > ITEMS_SHOWN ? [["", `and ${formatNumber(rows.length - ITEMS_SHOWN)} more`]] : [];
    return rows.length > 0 ? formatTable([["TOKENS", title], ...rows.slice(0, ITEMS_SHOWN), ...more], [0]) : [];
  });
  return tables.join("\n\n") || "The context holds no tool use, and the parts of its system prompt are not recorded.";
}
