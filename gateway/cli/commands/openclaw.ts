import type { Command } from "commander";
import type { OpenClawStatus } from "../../contract/openclaw.ts";
import { examples } from "../arguments.ts";
import { formatTable, formatTime } from "../format.ts";
import { withGateway } from "../kit.ts";

const READS: Record<OpenClawStatus["reads"], string> = {
  files: "in files",
  database: "in OpenClaw's database, which Tidemark only reads",
  remote: "on the gateway's host",
};

export function addOpenClawCommands(program: Command): void {
  const openclaw = program
    .command("openclaw")
    .description("work with an OpenClaw data folder: its gateway, its deleted sessions, and copies of its sessions")
    .addHelpText("after", examples("tidemark openclaw connect", "tidemark openclaw continue agent:main:main"));

  openclaw
    .command("status")
    .description("show where the sessions are, and whether OpenClaw's gateway is running")
    .action((_options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) =>
        report(await gateway.call("openclaw.status", {}), describe),
      ),
    );

  openclaw
    .command("connect")
    .description("pair with the gateway on this data folder; the window then connects whenever it runs")
    .option("--token-stdin", "read the token from standard input, if openclaw.json does not hold it")
    .action(({ tokenStdin }: { tokenStdin?: boolean }, command: Command) =>
      withGateway(command, { modernNode: true }, async ({ gateway, report }) => {
        const token = tokenStdin ? await (await import("node:stream/consumers")).text(process.stdin) : undefined;
        report(await gateway.call("openclaw.connect", { token }), describe);
      }),
    );

  openclaw
    .command("disconnect")
    .description("stop connecting to the gateway on this data folder, and forget the token that it issued")
    .action((_options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) =>
        report(await gateway.call("openclaw.disconnect", {}), () => "Disconnected."),
      ),
    );

  openclaw
    .command("deleted")
    .description("list deleted sessions whose transcripts the database still holds")
    .action((_options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) =>
        report({ sessions: await gateway.call("openclaw.deleted", {}) }, ({ sessions }) => {
          const rows = sessions.map(({ key, formerKey, deletedAt }) => [formatTime(deletedAt), formerKey, key]);
          return rows.length > 0 ? formatTable([["DELETED", "WAS", "READ IT AS"], ...rows]) : "No deleted sessions.";
        }),
      ),
    );

  openclaw
    .command("continue")
    .description("copy a session into Tidemark's data folder, to go on with it there")
    .argument("<key>", "the session")
    .option("--key <key>", "the copy's key (default: made from the session's title)")
    .action((key: string, options: { key?: string }, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) =>
        report(
          await gateway.call("openclaw.continue", { key, newKey: options.key }),
          (copy) => `Copied to ${copy.key} in ${copy.home}.`,
        ),
      ),
    );
}

function describe({ reads, running, connection, version, problem }: OpenClawStatus): string {
  const attached = connection === "connected" ? `OpenClaw ${version}, connected` : "running";
  return formatTable([
    ["Sessions", READS[reads]],
    ["Gateway", running ? attached : "not running"],
    ...(problem ? [["Problem", problem]] : []),
  ]);
}
