import type { Command } from "commander";
import type { GatewayClient } from "../../contract/gateway.ts";
import type { SessionSummary } from "../../contract/sessions.ts";
import { formatTable, formatTime } from "../format.ts";
import { withGateway } from "../kit.ts";
import { addCronCommands } from "./cron.ts";

function change(
  command: Command,
  done: string,
  call: (gateway: GatewayClient) => Promise<SessionSummary>,
): Promise<void> {
  return withGateway(command, {}, async ({ gateway, report }) =>
    report(await call(gateway), ({ key }) => `${done} ${key}.`),
  );
}

export function addLifecycleCommands(program: Command, sessions: Command): void {
  sessions
    .command("reset <key>")
    .description("start a session afresh; its conversation stays on its timeline")
    .action((key: string, _options, command: Command) =>
      change(command, "Reset", (gateway) => gateway.call("sessions.reset", { key })),
    );
  sessions
    .command("fork <key>")
    .description("copy a session's active branch to a new session")
    .option("--at <entry>", "copy only as far as this entry")
    .action((key: string, { at }: { at?: string }, command: Command) =>
      change(command, "Forked to", (gateway) => gateway.call("sessions.fork", { key, entryId: at })),
    );
  sessions
    .command("continue <key> <transcript>")
    .description("go on with an earlier transcript from a session's timeline")
    .action((key: string, transcriptId: string, _options, command: Command) =>
      change(command, "Continued it in", (gateway) => gateway.call("sessions.continue", { key, transcriptId })),
    );
  sessions
    .command("timeline <key>")
    .description("list a session's transcripts, its forks and its next reset")
    .action((key: string, _options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) => {
        const transcripts = await gateway.call("sessions.timeline", { key });
        const lineage = await gateway.call("sessions.lineage", { key });
        const rows = transcripts.map(({ startedAt, reason, began, transcriptId, current }) => [
          startedAt ? formatTime(startedAt) : "",
          reason ?? began,
          current ? `${transcriptId} (current)` : transcriptId,
        ]);
        const { next, forks } = lineage;
        const due = next && (next.at <= Date.now() ? "with the next message" : formatTime(next.at));
        report({ transcripts, ...lineage }, () =>
          [
            formatTable([["STARTED", "HOW", "TRANSCRIPT"], ...rows]),
            ...forks.map((fork) => `Fork: ${fork.key}`),
            `Next reset: ${next ? `${due} (${next.reason})` : "none"}`,
          ].join("\n"),
        );
      }),
    );
  addCronCommands(program);
}
